#include "base/arena.h"

#include "base/buffer.h"
#include "base/numbers.h"
#include "base/pages.h"

struct arena_chunk {
    struct arena_chunk *next;
    size_t bytes;
};

/* Chunks grow with the arena, so that a small job stays small and a large one gets huge pages. */
static bool add_chunk(struct arena *arena, size_t needed_bytes)
{
    const size_t overhead = sizeof(struct arena_chunk) + PADDING_BYTES;
    const size_t bytes =
        max_u64(needed_bytes + overhead, clamp_u64(4 * arena->used_bytes, 64 * KIB, 64 * MIB));
    struct arena_chunk *chunk = pages_alloc(bytes);
    if (!chunk)
        return false;
    *chunk = (struct arena_chunk){arena->chunks, bytes};
    arena->chunks = chunk;
    arena->at = (uint8_t *)(chunk + 1);
    arena->left_bytes = bytes - overhead;
    return true;
}

void *arena_alloc(struct arena *arena, size_t bytes)
{
    bytes = divide_up(max_u64(bytes, 1), 8) * 8;
    if (bytes > arena->left_bytes && !add_chunk(arena, bytes))
        return NULL;
    arena->at += bytes;
    arena->left_bytes -= bytes;
    arena->used_bytes += bytes;
    return arena->at - bytes;
}

void *arena_copy(struct arena *arena, const void *data, size_t bytes)
{
    void *copy = arena_alloc(arena, bytes + 1);
    return copy && bytes ? memcpy(copy, data, bytes) : copy;
}

void arena_free(struct arena *arena)
{
    for (struct arena_chunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        pages_free(chunk, chunk->bytes);
    }
    *arena = (struct arena){0};
}
