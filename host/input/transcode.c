#include "input/transcode.h"

#include "base/numbers.h"
#include "base/utf8.h"
#include "input/syntax.h"
#include <assert.h>
#include <errno.h>
#include <stdlib.h>

/* A stretch always has room, for iconv might else keep half of a character's output until its next call. */
enum { STRETCH_BYTES = 128, STRETCH_ROOM_BYTES = 4 * STRETCH_BYTES };

/* Learning the table takes as long as converting this much without it. */
enum { LEARNING_BYTES = 2048 };

static enum upend_status open_transcoder(const char *encoding, struct transcoder *transcoder,
                                         struct upend_error *err)
{
    /* iconv's Shift_JIS reads a backslash as a yen sign, which no program that writes it means. */
    const struct span name = span_of(encoding);
    const bool is_shift_jis = span_equal_folded(name, "shift_jis") || span_equal_folded(name, "shift-jis") ||
                              span_equal_folded(name, "sjis");
    iconv_t converter = iconv_open("UTF-8", is_shift_jis ? "CP932" : encoding);
    if ((intptr_t)converter == -1)
        return FAIL(err, UPEND_ERR_USAGE, "unknown encoding '%s'; iconv --list shows the names", encoding);
    const bool is_utf = span_starts_folded(name, "UTF");
    *transcoder = (struct transcoder){.encoding = encoding,
                                      .converter = converter,
                                      .unit_bytes = is_utf && strstr(encoding, "16")   ? 2
                                                    : is_utf && strstr(encoding, "32") ? 4
                                                                                       : 1,
                                      .has_controls = span_starts_folded(name, "windows-125") ||
                                                      span_starts_folded(name, "cp125") ||
                                                      span_equal_folded(name, "windows-874")};
    return UPEND_OK;
}

enum upend_status transcode_check(const char *encoding, struct upend_error *err)
{
    struct transcoder transcoder;
    TRY(open_transcoder(encoding, &transcoder, err));
    iconv_close(transcoder.converter);
    return UPEND_OK;
}

bool encoding_is_utf8(const char *encoding)
{
    return ascii_casecmp(encoding, "UTF-8") == 0 || ascii_casecmp(encoding, "UTF8") == 0;
}

enum upend_status encoding_fail(struct encoding encoding, struct span text, struct upend_error *err)
{
    const char *advice =
        encoding.is_declared
            ? ", its declared charset; read such bytes as word breaks with --invalid-bytes separate"
            : "; name the file's encoding with --encoding, or read such bytes as word breaks "
              "with --invalid-bytes separate";
    if (!encoding_is_utf8(encoding.name))
        return FAIL(err, UPEND_ERR_INPUT, "not valid %s%s", encoding.name, advice);
    return FAIL(err, UPEND_ERR_INPUT, "not valid UTF-8 (byte 0x%02x)%s", text.data[utf8_valid_bytes(text)],
                advice);
}

/* What browsers read where iconv is stuck, with *size its bytes; else 0. */
static UChar32 fill_gap(const struct transcoder *transcoder, struct span in, size_t *size)
{
    static const struct {
        const char *encoding, *bytes;
        UChar32 character;
    } gaps[] = {{"GB18030", "\x80", 0x20ac},        {"BIG5-HKSCS", "\xa1\x5a", 0x2574},
                {"BIG5-HKSCS", "\xa1\xc3", 0xffe3}, {"BIG5-HKSCS", "\xa1\xc5", 0x2cd},
                {"BIG5-HKSCS", "\xa1\xfe", 0xff0f}, {"BIG5-HKSCS", "\xa2\x40", 0xff3c},
                {"BIG5-HKSCS", "\xa2\xcc", 0x5341}, {"BIG5-HKSCS", "\xa2\xce", 0x5345},
                {"BIG5-HKSCS", "\xa3\xe1", 0x20ac}};
    *size = transcoder->unit_bytes;
    if (transcoder->has_controls && in.size && in.data[0] < 0xa0)
        return in.data[0];
    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        if (span_starts_with(in, span_of(gaps[i].bytes)) &&
            !ascii_casecmp(transcoder->encoding, gaps[i].encoding)) {
            *size = strlen(gaps[i].bytes);
            return gaps[i].character;
        }
    }
    return 0;
}

/* Converts until *in or the room runs out, or past one fault. Empty input flushes. Returns the bytes written.
 */
static size_t convert_with_iconv(const struct transcoder *transcoder, struct span *in, bool is_last,
                                 uint8_t *out, size_t room)
{
    char *at = (char *)in->data, *end = (char *)out;
    size_t in_left = in->size, out_left = room - U8_MAX_LENGTH;
    /* Some converters hold back a last letter, in case an accent follows. */
    const bool stuck =
        iconv(transcoder->converter, in_left ? &at : NULL, &in_left, &end, &out_left) == (size_t)-1 &&
        (errno == EILSEQ || (errno == EINVAL && is_last));
    *in = span_after(*in, in->size - in_left);
    size_t written = (size_t)(end - (char *)out), size;
    if (stuck) {
        const UChar32 character = fill_gap(transcoder, *in, &size);
        if (character)
            U8_APPEND_UNSAFE(out, written, character);
        else
            out[written++] = 0xff;
        *in = span_after(*in, min_u64(in->size, size));
    }
    return written;
}

/* The same, but only what the table lacks goes to iconv, with a stretch of what follows it. */
static size_t convert(const struct transcoder *transcoder, struct span *in, bool is_last, uint8_t *out,
                      size_t room)
{
    if (!transcoder->table.is_usable)
        return convert_with_iconv(transcoder, in, is_last, out, room);
    assert(room >= STRETCH_ROOM_BYTES);
    size_t written = 0;
    for (bool is_all = false; !is_all && room - written >= STRETCH_ROOM_BYTES;) {
        written +=
            byte_table_convert(&transcoder->table, in, out + written, room - written - STRETCH_ROOM_BYTES);
        const size_t size = min_u64(in->size, STRETCH_BYTES);
        struct span stretch = span_head(*in, size);
        is_all = size == in->size;
        written += convert_with_iconv(transcoder, &stretch, is_last && is_all, out + written, room - written);
        *in = span_after(*in, size - stretch.size);
    }
    return written;
}

static enum upend_status read_transcoded(struct feed *feed, uint8_t *out, size_t room, size_t *size,
                                         struct upend_error *err)
{
    for (*size = 0; !*size;) {
        TRY(feed_fill(feed->inner, 64 * KIB, err));
        struct span bytes = feed_bytes(feed->inner);
        const size_t at_hand = bytes.size;
        *size = convert(feed->state, &bytes, feed->inner->ended, out, room);
        if (!at_hand)
            return feed_check(feed->inner, err);
        feed_consume(feed->inner, at_hand - bytes.size);
    }
    return UPEND_OK;
}

static void close_transcoder(void *state)
{
    iconv_close(((struct transcoder *)state)->converter);
    free(state);
}

enum upend_status transcode_add(struct feed *feed, const char *encoding, struct upend_error *err)
{
    struct transcoder opened;
    TRY(open_transcoder(encoding, &opened, err));
    struct transcoder *transcoder = malloc(sizeof *transcoder);
    if (!transcoder) {
        iconv_close(opened.converter);
        return FAIL_MEMORY(err, "reading a file");
    }
    *transcoder = opened;
    if (!feed->ended || feed_bytes(feed).size > LEARNING_BYTES)
        byte_table_learn(&transcoder->table, transcoder->converter);
    return feed_add_filter(feed, read_transcoded, close_transcoder, transcoder, err);
}

enum upend_status transcode_text(struct transcoders *open, const char *encoding, struct span text,
                                 struct buffer *out, struct upend_error *err)
{
    size_t at = 0;
    while (at < open->count && strcmp(open->items[at].encoding, encoding) != 0)
        at++;
    if (at == open->count) {
        assert(at < COUNT_OF(open->items));
        TRY(open_transcoder(encoding, &open->items[at], err));
        byte_table_learn(&open->items[at].table, open->items[at].converter);
        open->count++;
    }
    for (bool is_flushed = false; !is_flushed;) {
        const size_t room = text.size + STRETCH_ROOM_BYTES;
        uint8_t *end = buffer_reserve(out, room);
        if (!end)
            return FAIL_MEMORY(err, "a web page");
        is_flushed = !text.size;
        out->size += convert(&open->items[at], &text, true, end, room);
    }
    return UPEND_OK;
}

void transcoders_free(struct transcoders *open)
{
    while (open->count)
        iconv_close(open->items[--open->count].converter);
}
