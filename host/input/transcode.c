#include "input/transcode.h"

#include "base/numbers.h"
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>

struct transcoder {
    iconv_t converter;
    size_t unit_bytes; /* How far to skip after a fault, to stay in step. */
};

static enum upend_status open_converter(const char *encoding, iconv_t *converter, struct upend_error *err)
{
    *converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)*converter == -1)
        return FAIL(err, UPEND_ERR_USAGE, "unknown encoding '%s'; iconv --list shows the names", encoding);
    return UPEND_OK;
}

enum upend_status transcode_check(const char *encoding, struct upend_error *err)
{
    iconv_t converter;
    TRY(open_converter(encoding, &converter, err));
    iconv_close(converter);
    return UPEND_OK;
}

static enum upend_status read_transcoded(struct feed *feed, uint8_t *out, size_t room, size_t *size,
                                         struct upend_error *err)
{
    const struct transcoder *transcoder = feed->state;
    for (*size = 0; !*size;) {
        TRY(feed_fill(feed->inner, 64 * KIB, err));
        const struct span bytes = feed_bytes(feed->inner);
        char *in = (char *)bytes.data, *end = (char *)out;
        size_t in_left = bytes.size, out_left = room - 1;
        if (!in_left) { /* Some converters hold back a last letter, in case an accent follows. */
            (void)iconv(transcoder->converter, NULL, NULL, &end, &out_left);
            *size = (size_t)(end - (char *)out);
            return feed_check(feed->inner, err);
        }
        const bool stuck = iconv(transcoder->converter, &in, &in_left, &end, &out_left) == (size_t)-1 &&
                           (errno == EILSEQ || (errno == EINVAL && feed->inner->ended));
        if (stuck) {
            *end++ = (char)0xff;
            in_left -= min_u64(in_left, transcoder->unit_bytes);
        }
        feed_consume(feed->inner, bytes.size - in_left);
        *size = (size_t)(end - (char *)out);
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
    iconv_t converter;
    TRY(open_converter(encoding, &converter, err));
    struct transcoder *transcoder = malloc(sizeof *transcoder);
    if (!transcoder) {
        iconv_close(converter);
        return FAIL_MEMORY(err, "reading a file");
    }
    const bool is_utf = strncasecmp(encoding, "UTF", 3) == 0;
    *transcoder = (struct transcoder){converter, is_utf && strstr(encoding, "16")   ? 2
                                                 : is_utf && strstr(encoding, "32") ? 4
                                                                                    : 1};
    return feed_add_filter(feed, read_transcoded, close_transcoder, transcoder, err);
}
