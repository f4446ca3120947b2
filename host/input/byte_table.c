#include "input/byte_table.h"

#include "base/numbers.h"
#include "input/syntax.h"
#include <errno.h>

enum { STEP_BYTES = 16 };

void byte_table_learn(struct byte_table *table, iconv_t converter)
{
    table->is_usable = true;
    for (unsigned value = 0; value < COUNT_OF(table->meanings) && table->is_usable; value++) {
        struct byte_meaning *meaning = &table->meanings[value];
        char byte = (char)value, *in = &byte, *out = meaning->utf8;
        size_t in_left = 1, out_left = sizeof meaning->utf8;
        const bool is_whole = iconv(converter, &in, &in_left, &out, &out_left) != (size_t)-1;
        meaning->size = (uint8_t)(out - meaning->utf8);
        table->is_usable = value < 0x80 ? is_whole && meaning->size == 1 && meaning->utf8[0] == byte
                           : is_whole   ? meaning->size > 0
                                        : errno != E2BIG;
    }
    iconv(converter, NULL, NULL, NULL, NULL);
}

size_t byte_table_convert(const struct byte_table *table, struct span *in, uint8_t *out, size_t room)
{
    const uint8_t *at = in->data, *end = at + in->size;
    size_t written = 0;
    while (end - at >= STEP_BYTES && room - written >= STEP_BYTES * sizeof(struct byte_meaning)) {
        if (!((load_u64(at) | load_u64(at + 8)) & 0x8080808080808080)) {
            memcpy(out + written, at, STEP_BYTES);
            written += STEP_BYTES;
            at += STEP_BYTES;
            continue;
        }
        const uint8_t *step_end = at + STEP_BYTES;
        for (struct byte_meaning meaning; at < step_end && (meaning = table->meanings[*at]).size; at++) {
            memcpy(out + written, &meaning, sizeof meaning);
            written += meaning.size;
        }
        if (at < step_end)
            break;
    }
    *in = span_between(at, end);
    return written;
}
