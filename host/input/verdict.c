#include "input/verdict.h"

static void describe_table(const struct table_layout *table, struct buffer *text)
{
    if (table->is_csv && table->delimiter == '\t')
        buffer_printf(text, ", separated by tabs");
    else if (table->is_csv && table->delimiter > ' ')
        buffer_printf(text, ", separated by '%c'", table->delimiter);
    if (!table->header_columns)
        buffer_printf(text, ", no header");
    if (!table->text_count)
        buffer_printf(text, "; id from column %zu; text from the others", table->id_column);
}

/* A few words such as "csv, UTF-8; id from docid; text from title, body". */
static void describe_layout(const struct reading *reading, const struct layout *layout, struct buffer *text)
{
    const struct fields *fields = &reading->fields;
    buffer_printf(text, "%s, %s%s", format_name(layout->format), layout->encoding.name,
                  layout->is_raw ? " or as declared" : "");
    if (layout->format == FORMAT_TSV || layout->format == FORMAT_CSV)
        describe_table(&layout->table, text);
    else if (layout->format == FORMAT_JSONL && !layout->first_fields)
        buffer_printf(text, "; the first record shows no text field");
    else if (layout->format == FORMAT_TREC)
        buffer_printf(text, "; id from DOCNO or id");
    else if (layout->format == FORMAT_WARC)
        buffer_printf(text, "; id from %s",
                      fields->id_is_chosen ? reading->input->id_field : "WARC-TREC-ID or WARC-Record-ID");
    const uint64_t masks[] = {fields->ids, fields->texts};
    for (size_t i = 0; i < COUNT_OF(masks) && layout->first_fields & fields->texts; i++) {
        if (layout->first_fields & masks[i])
            buffer_printf(text, "; %s from ", i ? "text" : "id");
        fields_describe(fields, layout->first_fields & masks[i], text);
    }
}

enum upend_verdict verdict_describe(const struct reading *reading, const struct layout *layout,
                                    const struct split_notes *notes, struct buffer *text)
{
    if (layout->format != FORMAT_AUTO) {
        describe_layout(reading, layout, text);
        return UPEND_WOULD_READ;
    }
    if (notes->rejects.size) {
        buffer_append_span(text, span_of((const char *)buffer_span(&notes->causes).data));
        return UPEND_WOULD_REJECT;
    }
    enum skip_reason reason = SKIP_NONE;
    while (reason < SKIP_REASON_COUNT && !notes->tally.skipped[reason])
        reason++;
    if (reason < SKIP_REASON_COUNT)
        skip_describe(reason, 1, text);
    else
        buffer_append_span(text, SPAN_LITERAL("an empty pipe"));
    return UPEND_WOULD_SKIP;
}
