/* Bounded reading of bytes that may be damaged. */
#ifndef UPEND_BASE_CURSOR_H
#define UPEND_BASE_CURSOR_H
#include "base/span.h"

/* A read past the end sets `failed` for good and yields zero or nothing, so a series of reads
 * needs one check at its end. */
struct cursor {
    const uint8_t *at;
    const uint8_t *end;
    bool failed;
};

static inline struct cursor cursor_over(struct span span)
{
    return (struct cursor){span.data, span.data + span.size, false};
}

static inline size_t cursor_left(const struct cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

static inline struct span cursor_bytes(struct cursor *cursor, uint64_t size)
{
    if (size > cursor_left(cursor)) {
        cursor->failed = true;
        size = 0;
    }
    cursor->at += size;
    return (struct span){cursor->at - size, size};
}

static inline uint8_t cursor_byte(struct cursor *cursor)
{
    if (cursor->at < cursor->end)
        return *cursor->at++;
    cursor->failed = true;
    return 0;
}

static inline uint64_t cursor_varint(struct cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const uint8_t byte = cursor_byte(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor->failed = true;
    return 0;
}

/* Reads what buffer_append_sized wrote. */
static inline struct span cursor_sized(struct cursor *cursor)
{
    return cursor_bytes(cursor, cursor_varint(cursor));
}

/* The same, for bytes that never left this process. */
static inline struct span sized_at(const uint8_t *bytes)
{
    size_t size = *bytes & 0x7f;
    for (unsigned shift = 7; *bytes++ >= 0x80; shift += 7)
        size |= (size_t)(*bytes & 0x7f) << shift;
    return (struct span){bytes, size};
}

#endif
