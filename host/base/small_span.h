/* A span that holds up to 15 bytes itself. In a large array that is read at random, it saves such bytes a
 * second cache miss. The array must be padded. */
#ifndef UPEND_BASE_SMALL_SPAN_H
#define UPEND_BASE_SMALL_SPAN_H
#include "base/arena.h"
#include "base/buffer.h"
#include "base/numbers.h"

/* Zeroed, it is empty. */
struct small_span {
    uint64_t low;  /* The first bytes, or the address. */
    uint64_t high; /* More bytes below their number, or the size below SMALL_SPAN_REFERS. */
};

enum { SMALL_SPAN_MAX_BYTES = 15, SMALL_SPAN_REFERS = 0x80, SMALL_SPAN_TAG_SHIFT = 56 };

static inline struct small_span small_span_refer(struct span bytes)
{
    return (struct small_span){(uintptr_t)bytes.data,
                               bytes.size | (uint64_t)SMALL_SPAN_REFERS << SMALL_SPAN_TAG_SHIFT};
}

/* Copies padded bytes, to the arena if they are too many. False when memory is short. */
static inline bool small_span_copy(struct small_span *small, struct span bytes, struct arena *arena)
{
    if (bytes.size <= SMALL_SPAN_MAX_BYTES) {
        *small = (struct small_span){load_u64(bytes.data), load_u64(bytes.data + 8) << 8 >> 8 |
                                                               (uint64_t)bytes.size << SMALL_SPAN_TAG_SHIFT};
        return true;
    }
    uint8_t *copy = arena_alloc(arena, bytes.size);
    if (copy)
        copy_padded(copy, bytes);
    *small = small_span_refer((struct span){copy, bytes.size});
    return copy != NULL;
}

/* Without a branch, since long and short ones come mixed. */
static inline struct span small_span_bytes(const struct small_span *small)
{
    const uint64_t refers = -(small->high >> 63);
    const uint64_t address = (small->low & refers) | ((uintptr_t)small & ~refers);
    return (struct span){(const uint8_t *)address, // NOLINT(performance-no-int-to-ptr)
                         (small->high << 8 >> 8 & refers) | (small->high >> SMALL_SPAN_TAG_SHIFT & ~refers)};
}

static inline size_t small_span_array_bytes(size_t count)
{
    return count * sizeof(struct small_span) + PADDING_BYTES;
}

#endif
