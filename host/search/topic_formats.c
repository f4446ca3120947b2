#include "search/topic_formats.h"

#include "input/csv.h"
#include "input/json_scan.h"
#include "input/jsonl.h"
#include "input/markup.h"
#include "input/table_head.h"
#include "input/tags.h"

static struct span unread(const struct topic_reading *reading)
{
    return span_after(reading->text, reading->start);
}

static enum upend_status read_objects(struct topic_reading *reading, struct jsonl_parser *parser,
                                      struct upend_error *err)
{
    struct json_scan json = {.line_end = '\n'};
    while (unread(reading).size) {
        struct scan scan = {0};
        (void)json_find_end(&json, unread(reading), ENDING_CLEAN, &scan);
        const struct span value = span_head(unread(reading), scan.at - scan.given_back);
        if (json.kind != JSON_GAP) {
            struct parsed topic;
            TRY(jsonl_parse(parser, &reading->fields, value, &topic, &(bool){true}, err));
            TRY(reading->take(reading, &topic, err));
        }
        reading->start += value.size;
    }
    return json.position.is_in_array ? FAIL(err, UPEND_ERR_INPUT, "the file ends inside an array") : UPEND_OK;
}

enum upend_status topics_read_json(struct topic_reading *reading, struct upend_error *err)
{
    struct jsonl_parser parser = {0};
    const enum upend_status status = read_objects(reading, &parser, err);
    jsonl_parser_free(&parser);
    return status;
}

static bool has_digit(struct span text)
{
    for (size_t i = 0; i < text.size; i++)
        if (is_ascii_digit(text.data[i]))
            return true;
    return false;
}

static bool names_id(const struct fields *fields, struct span cell)
{
    return cell.size && fields_named(fields, cell) & fields->ids;
}

/* A header that names no id is in doubt, as the first topic may be the word "text". */
static enum upend_status read_table_head(struct topic_reading *reading, bool is_csv,
                                         struct table_layout *table, struct upend_error *err)
{
    const struct fields *fields = &reading->fields;
    struct table_head head;
    TRY(table_read_head(fields, reading->text, is_csv, '\n', &head, err));
    *table = head.layout;
    if (!is_csv && table->header_columns && !(table->used_fields & fields->ids)) {
        struct span first_row = span_head(reading->text, head.bytes);
        if (!fields->texts_are_chosen && has_digit(span_split(&first_row, '\t'))) {
            *table = (struct table_layout){.delimiter = '\t'};
            head.bytes = 0;
        }
        table->id_column = 1;
    }
    reading->start = head.bytes;
    return UPEND_OK;
}

static enum upend_status read_row(struct topic_reading *reading, const struct table_layout *table,
                                  struct span row, struct upend_error *err)
{
    if (table_row_is_empty(table, row))
        return UPEND_OK;
    if (!table->is_csv && !memchr(row.data, '\t', row.size))
        return FAIL(err, UPEND_ERR_INPUT, "the line has no tab; a topic is an id, a tab and a query");
    struct parsed topic;
    TRY(table_parse(table, row, &topic, err));
    topic.id = table_header_name(topic.id); /* R quotes it. */
    /* A header whose other names are unknown, or that of a file which was joined on with cat. */
    return names_id(&reading->fields, topic.id) && !has_digit(topic.id) ? UPEND_OK
                                                                        : reading->take(reading, &topic, err);
}

enum upend_status topics_read_table(struct topic_reading *reading, bool is_csv, struct upend_error *err)
{
    struct table_layout table;
    TRY(read_table_head(reading, is_csv, &table, err));
    while (unread(reading).size) {
        struct span rest = unread(reading), row;
        struct csv_scan csv = {.delimiter = table.delimiter, .line_end = '\n'};
        if (is_csv) {
            struct scan scan = {0};
            (void)csv_find_end(&csv, rest, ENDING_CLEAN, &scan);
            row = span_head(rest, scan.at - scan.given_back - 1);
        } else {
            row = span_split(&rest, '\n');
        }
        if (csv.has_stray_quote)
            return FAIL(err, UPEND_ERR_INPUT, "a quote opens a cell and never closes it");
        TRY(read_row(reading, &table, row, err));
        reading->start += row.size + 1;
    }
    return UPEND_OK;
}

/* The elements of a <top> or a <topic>. Each ends at the next tag, since the older files close none. */
struct trec_topic {
    uint64_t present;
    struct span values[MAX_FIELDS];
    struct buffer text;
};

/* Returns what precedes the next tag or comment, and leaves what follows that in *rest. */
static struct span next_tag(struct span *rest, struct tag *tag)
{
    const uint8_t *first = rest->data, *end = first + rest->size;
    *tag = (struct tag){0};
    for (const uint8_t *at = first; (at = memchr(at, '<', (size_t)(end - at))); at++) {
        const struct span from = span_between(at, end); /* It ends in a line break. */
        const bool is_comment = span_starts_with(from, SPAN_LITERAL("<!--"));
        if (!is_comment && !is_ascii_letter(at[1 + (at[1] == '/')]))
            continue;
        const uint8_t *after = is_comment ? memmem(at, from.size, "-->", 3) : tag_read(at, end, tag);
        *rest = span_between(after ? after + (is_comment ? 3 : 0) : end, end);
        tag->name.size = after ? tag->name.size : 0;
        return span_between(first, at);
    }
    *rest = span_between(end, end);
    return span_between(first, end);
}

static bool drop_label(struct span *value, const char *label)
{
    const bool has_label = span_starts_folded(*value, label);
    *value = span_trim(span_after(*value, has_label ? strlen(label) : 0));
    return has_label;
}

static enum upend_status take_trec_topic(struct topic_reading *reading, struct trec_topic *trec,
                                         struct upend_error *err)
{
    static const char *const labels[] = {"Topic:", "Description:", "Narrative:"};
    const struct fields *fields = &reading->fields;
    const uint64_t used = fields_choose(fields, trec->present);
    if (!(used & fields->texts))
        return FAIL(err, UPEND_ERR_INPUT, "the topic has no %s; name an element with --text-field",
                    fields->texts_are_chosen ? "such element" : "<title>, <query> or <desc>");
    struct parsed topic = {.text_count = 1};
    if (used & fields->ids)
        topic.id = span_trim(trec->values[fields_first(used & fields->ids)]);
    /* The judgments call topic "Number: 051" 51. */
    for (const bool is_labelled = topic.id.size && drop_label(&topic.id, "Number:");
         is_labelled && topic.id.size > 1 && topic.id.data[0] == '0' && is_ascii_digit(topic.id.data[1]);)
        topic.id = span_after(topic.id, 1);

    trec->text.size = 0;
    for (uint64_t mask = used & fields->texts; mask; mask &= mask - 1) {
        struct span value = span_trim(trec->values[fields_first(mask)]);
        for (size_t i = 0; i < COUNT_OF(labels); i++)
            drop_label(&value, labels[i]);
        markup_append_text(value, MARKUP_SGML, &trec->text);
        buffer_append_byte(&trec->text, '\n');
    }
    TRY(buffer_check(&trec->text, "the topics", err));
    topic.texts[0] = buffer_span(&trec->text);
    return reading->take(reading, &topic, err);
}

static void note_value(struct trec_topic *trec, uint64_t mask, struct span value)
{
    for (mask &= ~trec->present; mask && value.data; mask &= mask - 1) {
        trec->values[fields_first(mask)] = value;
        trec->present |= mask & -mask;
    }
}

static enum upend_status read_elements(struct topic_reading *reading, struct trec_topic *trec,
                                       struct upend_error *err)
{
    const struct fields *fields = &reading->fields;
    bool is_open = false;
    uint64_t named = 0; /* The fields of the element in hand. */
    for (struct span rest = reading->text; rest.size;) {
        struct tag tag;
        const struct span before = next_tag(&rest, &tag);
        note_value(trec, named, before);
        named = tag.name.size && !tag.is_end ? fields_named(fields, tag.name) : 0;
        if (!span_equal_folded(tag.name, "top") && !span_equal_folded(tag.name, "topic"))
            continue;
        if (is_open)
            TRY(take_trec_topic(reading, trec, err));
        reading->start = (size_t)(tag.name.data - reading->text.data);
        if (!is_open && tag.is_end)
            return FAIL(err, UPEND_ERR_INPUT, "a topic ends that never began");
        is_open = !tag.is_end;
        trec->present = named = 0;
        for (uint64_t mask = fields->ids; mask; mask &= mask - 1)
            note_value(trec, mask & -mask,
                       tag_attribute(&tag, (const char *)fields->names[fields_first(mask)].data));
    }
    return is_open ? FAIL(err, UPEND_ERR_INPUT, "the file ends inside this topic") : UPEND_OK;
}

enum upend_status topics_read_trec(struct topic_reading *reading, struct upend_error *err)
{
    struct trec_topic trec = {0};
    const enum upend_status status = read_elements(reading, &trec, err);
    buffer_free(&trec.text);
    return status;
}
