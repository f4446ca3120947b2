/* A stretch is the part of a batch that goes to the device at once: usually all of it. */
#ifndef UPEND_DEVICE_STRETCH_H
#define UPEND_DEVICE_STRETCH_H
#include "base/numbers.h"
#include "device/shuffler.h"

/* Tokens and pieces are numbered as in the batch, whose arrays it borrows. */
struct stretch {
    enum shuffle_mode mode;
    const uint32_t *terms; /* From first_token on. */
    uint32_t first_token;
    uint32_t token_count; /* Never 0. */
    uint32_t term_limit;
    const uint32_t *piece_ends; /* All of the batch's. Not for SHUFFLE_SORT, nor are the next two. */
    uint32_t first_piece;       /* The one that holds the first token. */
    uint32_t piece_limit;       /* One past the one that holds the last. */
};

/* Where a piece begins in the batch. */
static inline uint32_t stretch_piece_start(const struct stretch *stretch, uint32_t piece)
{
    return piece ? stretch->piece_ends[piece - 1] : 0;
}

/* The bits to sort on. */
static inline unsigned stretch_term_bits(const struct stretch *stretch)
{
    return bit_width(stretch->term_limit - 1);
}

#endif
