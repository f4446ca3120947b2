#include "input/page.h"

#include "base/utf8.h"
#include "input/format.h"
#include "input/simdjson_bridge.h"

/* Takes off a byte-order mark. */
static struct encoding choose_encoding(const struct page_reader *reader, struct page *page)
{
    const struct byte_order_mark mark = byte_order_mark_of(page->bytes);
    page->bytes = span_after(page->bytes, mark.size);
    if (!reader->is_raw)
        return reader->encoding;
    const char *declared = mark.encoding ? mark.encoding : mark.size ? "UTF-8" : page->served_encoding;
    if (!declared && page->markup != MARKUP_NONE && page->markup != MARKUP_SGML)
        declared = markup_declared_encoding(page->bytes);
    return declared ? (struct encoding){declared, true} : reader->encoding;
}

enum upend_status page_read(struct page_reader *reader, struct page page, struct upend_error *err)
{
    const struct encoding encoding = choose_encoding(reader, &page);
    if (reader->is_raw && !encoding_is_utf8(encoding.name)) {
        reader->decoded.size = 0;
        TRY(transcode_text(&reader->transcoders, encoding.name, page.bytes, &reader->decoded, err));
        page.bytes = buffer_span(&reader->decoded);
    }
    if (page.is_cut) {
        const size_t tail = utf8_align(page.bytes, page.bytes.size - min_u64(page.bytes.size, 3));
        page.bytes.size = tail + utf8_valid_bytes(span_after(page.bytes, tail));
    }

    const size_t before = reader->text.size;
    markup_append_text(page.bytes, page.markup, &reader->text);
    TRY(buffer_check(&reader->text, "a web page", err));
    const struct span text = span_after(buffer_span(&reader->text), before);
    if (simdjson_is_utf8(text.data, text.size))
        return UPEND_OK;
    if (!reader->separates_invalid_bytes)
        return encoding_fail(encoding, text, err);
    utf8_blank_invalid(reader->text.data + before, text.size);
    return UPEND_OK;
}

void page_reader_free(struct page_reader *reader)
{
    buffer_free(&reader->text);
    buffer_free(&reader->decoded);
    transcoders_free(&reader->transcoders);
}
