#include "input/parser.h"

#include "base/decimal.h"
#include "base/utf8.h"
#include "input/byte_masks.h"
#include "input/simdjson_bridge.h"
#include "input/syntax.h"
#include "input/trec.h"
#include <inttypes.h>

/* One call of parser_read. */
struct pass {
    struct parser *parser;
    const struct layout *layout;
    const struct block *block;
    struct split_notes *notes;
    struct upend_error *err;
};

static enum upend_status read_text(struct parser *parser, const struct layout *layout,
                                   const struct block *block, struct split_notes *notes,
                                   struct upend_error *err)
{
    const size_t start = block->is_first ? 0 : utf8_align(block->bytes, 0);
    const struct span checked = span_after(block->bytes, start);
    struct span text = span_after(block->bytes, block->lead_bytes);
    if (!parser->is_spoiled && !simdjson_is_utf8(checked.data, checked.size)) {
        if (parser->reading->input->separate_invalid_bytes) { /* In a copy: the next block shares its end. */
            parser->scratch.size = 0;
            buffer_append_span(&parser->scratch, text);
            TRY(buffer_check(&parser->scratch, "a block of text", err));
            utf8_blank_invalid(parser->scratch.data, parser->scratch.size);
            text = buffer_span(&parser->scratch);
        } else {
            const struct span before = span_head(block->bytes, start + utf8_valid_bytes(checked));
            (void)encoding_fail(layout->encoding, checked, err);
            notes_reject(
                notes, (struct place){layout->file, notes->lines + count_bytes(before, layout->line_end) + 1},
                true, err);
            parser->is_spoiled = true;
        }
    }
    if (!block->is_whole_file)
        notes->lines += count_bytes(span_head(block->bytes, block->own_bytes), layout->line_end);
    if (parser->is_spoiled) /* The document still begins, so that later blocks have one to continue. */
        text.size = 0;
    const struct record record = {.place = {layout->file, 0},
                                  .id = span_head(text, 0),
                                  .texts = &text,
                                  .text_count = 1,
                                  .verbatim =
                                      span_head(block->bytes, parser->is_spoiled ? 0 : block->own_bytes),
                                  .continues = !block->is_first};
    return parser->sink.take(parser->sink.context, &record, err);
}

/* Rejects the record if `status` blames the input; any other failure ends the job. */
static enum upend_status settle(const struct pass *pass, uint64_t line, enum upend_status status)
{
    if (status != UPEND_ERR_INPUT)
        return status;
    notes_reject(pass->notes, (struct place){pass->layout->file, line}, false, pass->err);
    return UPEND_OK;
}

/* Ends the reading of a record: passes it on if `status` says that it was parsed, or else rejects it. */
static enum upend_status deliver(const struct pass *pass, uint64_t line, enum upend_status status,
                                 const struct parsed *parsed)
{
    if (status == UPEND_OK && parsed->text_count) {
        pass->notes->tally.fields |= parsed->used_fields;
        const struct record record = {.place = {pass->layout->file, line},
                                      .id = parsed->id,
                                      .texts = parsed->texts,
                                      .text_count = parsed->text_count,
                                      .url = pass->layout->format == FORMAT_WARC ? parsed->url
                                                                                 : span_head(parsed->id, 0)};
        status = pass->parser->sink.take(pass->parser->sink.context, &record, pass->err);
    }
    return settle(pass, line, status);
}

enum upend_status parser_deliver(struct parser *parser, const struct layout *layout, uint64_t line,
                                 enum upend_status status, const struct parsed *parsed,
                                 struct split_notes *notes, struct upend_error *err)
{
    return deliver(&(struct pass){parser, layout, NULL, notes, err}, line, status, parsed);
}

enum upend_status parser_fail_oversized(const struct reading *reading, uint32_t file, enum format format,
                                        uint64_t bytes, struct upend_error *err)
{
    const char *hint = format == FORMAT_CSV ? " (a stray quote may have joined rows)" : "";
    if (bytes > RECORD_MAX_BYTES + 1)
        return FAIL(err, UPEND_ERR_INPUT, "the record is too large%s, as the limit is 1 GiB; %s has no limit",
                    hint, reading->input->documents ? "a text file" : "--format text");
    return FAIL(err, UPEND_ERR_MEMORY,
                "%s has a record of %" PRIu64 " bytes%s, which needs --memory %" PRIu64 "M",
                listing_file(reading->listing, file)->path, bytes, hint,
                divide_up(bytes * reading->budget_per_line_byte, MIB));
}

static enum upend_status fail_oversized(const struct pass *pass, uint64_t bytes)
{
    return parser_fail_oversized(pass->parser->reading, pass->layout->file, pass->layout->format, bytes,
                                 pass->err);
}

static enum upend_status pass_oversized(const struct pass *pass)
{
    const struct block *block = pass->block;
    const uint64_t line = pass->layout->format == FORMAT_HTML ? 0 : pass->notes->lines + 1;
    pass->notes->lines += block->oversized_lines;
    pass->notes->tally.skipped[SKIP_CRAWLED_BINARY] += block->oversized == OVERSIZED_NOT_TEXT;
    if (block->oversized == OVERSIZED_NOT_TEXT || block->oversized == OVERSIZED_NO_DOCUMENT)
        return UPEND_OK;
    const enum upend_status status = block->oversized == OVERSIZED_TOO_DEEP
                                         ? jsonl_fail_too_deep(pass->err)
                                         : fail_oversized(pass, block->oversized_bytes);
    return settle(pass, line, status);
}

/* A line, a row or a JSON value. */
static enum upend_status parse_fields(const struct pass *pass, struct span text, struct parsed *parsed)
{
    const struct layout *layout = pass->layout;
    const struct reading *reading = pass->parser->reading;
    parsed->id = span_head(text, 0);
    parsed->text_count = 0;
    bool is_utf8 = true;
    enum upend_status status = UPEND_OK;
    if (layout->format == FORMAT_JSONL)
        status = jsonl_parse(&pass->parser->json, &reading->fields, text, parsed, &is_utf8, pass->err);
    else if (layout->format != FORMAT_BYTE_LINES)
        is_utf8 = simdjson_is_utf8(text.data, text.size);
    if (!is_utf8) {
        if (!reading->input->separate_invalid_bytes)
            return encoding_fail(layout->encoding, text, pass->err);
        utf8_blank_invalid((uint8_t *)text.data, text.size);
        return parse_fields(pass, text, parsed);
    }

    if (layout->format == FORMAT_JSONL)
        return status;
    if (layout->format == FORMAT_TSV || layout->format == FORMAT_CSV) {
        TRY(table_parse(&layout->table, text, parsed, pass->err));
        if (table_repeats_header(&reading->fields, &layout->table, parsed)) {
            pass->notes->tally.skipped[SKIP_REPEATED_HEADER]++;
            parsed->text_count = 0;
        }
        return UPEND_OK;
    }
    parsed->texts[0] = text;
    parsed->text_count = 1;
    parsed->used_fields = 0;
    return UPEND_OK;
}

/* Without a CR at its end, or a byte-order mark from files that were joined with cat. */
static struct span bare_line(const struct layout *layout, struct span line)
{
    line.size -= line.size && (line.data[line.size - 1] == '\r' || line.data[line.size - 1] == '\n');
    if (line.size && line.data[0] == 0xef && layout->format != FORMAT_BYTE_LINES)
        line = span_after(line, byte_order_mark_of(line).size);
    return line;
}

static enum upend_status read_lines(const struct pass *pass)
{
    for (struct span rest = pass->block->bytes; rest.size;) {
        const struct span line = bare_line(pass->layout, span_split(&rest, pass->layout->line_end));
        pass->notes->lines++;
        struct parsed parsed;
        if (span_trim(line).size)
            TRY(deliver(pass, pass->notes->lines, parse_fields(pass, line, &parsed), &parsed));
    }
    return UPEND_OK;
}

static enum upend_status read_csv_row(const struct pass *pass, const struct csv_scan *csv, struct span row)
{
    const bool has_line_end = row.data[row.size - 1] == csv->line_end;
    const uint64_t line = pass->notes->lines + 1;
    const uint64_t breaks = csv->has_breaks ? count_bytes(row, csv->line_end) - has_line_end : 0;
    pass->notes->lines += breaks + has_line_end;
    row = bare_line(pass->layout, span_head(row, row.size - has_line_end));
    if (!csv->has_stray_quote && table_row_is_empty(&pass->layout->table, row))
        return UPEND_OK;
    struct parsed parsed;
    const enum upend_status status =
        csv->has_stray_quote
            ? FAIL(pass->err, UPEND_ERR_INPUT,
                   "a quote opens a cell and none closes it; within quotes, write a quote as \"\"")
            : parse_fields(pass, row, &parsed);
    if (status == UPEND_ERR_INPUT && breaks) {
        const struct upend_error cause = *pass->err;
        error_format(pass->err, "%s (a row of %" PRIu64 " lines)", cause.message, breaks + 1);
    }
    return deliver(pass, line, status, &parsed);
}

/* A line names only the first record on it, so the others add their number: FILE:LINE:2. */
static enum upend_status name_later_value(const struct pass *pass, struct json_position place,
                                          struct span *id)
{
    struct buffer *name = &pass->parser->scratch;
    name->size = 0;
    buffer_append_span(name, span_of(listing_file(pass->parser->reading->listing, pass->layout->file)->name));
    const uint64_t numbers[] = {place.lines + 1, place.values_on_line + 1};
    for (size_t i = 0; i < COUNT_OF(numbers) && buffer_reserve(name, 1 + DECIMAL_MAX_BYTES); i++) {
        buffer_append_byte(name, ':');
        buffer_commit(name, decimal_put(name->data + name->size, numbers[i]));
    }
    *id = buffer_span(name);
    return buffer_check(name, "a document's name", pass->err);
}

static enum upend_status read_json_value(const struct pass *pass, const struct json_scan *json,
                                         struct span value)
{
    const uint64_t line = pass->notes->lines + 1;
    pass->notes->lines += json->position.lines - json->start.lines;
    if (json->kind == JSON_GAP)
        return UPEND_OK;
    if (json->is_too_deep)
        return settle(pass, line, jsonl_fail_too_deep(pass->err));
    struct parsed parsed;
    enum upend_status status = parse_fields(pass, value, &parsed);
    if (status == UPEND_OK && !parsed.id.size && json->start.values_on_line)
        status = name_later_value(pass, json->start, &parsed.id);
    if (status == UPEND_ERR_INPUT && (json->start.values_on_line || json->lines)) {
        const struct upend_error cause = *pass->err;
        if (json->start.values_on_line)
            error_format(pass->err, "record %" PRIu64 " of the line: %s", json->start.values_on_line + 1,
                         cause.message);
        else
            error_format(pass->err, "%s (a record of %" PRIu64 " lines)", cause.message, json->lines + 1);
    }
    return deliver(pass, line, status, &parsed);
}

/* Passes the record's lines, and returns that of its first byte that is not white space. */
static uint64_t pass_lines(const struct pass *pass, struct span record)
{
    const uint8_t line_end = pass->layout->line_end;
    const struct span rest = skip_spaces(record);
    const uint64_t before = pass->notes->lines + count_bytes(span_between(record.data, rest.data), line_end);
    pass->notes->lines = before + count_bytes(rest, line_end);
    return before + 1;
}

static enum upend_status read_trec_record(const struct pass *pass, struct span record)
{
    const uint64_t line = pass_lines(pass, record);
    struct parsed parsed;
    return deliver(pass, line,
                   trec_parse(&pass->parser->pages, record, pass->layout->line_end, &parsed, pass->err),
                   &parsed);
}

static enum upend_status read_warc_record(const struct pass *pass, struct span bytes, bool ends_file)
{
    struct parser *parser = pass->parser;
    struct warc_record record = {.bytes = bytes, .line_end = pass->layout->line_end, .ends_file = ends_file};
    struct parsed parsed;
    enum upend_status status =
        warc_parse(&parser->warc, &parser->pages, parser->reading, &record, &parsed, pass->err);
    if (record.oversized_bytes)
        status = fail_oversized(pass, record.oversized_bytes);
    pass->notes->tally.skipped[SKIP_CRAWLED_BINARY] += status == UPEND_OK && record.is_not_text;
    TRY(deliver(pass, pass_lines(pass, span_head(bytes, bytes.size - record.leftover.size)), status,
                &parsed));
    if (!record.leftover.size)
        return UPEND_OK;
    return settle(pass, pass_lines(pass, record.leftover),
                  warc_fail_stray_bytes(record.leftover.size, pass->err));
}

static enum upend_status read_records(const struct pass *pass, struct framing *framing)
{
    const enum format format = pass->layout->format;
    const bool ends_file = pass->block->ending == ENDING_CLEAN;
    for (struct span rest = pass->block->bytes; rest.size;) {
        struct scan scan = {0};
        (void)framing->find_end(&framing->state, rest, ENDING_CLEAN, &scan);
        const struct span record = span_head(rest, scan.at - scan.given_back);
        rest = span_after(rest, record.size);
        if (record.size > RECORD_MAX_BYTES + 1) { /* The margin of a search let it through. */
            TRY(settle(pass, pass_lines(pass, record), fail_oversized(pass, record.size)));
        } else {
            TRY(format == FORMAT_CSV     ? read_csv_row(pass, &framing->state.csv, record)
                : format == FORMAT_JSONL ? read_json_value(pass, &framing->state.json, record)
                : format == FORMAT_TREC  ? read_trec_record(pass, record)
                                         : read_warc_record(pass, record, ends_file && !rest.size));
        }
    }
    const struct json_scan *json = &framing->state.json;
    if (format != FORMAT_JSONL || !ends_file || !json->position.is_in_array || json->depth ||
        pass->block->oversized_bytes)
        return UPEND_OK;
    error_format(pass->err,
                 "the JSON array is cut short: it has no closing bracket; the records before are kept");
    return settle(pass, pass->notes->lines + 1, UPEND_ERR_INPUT);
}

static enum upend_status read_html(const struct pass *pass)
{
    const struct span page = pass->block->bytes;
    if (pass->block->ending == ENDING_CUT || pass->block->oversized_bytes)
        return UPEND_OK;
    struct page_reader *pages = &pass->parser->pages;
    pages->text.size = 0;
    const enum upend_status status =
        page_read(pages, (struct page){.bytes = page, .markup = MARKUP_HTML}, pass->err);
    if (status == UPEND_ERR_INPUT)
        return settle(pass, count_bytes(span_head(page, utf8_valid_bytes(page)), pass->layout->line_end) + 1,
                      status);
    return deliver(
        pass, 0, status,
        &(struct parsed){.id = span_head(page, 0), .texts = {buffer_span(&pages->text)}, .text_count = 1});
}

enum upend_status parser_read(struct parser *parser, const struct layout *layout, const struct block *block,
                              struct split_notes *notes, struct upend_error *err)
{
    if (layout->format == FORMAT_TEXT)
        return read_text(parser, layout, block, notes, err);
    parser->pages.encoding = layout->encoding;
    parser->pages.is_raw = layout->is_raw;
    parser->pages.separates_invalid_bytes = parser->reading->input->separate_invalid_bytes;
    const struct pass pass = {parser, layout, block, notes, err};
    struct framing framing = framing_of(layout, block->json);
    TRY(layout->format == FORMAT_HTML ? read_html(&pass)
        : framing.find_end            ? read_records(&pass, &framing)
                                      : read_lines(&pass));
    return block->oversized_bytes ? pass_oversized(&pass) : UPEND_OK;
}

void parser_free(struct parser *parser)
{
    jsonl_parser_free(&parser->json);
    page_reader_free(&parser->pages);
    warc_parser_free(&parser->warc);
    buffer_free(&parser->scratch);
}
