#include "input/probe.h"

#include "input/byte_masks.h"
#include "input/markup.h"
#include "input/signature.h"
#include "input/syntax.h"
#include "input/table_head.h"

enum {
    /* A fixed limit, so that the memory budget cannot change how a file is read. */
    HEAD_MAX_BYTES = 32 << 20,
};

struct probe {
    const struct reading *reading;
    const struct input_file *file;
    struct feed *feed;
    struct jsonl_parser *json;
    struct layout *layout;
    struct split_notes *notes;
    struct upend_error *err;
};

static struct span head_of(const struct feed *feed, size_t size)
{
    return span_head(feed_bytes(feed), min_u64(feed_bytes(feed).size, size));
}

/* What the user, the first bytes or the name say, in that order. */
static enum format apparent_format(const struct probe *probe)
{
    if (probe->reading->format != FORMAT_AUTO)
        return probe->reading->format;
    const enum format shown = format_of_content(head_of(probe->feed, HEAD_BYTES));
    return shown != FORMAT_TEXT ? shown : format_of_name(probe->file->path);
}

static enum upend_status decode(const struct probe *probe)
{
    const struct span head = head_of(probe->feed, HEAD_BYTES);
    const struct byte_order_mark mark = byte_order_mark_of(head);
    const enum format format = apparent_format(probe);
    const char *declared = mark.encoding ? mark.encoding : mark.size ? "UTF-8" : NULL;
    if (!declared && format == FORMAT_HTML)
        declared = markup_declared_encoding(head);
    const char *chosen = probe->reading->input->encoding;
    struct layout *layout = probe->layout;
    layout->encoding = (struct encoding){declared ? declared : chosen ? chosen : "UTF-8", declared};
    /* Its first characters show whether its tags and headers can be read as they are. */
    layout->is_raw = !declared && (format == FORMAT_TREC || format == FORMAT_WARC) &&
                     !memchr(head.data, '\0', min_u64(head.size, 2));
    feed_consume(probe->feed, mark.size);
    if (layout->is_raw || encoding_is_utf8(layout->encoding.name))
        return UPEND_OK;
    TRY(transcode_add(probe->feed, layout->encoding.name, probe->err));
    return feed_fill(probe->feed, HEAD_BYTES, probe->err);
}

/* Lines end in LF, unless `head` has a CR before its last byte and no LF. Quoted cells and crawled bodies
 * have line ends of their own, so there the first one decides. Returns 0 if `head` does not tell. */
static uint8_t line_end_of(struct span head, enum format format)
{
    const uint8_t *end = head.data + head.size, *at = find_either(head.data, end, '\n', '\r');
    while (at < end && *at == '\r')
        at++;
    if (at == end)
        return 0;
    if (format == FORMAT_CSV || format == FORMAT_WARC)
        return *at == '\n' ? '\n' : '\r';
    return memchr(at, '\n', (size_t)(end - at)) ? '\n' : '\r';
}

static enum upend_status find_line_end(const struct probe *probe, enum format format, size_t max_bytes)
{
    uint8_t found = 0;
    /* A log may open with a long progress bar, drawn with CR. */
    for (size_t size = HEAD_BYTES; size <= max_bytes && (!found || (found == '\r' && size <= MIB));
         size *= 2) {
        TRY(feed_fill(probe->feed, size, probe->err));
        const struct span head = head_of(probe->feed, size);
        /* An editor ends even a file of CR lines with LF. */
        const bool ends_in_lf = head.size < size && span_ends_with(head, SPAN_LITERAL("\n"));
        found = line_end_of(span_head(head, head.size - ends_in_lf), format);
        if (!found && head.size < size)
            found = span_ends_with(head, SPAN_LITERAL("\r")) ? '\r' : '\n';
    }
    probe->layout->line_end = found ? found : '\n';
    return UPEND_OK;
}

/* The start of the feed, with `wanted` whole lines that are not blank if it has them. */
static enum upend_status read_head(const struct probe *probe, enum format format, size_t wanted,
                                   struct span *head)
{
    TRY(find_line_end(probe, format, HEAD_MAX_BYTES));
    for (size_t size = HEAD_BYTES;; size *= 2) {
        TRY(feed_fill(probe->feed, size, probe->err));
        *head = head_of(probe->feed, size);
        size_t lines = 0;
        for (struct span rest = *head; lines < wanted && (rest = skip_spaces(rest)).size;) {
            span_split(&rest, probe->layout->line_end);
            lines += rest.data != NULL;
        }
        if (lines == wanted || head->size < size || size >= HEAD_MAX_BYTES)
            return UPEND_OK;
    }
}

/* What the first records of JSON show. */
struct json_signs {
    size_t values;  /* Up to two. */
    size_t records; /* Of those, the objects with a text field. */
    bool has_id;
};

static enum upend_status try_json(const struct probe *probe, struct span value, struct json_signs *signs)
{
    struct parsed parsed;
    bool is_utf8;
    const enum upend_status status =
        jsonl_parse(probe->json, &probe->reading->fields, value, &parsed, &is_utf8, probe->err);
    signs->values++;
    if (status != UPEND_OK)
        return status == UPEND_ERR_INPUT ? UPEND_OK : status;
    if (!signs->records++)
        probe->layout->first_fields = parsed.used_fields;
    signs->has_id |= parsed.id.size > 0;
    return UPEND_OK;
}

static enum upend_status try_json_lines(const struct probe *probe, size_t wanted, struct json_signs *signs)
{
    struct span rest;
    TRY(read_head(probe, FORMAT_JSONL, wanted, &rest));
    while (signs->values < wanted && (rest = skip_spaces(rest)).size)
        TRY(try_json(probe, span_trim(span_split(&rest, probe->layout->line_end)), signs));
    return UPEND_OK;
}

static enum upend_status try_first_json_value(const struct probe *probe, struct json_signs *signs)
{
    struct json_scan json = {.line_end = probe->layout->line_end};
    struct scan scan = {0};
    for (size_t size = HEAD_BYTES, start = 0; size <= HEAD_MAX_BYTES;) {
        TRY(feed_fill(probe->feed, size, probe->err));
        const struct span head = head_of(probe->feed, size), rest = span_after(head, start);
        if (!rest.size || !json_find_end(&json, rest, ENDING_NOT_YET, &scan)) {
            size = head.size < size ? SIZE_MAX : 2 * size;
        } else if (json.kind == JSON_GAP) {
            start += scan.at;
            scan.at = 0;
        } else {
            return try_json(probe, span_head(rest, scan.at), signs);
        }
    }
    return UPEND_OK;
}

/* From the first line on that may begin JSON, so that a comment above it costs only itself. */
static struct span json_start(struct span head, uint8_t line_end)
{
    for (size_t lines = 0; lines < HEADER_MAX_ROWS && (head = skip_spaces(head)).size; lines++) {
        if (head.data[0] == '{' || head.data[0] == '[')
            return head;
        span_split(&head, line_end);
    }
    return (struct span){0};
}

/* An array, or an object whose first line breaks off where JSON may. A damaged line of JSON lines seldom
 * does, and is rejected all the same. */
static bool json_spans_lines(struct span head, uint8_t line_end)
{
    struct span rest = json_start(head, line_end);
    if (!rest.size || rest.data[0] == '[')
        return rest.size;
    const struct span first = span_trim(span_split(&rest, line_end));
    const uint8_t last = first.data[first.size - 1],
                  next = skip_spaces(rest).size ? *skip_spaces(rest).data : 0;
    return rest.data &&
           (last == '{' || last == '[' || last == ',' || last == ':' || next == ',' || next == '}');
}

static enum upend_status read_json_head(const struct probe *probe, size_t wanted, struct json_signs *signs)
{
    *signs = (struct json_signs){0};
    if (span_starts_with(skip_spaces(head_of(probe->feed, HEAD_BYTES)), SPAN_LITERAL("["))) {
        TRY(find_line_end(probe, FORMAT_JSONL, MIB)); /* It may well be one line. */
        probe->layout->json_spans_lines = true;
    } else {
        struct span head;
        TRY(read_head(probe, FORMAT_JSONL, 2, &head));
        probe->layout->json_spans_lines = json_spans_lines(head, probe->layout->line_end);
    }
    return probe->layout->json_spans_lines ? try_first_json_value(probe, signs)
                                           : try_json_lines(probe, wanted, signs);
}

static enum upend_status read_table_head(const struct probe *probe, enum format format,
                                         struct table_head *table)
{
    struct span head;
    TRY(read_head(probe, format, HEADER_MAX_ROWS, &head));
    return table_read_head(&probe->reading->fields, head, format == FORMAT_CSV, probe->layout->line_end,
                           table, probe->err);
}

/* Whether it has a header with an id, or at least with several columns. */
static enum upend_status look_for_table(const struct probe *probe, enum format format, bool needs_id,
                                        bool *is_table)
{
    struct table_head table;
    const enum upend_status status = read_table_head(probe, format, &table);
    *is_table =
        status == UPEND_OK && table.layout.header_columns > 1 && (table.layout.id_column || !needs_id);
    return status == UPEND_ERR_INPUT ? UPEND_OK : status;
}

/* Content that shows its format beats the name. In a tree such as source code, a table or JSON file must
 * show that it holds records. */
static enum upend_status choose_format(const struct probe *probe, enum format *format)
{
    const bool in_tree = probe->file->origin == FILE_IN_TREE;
    const bool trusts_name = !in_tree || probe->reading->fields.texts_are_chosen;
    const struct span start = skip_spaces(head_of(probe->feed, HEAD_BYTES));
    if (*format == FORMAT_JSONL && (trusts_name || name_says_json_lines(probe->file->path)))
        return UPEND_OK;
    if (*format == FORMAT_JSONL || span_starts_with(start, SPAN_LITERAL("{"))) {
        struct json_signs signs;
        TRY(read_json_head(probe, 2, &signs));
        const bool may_be_sole =
            *format == FORMAT_JSONL || (*format == FORMAT_TEXT && !probe->layout->json_spans_lines);
        const bool is_sole_record = signs.values == 1 && signs.records == 1 && (signs.has_id || !in_tree);
        *format = signs.records == 2 || (may_be_sole && is_sole_record) ? FORMAT_JSONL
                  : *format == FORMAT_JSONL                             ? FORMAT_TEXT
                                                                        : *format;
    }
    bool is_table = false;
    if (*format == FORMAT_TSV &&
        !memchr(feed_bytes(probe->feed).data, '\t', head_of(probe->feed, HEAD_BYTES).size))
        TRY(look_for_table(probe, FORMAT_CSV, false, &is_table)); /* Saved with another separator. */
    *format = is_table ? FORMAT_CSV : *format;
    if ((*format == FORMAT_TSV || *format == FORMAT_CSV) && !trusts_name) {
        TRY(look_for_table(probe, *format, true, &is_table));
        *format = is_table ? *format : FORMAT_TEXT;
    }
    return UPEND_OK;
}

static enum upend_status prepare_format(const struct probe *probe, enum format format)
{
    struct layout *layout = probe->layout;
    layout->first_fields = 0;
    if (format == FORMAT_JSONL)
        return read_json_head(probe, 1, &(struct json_signs){0});
    if (format != FORMAT_TSV &&
        format != FORMAT_CSV) /* A document's line ends serve only to point at a fault. */
        return find_line_end(probe, format, format_is_one_document(format) ? HEAD_BYTES : HEAD_MAX_BYTES);
    struct table_head table;
    TRY(read_table_head(probe, format, &table));
    layout->table = table.layout;
    layout->first_fields = table.layout.used_fields;
    layout->header_lines = count_bytes(head_of(probe->feed, table.bytes), layout->line_end);
    feed_consume(probe->feed, table.bytes);
    probe->notes->tally.skipped[SKIP_ABOVE_HEADER] += table.rows_above_header;
    return UPEND_OK;
}

static enum upend_status run(const struct probe *probe)
{
    TRY(feed_fill(probe->feed, HEAD_BYTES, probe->err));
    TRY(decode(probe));
    enum format format = apparent_format(probe);
    const bool may_hold_binary = (format == FORMAT_TREC || format == FORMAT_WARC) &&
                                 format_of_content(head_of(probe->feed, HEAD_BYTES)) == format;
    bool is_text = true;
    if (format != FORMAT_BYTE_LINES && !may_hold_binary)
        TRY(signature_check(probe->file, feed_bytes(probe->feed), &probe->notes->tally, &is_text,
                            probe->err));
    if (!is_text)
        return UPEND_OK;

    if (probe->reading->format == FORMAT_AUTO)
        TRY(choose_format(probe, &format));
    TRY(prepare_format(probe, format));
    probe->layout->format = format;
    probe->notes->tally.formats |= 1U << format;
    return UPEND_OK;
}

enum upend_status probe_feed(const struct reading *reading, uint32_t file, struct feed *feed,
                             struct jsonl_parser *json, struct layout *layout, struct split_notes *notes,
                             struct upend_error *err)
{
    *layout = (struct layout){.file = file, .line_end = '\n'};
    return run(&(struct probe){reading, feed->file, feed, json, layout, notes, err});
}
