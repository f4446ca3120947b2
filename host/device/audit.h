/* Cheap checks on every result, so that a faulty driver gives an error and never a wrong index. */
#ifndef UPEND_DEVICE_AUDIT_H
#define UPEND_DEVICE_AUDIT_H
#include "device/stretch.h"

/* What a stretch's pairs must satisfy. It outlives the batch's arrays. */
struct audit {
    enum shuffle_mode mode;
    uint32_t token_count;
    uint32_t term_limit;
    uint32_t first_place, last_place; /* A place is a piece or a position, as the mode has it. */
    uint32_t checksum;                /* Ties each token's term to its place, in any order. */
    uint32_t offset_checksum;         /* And both to its offset. */
};

struct audit audit_prepare(const struct stretch *stretch);

static inline uint32_t audit_offset_count(const struct audit *audit)
{
    return audit->mode == SHUFFLE_LOCATE ? audit->token_count : 0;
}

/* These return NULL, or a static description of what is wrong. Call them in this order. */
const char *audit_pair_count(const struct audit *audit, uint32_t pair_count);
const char *audit_pairs(const struct audit *audit, const uint64_t *pairs, uint32_t pair_count);
const char *audit_offsets(const struct audit *audit, const uint64_t *pairs, uint32_t count,
                          const uint16_t *offsets);

#endif
