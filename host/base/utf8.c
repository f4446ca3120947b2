#include "base/utf8.h"

int32_t utf8_next(struct span text, size_t *position)
{
    UChar32 character;
    U8_NEXT(text.data, *position, text.size, character);
    return character;
}

size_t utf8_valid_bytes(struct span text)
{
    for (size_t at = 0, next = 0; at < text.size; at = next)
        if (utf8_next(text, &next) < 0)
            return at;
    return text.size;
}

void utf8_blank_invalid(uint8_t *text, size_t size)
{
    for (size_t at = 0; (at += utf8_valid_bytes((struct span){text + at, size - at})) < size;)
        text[at] = ' ';
}
