/* Checking and repairing UTF-8. */
#ifndef UPEND_BASE_UTF8_H
#define UPEND_BASE_UTF8_H
#include "base/numbers.h"
#include "base/span.h"
#include <unicode/utf8.h>

static inline bool utf8_is_continuation(uint8_t byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Seven bytes past the text must be readable. */
static inline bool utf8_is_ascii(struct span text)
{
    uint64_t all = 0;
    for (size_t at = 0; at < text.size; at += 8)
        all |= load_u64(text.data + at) << 8 * (8 - min_u64(text.size - at, 8));
    return !(all & 0x8080808080808080);
}

/* The start of the first character at or after `position`, judged by at most three bytes. */
static inline size_t utf8_align(struct span text, size_t position)
{
    for (int step = 0; step < 3 && position < text.size && utf8_is_continuation(text.data[position]); step++)
        position++;
    return position;
}

/* Returns the character at *position and moves past it; negative for an invalid sequence. */
int32_t utf8_next(struct span text, size_t *position);

/* The same for text that is known to be valid. */
static inline int32_t utf8_next_valid(const uint8_t *text, size_t *position)
{
    UChar32 character;
    U8_NEXT_UNSAFE(text, *position, character);
    return character;
}

/* The offset of the first invalid byte, or the size. */
size_t utf8_valid_bytes(struct span text);

/* Turns each invalid byte into a space. */
void utf8_blank_invalid(uint8_t *text, size_t size);

#endif
