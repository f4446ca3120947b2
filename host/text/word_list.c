#include "text/word_list.h"

#include "base/file.h"
#include "base/utf8.h"
#include <iconv.h>
#include <stdio.h>
#include <unicode/ucnv.h>

/* Ends the text with a byte that is not UTF-8 where it cannot go on. */
static void transcode(struct span bytes, const char *encoding, struct buffer *text)
{
    size_t room = 2 * bytes.size;
    char *in = (char *)bytes.data, *out = (char *)buffer_reserve(text, room);
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter != -1) {
        if (out)
            (void)iconv(converter, &in, &bytes.size, &out, &room);
        iconv_close(converter);
    }
    if (out)
        buffer_commit(text, (const uint8_t *)out);
    if (bytes.size)
        buffer_append_byte(text, 0xff);
}

/* Marks are dropped everywhere, as lists are often joined with cat. */
static void tidy_lines(struct buffer *text)
{
    const struct span all = buffer_span(text), mark = SPAN_LITERAL("\xef\xbb\xbf");
    text->size = 0;
    for (size_t at = 0; at < all.size; at++) {
        if (span_starts_with(span_after(all, at), mark))
            at += mark.size - 1;
        else if (all.data[at] != '\r' || at + 1 == all.size || all.data[at + 1] != '\n')
            text->data[text->size++] = all.data[at] == '\r' ? '\n' : all.data[at];
    }
}

enum upend_status word_list_decode(struct span bytes, const char *path, struct buffer *text,
                                   struct upend_error *err)
{
    UErrorCode code = U_ZERO_ERROR;
    const char *marked =
        ucnv_detectUnicodeSignature((const char *)bytes.data, (int32_t)bytes.size, NULL, &code);
    const bool is_wide = marked && (strstr(marked, "UTF-16") || strstr(marked, "UTF-32"));
    if (is_wide)
        transcode(bytes, marked, text);
    else
        buffer_append_span(text, bytes);
    TRY(buffer_check(text, "a list of words", err));

    const struct span all = buffer_span(text);
    text->size = strnlen((const char *)all.data, utf8_valid_bytes(all));
    const bool is_valid = text->size == all.size, has_nul = !is_valid && !all.data[text->size];
    tidy_lines(text);
    if (!is_valid)
        return FAIL(err, UPEND_ERR_INPUT,
                    "%s:%zu: not valid %s text; save the list as UTF-8, as in 'iconv -f %s -t UTF-8'", path,
                    word_list_count_lines(buffer_span(text)) + 1, is_wide ? marked : "UTF-8",
                    has_nul ? "UTF-16LE" : "ENCODING");
    if (text->size && text->data[text->size - 1] != '\n')
        buffer_append_byte(text, '\n');
    return buffer_check(text, "a list of words", err);
}

static enum upend_status read_all(FILE *file, const char *path, struct buffer *bytes, struct upend_error *err)
{
    for (size_t size = 1; size; bytes->size += size) {
        if (bytes->size > 256 * MIB)
            return FAIL(err, UPEND_ERR_INPUT, "%s: a list of words may have at most 256 MiB", path);
        uint8_t *out = buffer_reserve(bytes, 64 * KIB);
        if (!out)
            return FAIL_MEMORY(err, "a list of words");
        size = fread(out, 1, 64 * KIB, file);
    }
    return ferror(file) ? FAIL_ERRNO(err, "read the list", path) : UPEND_OK;
}

enum upend_status word_list_read(const char *path, struct buffer *text, struct upend_error *err)
{
    TRY(path_check_local(path, false, err));
    FILE *file = fopen(path, "re");
    if (!file)
        return FAIL_ERRNO(err, "read the list", path);
    struct buffer bytes = {0};
    enum upend_status status = read_all(file, path, &bytes, err);
    (void)fclose(file);
    if (status == UPEND_OK)
        status = word_list_decode(buffer_span(&bytes), path, text, err);
    buffer_free(&bytes);
    return status;
}

size_t word_list_count_lines(struct span text)
{
    size_t lines = 0;
    for (size_t at = 0; at < text.size; at++)
        lines += text.data[at] == '\n';
    return lines;
}

void word_list_drop_blank_lines(struct buffer *text)
{
    struct span rest = buffer_span(text);
    for (text->size = 0; rest.size;) {
        const struct span line = span_split(&rest, '\n');
        if (span_trim(line).size) {
            memmove(text->data + text->size, line.data, line.size + 1);
            text->size += line.size + 1;
        }
    }
}
