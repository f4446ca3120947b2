#include "search/run_lines.h"

#include "base/digits.h"
#include "base/numbers.h"
#include <stdio.h>

enum { NUMBER_MAX_BYTES = 32 };

static uint8_t *put_score(uint8_t *out, float score)
{
    if (score < 0.001F || score >= 100) {
        const locale_t callers = uselocale(c_locale());
        out += snprintf((char *)out, NUMBER_MAX_BYTES, score < 1 ? "%.6g" : "%.6f", score);
        uselocale(callers);
        return out;
    }
    const uint64_t digits = digits_eight((uint32_t)(score * 1e6 + 0.5)) | DIGIT_ZEROS;
    *out = (uint8_t)digits;
    out += (uint8_t)digits != '0';
    *out++ = (uint8_t)(digits >> 8);
    store_u64(out, digits >> 16 << 8 | '.');
    return out + sizeof ".000000" - 1;
}

void run_lines_append(struct buffer *lines, struct span topic, struct hits hits, const struct span *names)
{
    size_t bytes = hits.count * (topic.size + 2 * NUMBER_MAX_BYTES);
    for (size_t i = 0; i < hits.count; i++)
        bytes += names[i].size;
    uint8_t *out = buffer_reserve(lines, bytes);
    if (!out)
        return;
    for (size_t i = 0; i < hits.count; i++) {
        out = copy_padded(mempcpy(copy_padded(out, topic), " Q0 ", 4), names[i]);
        *out++ = ' ';
        out = digits_put(out, i + 1);
        *out++ = ' ';
        out = mempcpy(put_score(out, hits.items[i].score), " upend\n", 7);
    }
    buffer_commit(lines, out);
}
