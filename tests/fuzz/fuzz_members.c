/* The input plans a zstd stream of numbered lines: a byte for the size of a split, and then two for each
 * frame, with its size and whether its checksum is wrong. Exactly the lines that touch such a frame are lost.
 */
#include "containers.h"
#include <zstd.h>

enum { LINE_BYTES = 1000, MAX_FRAMES = 6 };

static uint8_t byte_at(uint64_t offset)
{
    const uint64_t column = offset % LINE_BYTES;
    return column == LINE_BYTES - 1 ? '\n'
           : column < 4             ? 'a' + (offset / LINE_BYTES >> 4 * column & 15)
                                    : '-';
}

static const uint8_t *all_lines(void)
{
    static uint8_t lines[MAX_FRAMES * 2 * MIB];
    for (size_t at = lines[0] ? sizeof lines : 0; at < sizeof lines; at++)
        lines[at] = byte_at(at);
    return lines;
}

static void add_frame(struct buffer *stream, struct span bytes, bool is_damaged)
{
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
    const size_t room = ZSTD_compressBound(bytes.size);
    uint8_t *out = buffer_reserve(stream, room);
    stream->size += ZSTD_compress2(context, out, room, bytes.data, bytes.size);
    stream->data[stream->size - 1] ^= is_damaged;
    ZSTD_freeCCtx(context);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bool is_lost[MAX_FRAMES * 2 * MIB / LINE_BYTES + 2] = {false};
    struct buffer stream = {0};
    size_t end = 0;
    bool has_damage = false;
    for (size_t at = 1; at + 1 < min_u64(size, 1 + 2 * MAX_FRAMES); at += 2) {
        const bool is_damaged = data[at] & 1, is_large = (data[at] & 6) == 6,
                   is_last = at + 3 >= min_u64(size, 1 + 2 * MAX_FRAMES);
        const size_t start = end;
        end += (is_large ? MIB + 1000 * (data[at] >> 3) * 16 : 0) + 1 + 25 * data[at + 1];
        end = is_last || data[at] & 8 ? divide_up(end, LINE_BYTES) * LINE_BYTES : end;
        add_frame(&stream, (struct span){all_lines() + start, end - start}, is_damaged);
        has_damage |= is_damaged;
        for (size_t line = start / LINE_BYTES; is_damaged && line * LINE_BYTES < end; line++)
            is_lost[line] = true;
    }

    struct outcome outcome = read_container(buffer_span(&stream), size ? 40000 + 16000 * data[0] : 1);
    assert(outcome.is_complete && has_damage == (outcome.rejects.size > 0));
    struct span rest = buffer_span(&outcome.lines);
    for (size_t line = 0; line < end / LINE_BYTES; line++) {
        const bool is_read =
            span_starts_with(rest, (struct span){all_lines() + line * LINE_BYTES, LINE_BYTES});
        assert(is_read != is_lost[line]);
        rest = span_after(rest, is_read ? LINE_BYTES : 0);
    }
    assert(!rest.size);
    outcome_free(&outcome);
    buffer_free(&stream);
    return 0;
}
