#include "search/one_line.h"

#include "base/escapes.h"
#include "base/utf8.h"
#include "input/byte_masks.h"

enum { BLOCK_BYTES = 64 };

/* NULL unless the block is all printable ASCII and white space. */
static uint8_t *put_ascii_block(uint8_t *out, const uint8_t *block, bool follows_space)
{
    uint8_t spaced[2 * BLOCK_BYTES] = {0};
    for (size_t i = 0; i < BLOCK_BYTES; i++) {
        const uint8_t byte = (uint8_t)(block[i] - '\t') <= '\r' - '\t' ? ' ' : block[i];
        spaced[i] = (uint8_t)(byte - ' ') < 0x7f - ' ' ? byte : 0;
    }
    if (mask_64(spaced, 0))
        return NULL;
    const uint64_t spaces = mask_64(spaced, ' ');
    for (uint64_t kept = ~(spaces & (spaces << 1 | follows_space)); kept;) {
        const uint64_t row = kept & ~(kept + (kept & -kept));
        const int first = __builtin_ctzll(row);
        memcpy(out, spaced + first, BLOCK_BYTES);
        out += BLOCK_BYTES - __builtin_clzll(row) - first;
        kept ^= row;
    }
    return out;
}

static uint8_t *put_character(uint8_t *out, struct span text, size_t *at, bool follows_space)
{
    const size_t start = *at;
    const int32_t character = utf8_next(text, at);
    if (character < 0 || (character <= ' ' && is_ascii_space((uint8_t)character))) {
        *out = ' ';
        return out + !follows_space;
    }
    if (is_control(character) || character == 0x2028 || character == 0x2029)
        return mempcpy(out, "\ufffd", 3);
    memcpy(out, text.data + start, U8_MAX_LENGTH);
    return out + (*at - start);
}

size_t one_line_append(struct buffer *line, struct span text, bool is_last)
{
    uint8_t *out = buffer_reserve(line, 3 * text.size);
    if (!out)
        return text.size;
    const size_t end = is_last ? text.size : text.size - min_u64(text.size, U8_MAX_LENGTH);
    size_t at = 0;
    while (at < end) {
        uint8_t *after = end - at < BLOCK_BYTES
                             ? NULL
                             : put_ascii_block(out, text.data + at, out == line->data || out[-1] == ' ');
        if (after) {
            out = after;
            at += BLOCK_BYTES;
            continue;
        }
        for (const size_t stop = min_u64(end, at + BLOCK_BYTES); at < stop;)
            out = put_character(out, text, &at, out == line->data || out[-1] == ' ');
    }
    buffer_commit(line, out);
    return at;
}
