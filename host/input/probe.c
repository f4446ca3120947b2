#include "input/probe.h"

#include "base/numbers.h"
#include "input/signature.h"
#include "input/transcode.h"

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

static enum upend_status decode(const struct probe *probe)
{
    const struct byte_order_mark mark = byte_order_mark_of(feed_bytes(probe->feed));
    const char *encoding = mark.size ? mark.encoding : probe->reading->input->encoding;
    feed_consume(probe->feed, mark.size);
    probe->layout->encoding = encoding ? encoding : "UTF-8";
    if (strcasecmp(probe->layout->encoding, "UTF-8") == 0 || strcasecmp(probe->layout->encoding, "UTF8") == 0)
        return UPEND_OK;
    TRY(transcode_add(probe->feed, encoding, probe->err));
    return feed_fill(probe->feed, HEAD_BYTES, probe->err);
}

static struct span head_of(const struct feed *feed, size_t size)
{
    return span_head(feed_bytes(feed), min_u64(feed_bytes(feed).size, size));
}

/* Lines end in LF, unless the file shows a lone CR and no LF. */
static enum upend_status find_line_end(const struct probe *probe)
{
    for (size_t size = HEAD_BYTES; size <= HEAD_MAX_BYTES; size *= 2) {
        TRY(feed_fill(probe->feed, size, probe->err));
        const struct span head = head_of(probe->feed, size);
        if (memchr(head.data, '\n', head.size))
            break;
        if (memchr(head.data, '\r', head.size - (head.size == size))) {
            probe->layout->line_end = '\r';
            break;
        }
        if (head.size < size)
            break;
    }
    return UPEND_OK;
}

/* The start of the feed, with `wanted` whole lines that are not blank if it has them. */
static enum upend_status read_head(const struct probe *probe, size_t wanted, struct span *head)
{
    TRY(find_line_end(probe));
    for (size_t size = HEAD_BYTES;; size *= 2) {
        TRY(feed_fill(probe->feed, size, probe->err));
        *head = head_of(probe->feed, size);
        size_t lines = 0;
        for (struct span rest = *head; rest.data && lines < wanted;)
            lines += span_trim(span_split(&rest, probe->layout->line_end)).size && rest.data;
        if (lines == wanted || head->size < size || size >= HEAD_MAX_BYTES)
            return UPEND_OK;
    }
}

struct json_signs {
    size_t lines;   /* Up to two. */
    size_t records; /* Of those, the objects with a text field. */
    bool has_id;
};

static enum upend_status look_for_json(const struct probe *probe, struct json_signs *signs)
{
    *signs = (struct json_signs){0};
    const struct span start = span_trim(head_of(probe->feed, HEAD_BYTES));
    if (!start.size || start.data[0] != '{')
        return UPEND_OK;
    struct span rest;
    TRY(read_head(probe, 2, &rest));
    while (rest.data && signs->lines < 2) {
        const struct span line = span_trim(span_split(&rest, probe->layout->line_end));
        if (!line.size)
            continue;
        struct parsed parsed;
        bool is_utf8;
        const enum upend_status status =
            jsonl_parse(probe->json, &probe->reading->fields, line, &parsed, &is_utf8, probe->err);
        if (status != UPEND_OK && status != UPEND_ERR_INPUT)
            return status;
        signs->lines++;
        signs->records += status == UPEND_OK;
        signs->has_id |= status == UPEND_OK && parsed.id.size;
    }
    return UPEND_OK;
}

static enum upend_status read_tsv_head(const struct probe *probe)
{
    struct span head;
    TRY(read_head(probe, HEADER_MAX_ROWS, &head));
    return tsv_find_layout(&probe->reading->fields, head, probe->layout->line_end, &probe->layout->tsv,
                           probe->err);
}

/* In a tree such as source code, a table or JSON file must show that it holds records. */
static enum upend_status choose_format(const struct probe *probe, enum format *format)
{
    const struct fields *fields = &probe->reading->fields;
    const enum format named = format_of_name(probe->file->path);
    const bool in_tree = probe->file->origin == FILE_IN_TREE;
    *format = named;
    if (named != FORMAT_TEXT &&
        (!in_tree || fields->texts_are_chosen || name_says_json_lines(probe->file->path)))
        return UPEND_OK;
    if (named == FORMAT_TSV) {
        const enum upend_status status = read_tsv_head(probe);
        if (status != UPEND_OK || !probe->layout->tsv.header_columns || !probe->layout->tsv.id_column)
            *format = FORMAT_TEXT;
        return status == UPEND_ERR_INPUT ? UPEND_OK : status;
    }
    struct json_signs signs;
    TRY(look_for_json(probe, &signs));
    const bool is_sole_record = signs.lines == 1 && signs.records == 1 && (signs.has_id || !in_tree);
    *format = signs.records == 2 || is_sole_record ? FORMAT_JSONL : FORMAT_TEXT;
    return UPEND_OK;
}

/* One message serves better than a reject for each line of an array or an indented object. */
static enum upend_status check_json_lines(const struct probe *probe)
{
    struct span rest;
    TRY(read_head(probe, 2, &rest));
    rest = span_trim(rest);
    const struct span first = span_trim(span_split(&rest, probe->layout->line_end));
    if (rest.data && span_starts_with(span_trim(rest), SPAN_LITERAL("{")) &&
        !span_equal(first, SPAN_LITERAL("[")) && !span_ends_with(first, SPAN_LITERAL(",")))
        return UPEND_OK;
    const bool is_array = span_starts_with(first, SPAN_LITERAL("["));
    if (!is_array && !span_equal(first, SPAN_LITERAL("{")))
        return UPEND_OK;
    return FAIL(probe->err, UPEND_ERR_INPUT,
                "%s, not one object a line; convert it with jq -c '%s', or use --format text",
                is_array ? "a JSON array" : "indented JSON", is_array ? ".[]" : ".");
}

static enum upend_status prepare_format(const struct probe *probe, enum format format)
{
    if (format == FORMAT_JSONL)
        return check_json_lines(probe);
    if (format != FORMAT_TSV)
        return find_line_end(probe);
    TRY(read_tsv_head(probe));
    feed_consume(probe->feed, probe->layout->tsv.header_bytes);
    probe->layout->header_lines = probe->layout->tsv.header_lines;
    probe->notes->tally.skipped[SKIP_ABOVE_HEADER] += probe->layout->tsv.rows_above_header;
    return UPEND_OK;
}

static enum upend_status run(const struct probe *probe)
{
    TRY(feed_fill(probe->feed, HEAD_BYTES, probe->err));
    TRY(decode(probe));
    bool is_text = true;
    if (probe->reading->format != FORMAT_BYTE_LINES)
        TRY(signature_check(probe->file, feed_bytes(probe->feed), &probe->notes->tally, &is_text,
                            probe->err));
    if (!is_text)
        return UPEND_OK;

    enum format format = probe->reading->format;
    if (format == FORMAT_AUTO)
        TRY(choose_format(probe, &format));
    if (format == FORMAT_TEXT) { /* Its line ends serve only to point at a fault. */
        const struct span head = head_of(probe->feed, HEAD_BYTES);
        probe->layout->line_end =
            memchr(head.data, '\n', head.size) || !memchr(head.data, '\r', head.size) ? '\n' : '\r';
    } else {
        TRY(prepare_format(probe, format));
    }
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

void layout_describe(const struct reading *reading, const struct layout *layout, struct buffer *text)
{
    buffer_printf(text, "%s, %s", format_name(layout->format), layout->encoding);
    const uint64_t masks[] = {reading->fields.ids, reading->fields.texts};
    for (size_t i = 0; i < COUNT_OF(masks); i++) {
        if (layout->tsv.used_fields & masks[i])
            buffer_printf(text, "; %s from ", i ? "text" : "id");
        fields_describe(&reading->fields, layout->tsv.used_fields & masks[i], text);
    }
}
