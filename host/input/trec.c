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

/* The first '<' that an 'o' follows as in "<doc" and "</doc", which few of a web page's do; else `end`. */
static const uint8_t *find_likely_tag(const uint8_t *at, const uint8_t *end)
{
    for (; at < end; at += 16) {
        const unsigned opens = mask_16(at, '<');
        const unsigned likely = !opens ? 0
                                       : opens & (mask_16(at + 2, 'o') | mask_16(at + 2, 'O') |
                                                  mask_16(at + 3, 'o') | mask_16(at + 3, 'O'));
        if (likely) {
            at += __builtin_ctz(likely);
            break;
        }
    }
    return at < end ? at : end;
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
    const uint8_t *end = bytes.data + bytes.size, *stop = end - margin;
    for (const uint8_t *at = bytes.data + scan->at; (at = find_likely_tag(at, stop)) < stop; at++) {
        const size_t tag_bytes = end_tag_bytes(span_between(at, end));
        if (tag_bytes || (at > bytes.data && tag_begins(span_between(at, end), "<doc"))) {
            scan->at = (size_t)(at - bytes.data) + tag_bytes;
            return true;
        }
    }
    scan->at = max_u64(scan->at, (size_t)(stop - bytes.data));
    return ending == ENDING_CLEAN;
}

struct element {
    struct span whole, contents; /* Absent if there is no such element. */
};

/* `end_tag` is such as "</DOCNO". */
static enum upend_status find_element(struct span text, const char *start_tag, const char *end_tag,
                                      struct element *element, struct upend_error *err)
{
    *element = (struct element){0};
    const struct span opening = tag_find(text, start_tag), closing = tag_find(text, end_tag);
    if (!opening.data && !closing.data)
        return UPEND_OK;
    struct tag tag;
    const uint8_t *first = opening.data && closing.data && opening.data < closing.data
                               ? tag_read(opening.data, closing.data, &tag)
                               : NULL;
    const uint8_t *end = first ? tag_read(closing.data, text.data + text.size, &tag) : NULL;
    if (!end)
        return FAIL(err, UPEND_ERR_INPUT, "the document's %s> and %s> do not match", start_tag, end_tag);
    *element = (struct element){span_between(opening.data, end), span_between(first, closing.data)};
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
    TRY(find_element(body, "<DOCNO", "</DOCNO", &number, err));
    const struct span id = span_trim(number.whole.data ? number.contents : tag_attribute(&tag, "id"));
    if (id.size)
        TRY(page_read(pages, (struct page){.bytes = id}, err));
    const size_t id_bytes = pages->text.size;
    if (number.whole.data)
        memset((uint8_t *)number.whole.data, ' ', number.whole.size);
    TRY(find_element(body, "<DOCHDR", "</DOCHDR", &header, err));
    TRY(header.whole.data ? read_web_page(pages, body, header, line_end, err)
                          : page_read(pages, (struct page){.bytes = body, .markup = MARKUP_SGML}, err));
    parsed->id = span_head(buffer_span(&pages->text), id_bytes);
    parsed->texts[parsed->text_count++] = span_after(buffer_span(&pages->text), id_bytes);
    return UPEND_OK;
}
