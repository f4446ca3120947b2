#include "input/trec.h"

#include "input/charset.h"
#include "input/headers.h"
#include "input/tags.h"

bool trec_begins(struct span text)
{
    if (!tag_begins(text, "<doc"))
        return false;
    text = skip_spaces(span_after(text, 4));
    return span_starts_folded(text, ">") || span_starts_folded(text, "id=");
}

/* The size of the </DOC> that `text` begins with, or 0. */
static size_t end_tag_bytes(struct span text)
{
    if (!tag_begins(text, "</doc"))
        return 0;
    const struct span rest =
        skip_spaces(span_after(span_head(text, min_u64(text.size, SCAN_MARGIN_BYTES)), 5));
    return rest.size && rest.data[0] == '>' ? (size_t)(rest.data + 1 - text.data) : 0;
}

bool trec_find_end(void *state, struct span bytes, enum ending ending, struct scan *scan)
{
    (void)state;
    const size_t margin = ending == ENDING_NOT_YET ? min_u64(bytes.size, SCAN_MARGIN_BYTES) : 0;
    for (struct span rest = span_after(bytes, scan->at);
         (rest = tag_find(rest, SPAN_LITERAL("doc"))).size > margin; rest = span_after(rest, 1)) {
        const size_t tag_bytes = end_tag_bytes(rest);
        if (tag_bytes || (rest.data > bytes.data && rest.data[1] != '/')) {
            scan->at = bytes.size - rest.size + tag_bytes;
            return true;
        }
    }
    scan->at = max_u64(scan->at, bytes.size - margin);
    return ending == ENDING_CLEAN;
}

struct element {
    struct span whole, contents; /* Absent if there is no such element. */
};

static enum upend_status find_element(struct span text, struct span name, struct element *element,
                                      struct upend_error *err)
{
    *element = (struct element){0};
    const struct span found = tag_find(text, name);
    if (!found.data)
        return UPEND_OK;
    struct tag opening, closing;
    const uint8_t *text_end = text.data + text.size, *first = tag_read(found.data, text_end, &opening);
    const uint8_t *last = first ? tag_find(span_between(first, text_end), name).data : NULL;
    const uint8_t *end = last ? tag_read(last, text_end, &closing) : NULL;
    if (!end || opening.is_end || !closing.is_end)
        return FAIL(err, UPEND_ERR_INPUT, "the document's <%.*s> and </%.*s> do not match", SPAN_FORMAT(name),
                    SPAN_FORMAT(name));
    *element = (struct element){span_between(found.data, end), span_between(first, last)};
    return UPEND_OK;
}

/* Comments and tags may stand between documents, and byte-order marks where files were joined. */
static enum upend_status check_gap(struct page_reader *pages, struct span gap, struct upend_error *err)
{
    markup_append_text(gap, MARKUP_SGML, &pages->text);
    const struct span text = buffer_span(&pages->text);
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] > ' ' && text.data[i] != 0xef && text.data[i] != 0xbb && text.data[i] != 0xbf)
            return FAIL(err, UPEND_ERR_INPUT,
                        "text outside any <DOC>; --format text reads a file as one document");
    return UPEND_OK;
}

/* In the web collections, a page follows its URL and its HTTP header. */
static enum upend_status read_web_page(struct page_reader *pages, struct span body, struct element header,
                                       uint8_t line_end, struct upend_error *err)
{
    struct span type;
    (void)headers_read(skip_spaces(header.contents), line_end, &SPAN_LITERAL("Content-Type"), 1, &type);
    const struct page before = {.bytes = span_between(body.data, header.whole.data), .markup = MARKUP_SGML};
    TRY(page_read(pages, before, err));
    buffer_append_byte(&pages->text, '\n');
    const struct span page = span_between(header.whole.data + header.whole.size, body.data + body.size);
    return page_read(
        pages, (struct page){skip_spaces(page), MARKUP_HTML_IN_SGML, charset_of_content_type(type), false},
        err);
}

enum upend_status trec_parse(struct page_reader *pages, struct span record, uint8_t line_end,
                             struct parsed *parsed, struct upend_error *err)
{
    parsed->text_count = parsed->used_fields = pages->text.size = 0;
    if (!tag_begins(record, "<doc"))
        return skip_spaces(record).size ? check_gap(pages, record, err) : UPEND_OK;
    const uint8_t *end = record.data + record.size, *last = memrchr(record.data, '<', record.size);
    if (!end_tag_bytes(span_between(last, end)))
        return FAIL(err, UPEND_ERR_INPUT, "the <DOC> has no </DOC>");
    struct tag tag;
    const uint8_t *first = tag_read(record.data, last, &tag);
    if (!first)
        return FAIL(err, UPEND_ERR_INPUT, "the <DOC> tag is not closed");
    const struct span body = span_between(first, last);

    struct element number, header;
    TRY(find_element(body, SPAN_LITERAL("DOCNO"), &number, err));
    const struct span id = span_trim(number.whole.data ? number.contents : tag_attribute(&tag, "id"));
    if (id.size)
        TRY(page_read(pages, (struct page){.bytes = id}, err));
    const size_t id_bytes = pages->text.size;
    TRY(find_element(body, SPAN_LITERAL("DOCHDR"), &header, err));
    if (number.whole.data)
        memset((uint8_t *)number.whole.data, ' ', number.whole.size);
    TRY(header.whole.data ? read_web_page(pages, body, header, line_end, err)
                          : page_read(pages, (struct page){.bytes = body, .markup = MARKUP_SGML}, err));
    parsed->id = span_head(buffer_span(&pages->text), id_bytes);
    parsed->texts[parsed->text_count++] = span_after(buffer_span(&pages->text), id_bytes);
    return UPEND_OK;
}
