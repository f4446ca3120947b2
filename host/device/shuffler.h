/* The contract between the engine and the kernels: a batch of term ids goes in, and 64-bit
 * pairs, stably sorted by term, come out. The CPU and the GPU shape give the same pairs. */
#ifndef UPEND_DEVICE_SHUFFLER_H
#define UPEND_DEVICE_SHUFFLER_H
#include "device/device.h"

/* A piece is a stretch of one document's tokens. These limits let a piece's number and a count
 * share the 32-bit payload, and keep one huge document from unbalancing a kernel. */
enum { PIECE_MAX_TOKENS = 65535, BATCH_MAX_PIECES = 65536, BATCH_MAX_TOKENS = 1 << 24 };

enum shuffle_mode {
    SHUFFLE_COUNT,  /* A pair per distinct term of each piece; the payload is piece << 16 | count. */
    SHUFFLE_LOCATE, /* The same, and each token's offset in its piece. */
    SHUFFLE_SORT,   /* A pair per token; the payload is the token's position in the batch. */
};

static inline uint32_t pair_term(uint64_t pair)
{
    return (uint32_t)(pair >> 32);
}

static inline uint32_t pair_piece(uint64_t pair)
{
    return (uint32_t)pair >> 16;
}

static inline uint32_t pair_count(uint64_t pair)
{
    return (uint16_t)pair;
}

struct shuffle_batch {
    enum shuffle_mode mode;
    const uint32_t *terms; /* Page-aligned; token_count ids, each below term_limit. */
    uint32_t token_count;  /* At most the shuffler's max_tokens. May be 0. */
    uint32_t term_limit;   /* At most 2^31. Only the bits below it are sorted. */
    /* Not for SHUFFLE_SORT. Page-aligned; never falling; the last is token_count. */
    const uint32_t *piece_ends;
    uint32_t piece_count;
    void *tag; /* Handed back with the pairs. */
};

struct delivery {
    void *tag;
    const uint64_t *pairs; /* Rising. */
    size_t pair_count;
    const uint16_t *offsets; /* SHUFFLE_LOCATE: those of each pair in turn, rising within it. */
    size_t offset_count;     /* 0 in other modes. */
};

/* Receives a batch's result, which is borrowed for the call. A batch that does
 * not fit the device is cut into consecutive stretches of tokens, delivered in order, one call
 * each, so a piece's counts may have to be added up. An empty batch gets no call. */
typedef enum upend_status shuffle_deliver_fn(void *context, const struct delivery *delivery,
                                             struct upend_error *err);

/* Not thread-safe: use one per thread. Deliveries happen on that thread, inside submit and
 * drain, in the order of submission. After a failure it can only be destroyed. */
struct shuffler;

/* `device` is borrowed and must outlive the shuffler. On failure *out is NULL. */
UPEND_MUST_CHECK enum upend_status shuffler_create(struct device *device, uint32_t max_tokens,
                                                   shuffle_deliver_fn *deliver, void *context,
                                                   struct shuffler **out, struct upend_error *err);

/* The most host memory that a shuffler keeps for terms below the limit. `device` is NULL if not yet known. */
uint64_t shuffler_terms_bytes(const struct device *device, enum shuffle_mode mode, uint32_t term_limit);

/* The batch's arrays are free for reuse on return. A GPU goes on working meanwhile; on a CPU
 * device the caller sleeps until the batch is delivered, so its core is the kernel's to use. */
UPEND_MUST_CHECK enum upend_status
shuffler_submit(struct shuffler *shuffler, const struct shuffle_batch *batch, struct upend_error *err);

/* Delivers everything that is still in flight. */
UPEND_MUST_CHECK enum upend_status shuffler_drain(struct shuffler *shuffler, struct upend_error *err);

/* Accepts NULL. Waits for work in flight and discards it. */
void shuffler_destroy(struct shuffler *shuffler);

#endif
