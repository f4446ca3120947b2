/* Growable bytes, also used as an array of any one type. */
#ifndef UPEND_BASE_BUFFER_H
#define UPEND_BASE_BUFFER_H
#include "base/error.h"
#include "base/span.h"

/* This many bytes past a buffer's end may be read and overwritten, so that vector code needs no
 * tail loop. Text that is called "padded" has the same readable margin. */
enum { PADDING_BYTES = 64 };

enum { VARINT_MAX_BYTES = 10 };

/* Starts zeroed. When memory runs out, `failed` is set for good and the append is dropped, so a
 * series of appends needs one buffer_check at its end. */
struct buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool failed;
};

#define BUFFER_ITEMS(buffer, type) ((type *)(void *)(buffer)->data)
#define BUFFER_COUNT(buffer, type) ((buffer)->size / sizeof(type))

bool buffer_grow(struct buffer *buffer, size_t extra_bytes);
void buffer_free(struct buffer *buffer);

/* Appends the text and leaves a NUL after it, outside `size`. */
void buffer_printf(struct buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Room for `extra_bytes` at the end, or NULL. The caller adds what it wrote to `size`. */
static inline uint8_t *buffer_reserve(struct buffer *buffer, size_t extra_bytes)
{
    if (__builtin_expect(buffer->capacity - buffer->size <= extra_bytes, 0) &&
        !buffer_grow(buffer, extra_bytes))
        return NULL;
    return buffer->data + buffer->size;
}

static inline void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
    uint8_t *end = buffer_reserve(buffer, size);
    if (end && size) {
        memcpy(end, data, size);
        buffer->size += size;
    }
}

static inline void buffer_append_span(struct buffer *buffer, struct span span)
{
    buffer_append(buffer, span.data, span.size);
}

static inline void buffer_append_byte(struct buffer *buffer, uint8_t byte)
{
    buffer_append(buffer, &byte, 1);
}

/* Copies padded text in whole vectors, which beats memcpy on the short strings of an index. May
 * overwrite 16 bytes past the copy. Returns its end. */
static inline uint8_t *copy_padded(uint8_t *out, struct span text)
{
    if (__builtin_expect(text.size > 32, 0)) {
        memcpy(out, text.data, text.size);
    } else {
        memcpy(out, text.data, 16);
        if (text.size > 16)
            memcpy(out + 16, text.data + 16, 16);
    }
    return out + text.size;
}

/* Seven bits a byte, lowest first; the top bit says that more follow. Returns the end. */
static inline uint8_t *varint_put(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

/* Declares that the bytes up to `end`, within a reservation, are written. */
static inline void buffer_commit(struct buffer *buffer, const uint8_t *end)
{
    buffer->size = (size_t)(end - buffer->data);
}

static inline void buffer_append_padded(struct buffer *buffer, struct span text)
{
    uint8_t *end = buffer_reserve(buffer, text.size);
    if (end)
        buffer_commit(buffer, copy_padded(end, text));
}

static inline void buffer_append_varint(struct buffer *buffer, uint64_t value)
{
    uint8_t *end = buffer_reserve(buffer, VARINT_MAX_BYTES);
    if (end)
        buffer_commit(buffer, varint_put(end, value));
}

/* The size as a varint, then the bytes. */
static inline void buffer_append_sized(struct buffer *buffer, struct span span)
{
    buffer_append_varint(buffer, span.size);
    buffer_append_span(buffer, span);
}

/* Never absent, and always padded. */
static inline struct span buffer_span(const struct buffer *buffer)
{
    static const uint8_t nothing[PADDING_BYTES];
    return (struct span){buffer->data ? buffer->data : nothing, buffer->size};
}

static inline enum upend_status buffer_check(const struct buffer *buffer, const char *what,
                                             struct upend_error *err)
{
    return buffer->failed ? FAIL_MEMORY(err, what) : UPEND_OK;
}

#endif
