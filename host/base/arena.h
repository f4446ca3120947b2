/* Many allocations that never move and are freed together. Not thread-safe. */
#ifndef UPEND_BASE_ARENA_H
#define UPEND_BASE_ARENA_H
#include "base/span.h"

/* Starts zeroed. */
struct arena {
    struct arena_chunk *chunks;
    uint8_t *at;
    size_t left_bytes;
    size_t used_bytes;
};

/* 8-byte aligned and padded; NULL when memory is short. It is zeroed, unless the padding of the
 * allocation before was written to. */
void *arena_alloc(struct arena *arena, size_t bytes);

/* As arena_alloc, filled with a copy that a NUL follows. */
void *arena_copy(struct arena *arena, const void *data, size_t bytes);

/* Leaves the arena empty and usable. */
void arena_free(struct arena *arena);

#endif
