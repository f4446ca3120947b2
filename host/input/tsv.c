#include "input/tsv.h"

static struct span header_name(struct span cell)
{
    cell = span_trim(cell);
    if (cell.size >= 2 && cell.data[0] == '"' && cell.data[cell.size - 1] == '"')
        cell = span_trim((struct span){cell.data + 1, cell.size - 2});
    return cell;
}

/* Reads the row as a header. Returns the fields that it names. */
static uint64_t read_header(const struct fields *fields, struct span row, struct tsv_layout *layout)
{
    uint64_t named = 0;
    layout->header_columns = 0;
    while (row.data) {
        const struct span name = header_name(span_split(&row, '\t'));
        layout->header_columns++;
        for (uint64_t mask = name.size ? fields_named(fields, name) & ~named : 0; mask; mask &= mask - 1) {
            const unsigned field = fields_first(mask);
            if (!fields->column_numbers[field]) {
                layout->field_columns[field] = layout->header_columns;
                named |= (uint64_t)1 << field;
            }
        }
    }
    return named;
}

static bool is_header(const struct fields *fields, struct span row, bool is_first_row)
{
    /* The usual names make a header too when the user picks columns by number. */
    struct fields usual;
    struct upend_error unused;
    if (fields_init(&usual, &(struct upend_input){0}, &unused) != UPEND_OK)
        return false;
    struct tsv_layout scratch;
    const uint64_t own = read_header(fields, row, &scratch), common = read_header(&usual, row, &scratch);
    const bool names_text = own & fields->texts || common & usual.texts;
    return names_text && (is_first_row || own & fields->ids || common & usual.ids);
}

static uint64_t find_header(const struct fields *fields, struct span head, uint8_t line_end,
                            struct tsv_layout *layout, struct span *shown)
{
    size_t rows = 0, lines = 0;
    for (struct span rest = head; rest.data && rows < HEADER_MAX_ROWS;) {
        const struct span row = span_split(&rest, line_end);
        lines++;
        if (!span_trim(row).size)
            continue;
        const bool found = is_header(fields, row, rows == 0);
        if (found || !rows)
            *shown = span_trim(row);
        if (found) {
            layout->header_bytes = head.size - rest.size;
            layout->header_lines = lines;
            layout->rows_above_header = rows;
            return read_header(fields, row, layout);
        }
        rows++;
    }
    return 0;
}

enum upend_status tsv_find_layout(const struct fields *fields, struct span head, uint8_t line_end,
                                  struct tsv_layout *layout, struct upend_error *err)
{
    *layout = (struct tsv_layout){0};
    struct span shown = {0};
    uint64_t present = find_header(fields, head, line_end, layout, &shown);
    for (unsigned field = 0; field < fields->count; field++) {
        if (fields->column_numbers[field]) {
            layout->field_columns[field] = fields->column_numbers[field];
            present |= (uint64_t)1 << field;
        }
    }
    const uint64_t missing = ~present & ((fields->texts_are_chosen ? fields->texts : 0) |
                                         (fields->id_is_chosen ? fields->ids : 0));
    if (missing && shown.data)
        return FAIL(
            err, UPEND_ERR_INPUT,
            "no header names the column '%.*s' and a text column; the first row is '%.*s'. --id-field "
            "and --text-field take column numbers too",
            SPAN_FORMAT(fields->names[fields_first(missing)]), SPAN_FORMAT(shown));

    layout->used_fields = fields_choose(fields, present);
    if (layout->used_fields & fields->ids)
        layout->id_column = layout->field_columns[fields_first(layout->used_fields & fields->ids)];
    else if (!layout->header_columns)
        layout->id_column = 1;
    for (uint64_t mask = layout->used_fields & fields->texts; mask && !fields->id_is_chosen; mask &= mask - 1)
        if (layout->field_columns[fields_first(mask)] == layout->id_column)
            layout->id_column = 0; /* The user says that the first column is text. */
    return UPEND_OK;
}

/* Absent if the row is too short. */
static struct span cell_at(struct span row, size_t column)
{
    struct span cell = {0};
    for (; column && row.data; column--)
        cell = span_split(&row, '\t');
    return column ? (struct span){0} : cell;
}

static enum upend_status check_width(const struct tsv_layout *layout, struct span row,
                                     struct upend_error *err)
{
    for (size_t column = 0; column < layout->header_columns && row.data; column++)
        span_split(&row, '\t');
    if (layout->header_columns && row.data && span_trim(row).size)
        return FAIL(
            err, UPEND_ERR_INPUT,
            "the row has more cells than the header's %zu; TSV has no quoting, so text cannot hold a tab",
            layout->header_columns);
    return UPEND_OK;
}

static enum upend_status fail_short(struct upend_error *err)
{
    return FAIL(err, UPEND_ERR_INPUT,
                "the row ends before its text column; separate cells with tabs, keep each row on one line, "
                "or use --format lines");
}

enum upend_status tsv_parse(const struct fields *fields, const struct tsv_layout *layout, struct span row,
                            struct parsed *parsed, struct upend_error *err)
{
    TRY(check_width(layout, row, err));
    const struct span id = cell_at(row, layout->id_column);
    parsed->id = id.data ? span_trim(id) : span_head(row, 0);
    parsed->used_fields = layout->used_fields;
    parsed->text_count = 0;
    for (uint64_t mask = layout->used_fields & fields->texts; mask; mask &= mask - 1) {
        const struct span cell = cell_at(row, layout->field_columns[fields_first(mask)]);
        if (!cell.data)
            return fail_short(err);
        parsed->texts[parsed->text_count++] = cell;
    }
    if (!(layout->used_fields & fields->texts) && id.data &&
        id.size < row.size) { /* All but the id is text. */
        const size_t before = (size_t)(id.data - row.data);
        parsed->texts[parsed->text_count++] = span_head(row, before);
        parsed->texts[parsed->text_count++] = span_after(row, before + id.size);
    }
    return parsed->text_count ? UPEND_OK : fail_short(err);
}

static bool names_field(const struct fields *fields, struct span cell, uint64_t mask)
{
    return span_equal_folded(header_name(cell), (const char *)fields->names[fields_first(mask)].data) &&
           !fields->column_numbers[fields_first(mask)];
}

bool tsv_repeats_header(const struct fields *fields, const struct tsv_layout *layout,
                        const struct parsed *parsed)
{
    const uint64_t id = layout->used_fields & fields->ids;
    uint64_t texts = layout->used_fields & fields->texts;
    bool repeats = id && texts && names_field(fields, parsed->id, id);
    for (const struct span *text = parsed->texts; repeats && texts; texts &= texts - 1)
        repeats = names_field(fields, *text++, texts);
    return repeats;
}
