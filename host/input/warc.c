#include "input/warc.h"

#include "base/utf8.h"
#include "input/byte_masks.h"
#include "input/charset.h"
#include "input/headers.h"
#include "input/signature.h"
#include "input/syntax.h"
#include "input/warc_scan.h"
#include <inttypes.h>

enum header {
    TYPE,
    LENGTH,
    CONTENT_TYPE,
    PAYLOAD_TYPE,
    TRUNCATED,
    URL,
    TREC_ID,
    RECORD_ID,
    CHOSEN_ID,
    HEADER_COUNT
};

enum content { CONTENT_NONE, CONTENT_NOT_TEXT, CONTENT_UNTYPED, CONTENT_PLAIN, CONTENT_HTML, CONTENT_XML };

struct parts {
    struct span headers[HEADER_COUNT];
    struct span block; /* Absent if the header does not end. */
    bool is_response;
    struct http_response response;
    enum content content;
};

static void read_headers(struct span bytes, uint8_t line_end, const char *id_field, struct parts *parts)
{
    const struct span names[HEADER_COUNT] = {
        [TYPE] = SPAN_LITERAL("WARC-Type"),
        [LENGTH] = SPAN_LITERAL("Content-Length"),
        [CONTENT_TYPE] = SPAN_LITERAL("Content-Type"),
        [PAYLOAD_TYPE] = SPAN_LITERAL("WARC-Identified-Payload-Type"),
        [TRUNCATED] = SPAN_LITERAL("WARC-Truncated"),
        [URL] = SPAN_LITERAL("WARC-Target-URI"),
        [TREC_ID] = SPAN_LITERAL("WARC-TREC-ID"),
        [RECORD_ID] = SPAN_LITERAL("WARC-Record-ID"),
        [CHOSEN_ID] = span_of(id_field ? id_field : ""),
    };
    parts->block = headers_read(bytes, line_end, names, HEADER_COUNT, parts->headers);
}

static enum content content_of_type(struct span value)
{
    const struct span type = value.size ? span_trim(span_split(&value, ';')) : value;
    if (!type.size || span_starts_folded(type, "application/http"))
        return CONTENT_UNTYPED;
    if (span_starts_folded(type, "text/html") || span_starts_folded(type, "application/xhtml"))
        return CONTENT_HTML;
    if (span_starts_folded(type, "text/xml"))
        return CONTENT_XML;
    return span_starts_folded(type, "text/") && !span_starts_folded(type, "text/dns") ? CONTENT_PLAIN
                                                                                      : CONTENT_NOT_TEXT;
}

static void read_block(struct parts *parts, uint8_t line_end)
{
    const bool is_response = parts->is_response = span_equal_folded(parts->headers[TYPE], "response");
    parts->content = CONTENT_NONE;
    if (!is_response && !span_equal_folded(parts->headers[TYPE], "conversion"))
        return;
    parts->response =
        is_response ? http_parse(parts->block, line_end) : (struct http_response){.body = parts->block};
    if (parts->response.body.data == parts->block.data)
        parts->response.content_type = parts->headers[CONTENT_TYPE];
    parts->content = content_of_type(parts->response.content_type);
    if (parts->content == CONTENT_UNTYPED)
        parts->content = content_of_type(parts->headers[PAYLOAD_TYPE]);
}

enum oversized warc_judge_oversized(struct span start, uint8_t line_end)
{
    struct parts parts;
    read_headers(start, line_end, NULL, &parts);
    if (!warc_begins(start) || !parts.block.data)
        return OVERSIZED_DOCUMENT;
    read_block(&parts, line_end);
    return parts.content == CONTENT_NONE       ? OVERSIZED_NO_DOCUMENT
           : parts.content == CONTENT_NOT_TEXT ? OVERSIZED_NOT_TEXT
                                               : OVERSIZED_DOCUMENT;
}

/* A block may be shorter than its length by a writer's slip, or because its CRLFs became LFs. */
static bool is_cut_short(const struct warc_record *record, struct span block, uint64_t length)
{
    if (block.size >= length)
        return false;
    const bool has_crlf = span_ends_with(span_between(record->bytes.data, block.data), SPAN_LITERAL("\r\n"));
    const uint8_t last = record->bytes.data[record->bytes.size - 1];
    if (last != '\n' && last != '\r')
        return true;
    return record->ends_file &&
           length - block.size > 2 + (has_crlf ? 0 : count_bytes(block, record->line_end));
}

/* Applies the length if the record's end, or the blank line that marks it, bears it out. */
static enum upend_status trim_block(struct warc_record *record, struct parts *parts, struct upend_error *err)
{
    uint64_t length;
    if (!warc_read_length(parts->headers[LENGTH], &length))
        return UPEND_OK;
    if (is_cut_short(record, parts->block, length))
        return FAIL(err, UPEND_ERR_INPUT, "the record is cut short: it has %zu of its %" PRIu64 " bytes",
                    parts->block.size, length);
    const struct span after = span_after(parts->block, min_u64(length, parts->block.size));
    const struct span leftover = skip_spaces(after);
    if (!leftover.size || span_starts_with(after, SPAN_LITERAL("\r\n\r\n"))) {
        parts->block.size -= after.size;
        record->leftover = leftover;
    }
    return UPEND_OK;
}

/* Bytes that are not UTF-8 are written as in a URL. */
static void append_name(struct buffer *names, struct span name)
{
    for (size_t valid; name.size; name = span_after(name, min_u64(valid + 1, name.size))) {
        valid = utf8_is_ascii(name) ? name.size : utf8_valid_bytes(name);
        buffer_append_span(names, span_head(name, valid));
        if (valid < name.size)
            buffer_printf(names, "%%%02X", name.data[valid]);
    }
}

/* WARC 1.0's grammar puts a URL in angle brackets, and wget follows it. */
static struct span bare_url(struct span url)
{
    return url.size >= 2 && url.data[0] == '<' && url.data[url.size - 1] == '>'
               ? (struct span){url.data + 1, url.size - 2}
               : url;
}

static enum upend_status name_record(struct warc_parser *parser, const struct reading *reading,
                                     const struct span *headers, struct parsed *parsed,
                                     struct upend_error *err)
{
    const struct span id = reading->fields.id_is_chosen ? headers[CHOSEN_ID]
                           : headers[TREC_ID].size      ? headers[TREC_ID]
                                                        : headers[RECORD_ID];
    parser->names.size = 0;
    append_name(&parser->names, id.data == headers[URL].data ? bare_url(id) : id);
    const size_t id_bytes = parser->names.size;
    append_name(&parser->names, bare_url(headers[URL]));
    parsed->id = span_head(buffer_span(&parser->names), id_bytes);
    parsed->url = span_after(buffer_span(&parser->names), id_bytes);
    parsed->used_fields = reading->fields.id_is_chosen && id.size ? reading->fields.ids : 0;
    return buffer_check(&parser->names, "a document's name", err);
}

/* Servers call many things text. But a page with a stray NUL is still a page. */
static bool choose_markup(enum content content, struct page *page)
{
    const struct span start = skip_spaces(span_after(page->bytes, byte_order_mark_of(page->bytes).size));
    const bool opens_tag = span_starts_with(start, SPAN_LITERAL("<"));
    const bool is_wide =
        page->served_encoding && span_starts_folded(span_of(page->served_encoding), "UTF-16");
    page->markup = content == CONTENT_XML                                                 ? MARKUP_SGML
                   : content == CONTENT_HTML || (content == CONTENT_UNTYPED && opens_tag) ? MARKUP_HTML
                                                                                          : MARKUP_NONE;
    if (content == CONTENT_UNTYPED && !start.size)
        return false;
    return opens_tag || is_wide || signature_may_be_text(page->bytes);
}

static enum upend_status read_document(struct warc_parser *parser, struct page_reader *pages,
                                       const struct reading *reading, struct warc_record *record,
                                       struct parts *parts, struct parsed *parsed, struct upend_error *err)
{
    struct upend_error cause;
    const enum upend_status trimmed = trim_block(record, parts, &cause);
    read_block(parts, record->line_end);
    record->is_not_text = parts->content == CONTENT_NOT_TEXT;
    if (trimmed != UPEND_OK && (record->ends_file || parts->content > CONTENT_NOT_TEXT))
        return FAIL(err, trimmed, "%s", cause.message);
    if (!parts->headers[TYPE].size)
        return FAIL(err, UPEND_ERR_INPUT, "the record has no WARC-Type");
    if (span_equal_folded(parts->headers[TYPE], "continuation"))
        return FAIL(err, UPEND_ERR_INPUT,
                    "the record continues another, of which only the first segment is read");
    if (parts->content <= CONTENT_NOT_TEXT)
        return UPEND_OK;

    const struct http_limits limits = {parts->headers[TRUNCATED].data, reading->line_max_bytes,
                                       RECORD_MAX_BYTES + 1};
    uint64_t bytes;
    TRY(http_decode(&parser->http, &parts->response, limits, &bytes, err));
    record->oversized_bytes = bytes > limits.max_bytes ? bytes : 0;
    if (record->oversized_bytes)
        return UPEND_OK;
    struct page page = {.bytes = parts->response.body,
                        .served_encoding = charset_of_content_type(parts->response.content_type),
                        .is_cut = limits.is_cut};
    record->is_not_text = !choose_markup(parts->content, &page) && parts->is_response;
    if (record->is_not_text)
        return UPEND_OK;
    pages->text.size = 0;
    TRY(page_read(pages, page, err));
    parsed->texts[parsed->text_count++] = buffer_span(&pages->text);
    return name_record(parser, reading, parts->headers, parsed, err);
}

enum upend_status warc_fail_stray_bytes(size_t size, struct upend_error *err)
{
    return FAIL(err, UPEND_ERR_INPUT,
                "%zu bytes belong to no record; one begins with a line such as WARC/1.0", size);
}

enum upend_status warc_parse(struct warc_parser *parser, struct page_reader *pages,
                             const struct reading *reading, struct warc_record *record, struct parsed *parsed,
                             struct upend_error *err)
{
    parsed->text_count = 0;
    if (!warc_begins(record->bytes)) {
        const struct span rest = span_trim(record->bytes);
        return rest.size == byte_order_mark_of(rest).size ? UPEND_OK : warc_fail_stray_bytes(rest.size, err);
    }
    struct parts parts;
    read_headers(record->bytes, record->line_end, reading->input->id_field, &parts);
    if (!parts.block.data)
        return FAIL(err, UPEND_ERR_INPUT, "the record is cut short within its header");
    const enum upend_status status = read_document(parser, pages, reading, record, &parts, parsed, err);
    if (status != UPEND_ERR_INPUT || !parts.headers[URL].size)
        return status;
    const struct upend_error cause = *err;
    return FAIL(err, status, "%.*s: %s", SPAN_FORMAT(bare_url(parts.headers[URL])), cause.message);
}

void warc_parser_free(struct warc_parser *parser)
{
    http_decoder_free(&parser->http);
    buffer_free(&parser->names);
}
