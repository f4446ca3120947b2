#include "base/buffer.h"

#include "base/numbers.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool buffer_grow(struct buffer *buffer, size_t extra_bytes)
{
    const size_t capacity =
        max_u64(buffer->size + extra_bytes + 1, buffer->capacity + buffer->capacity / 2 + 64);
    uint8_t *data = extra_bytes < SIZE_MAX / 4 ? realloc(buffer->data, capacity + PADDING_BYTES) : NULL;
    if (!data) {
        buffer->failed = true;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    char *end = (char *)buffer_reserve(buffer, size);
    if (!end)
        return;
    va_start(arguments, format);
    (void)vsnprintf(end, size + 1, format, arguments);
    va_end(arguments);
    buffer->size += size;
}
