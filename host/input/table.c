#include "input/table.h"

#include "input/csv.h"

bool table_row_is_empty(const struct table_layout *table, struct span row)
{
    for (size_t i = 0; i < row.size; i++)
        if (!is_ascii_space(row.data[i]) && row.data[i] != table->delimiter &&
            !(table->has_quotes && row.data[i] == '"'))
            return false;
    return true;
}

struct span table_header_name(struct span cell)
{
    cell = span_trim(cell);
    if (cell.size >= 2 && cell.data[0] == '"' && cell.data[cell.size - 1] == '"')
        cell = span_trim((struct span){cell.data + 1, cell.size - 2});
    return cell;
}

static enum upend_status fail_wide(const struct table_layout *table, struct upend_error *err)
{
    return FAIL(err, UPEND_ERR_INPUT, "the row has more cells than the header's %zu; %s",
                table->header_columns,
                table->is_csv ? "put a cell that holds the separator in quotes, and double the quotes within"
                              : "TSV has no quoting, so text cannot hold a tab; --format csv reads quotes");
}

static enum upend_status fail_short(const struct table_layout *table, struct upend_error *err)
{
    return FAIL(err, UPEND_ERR_INPUT, "the row ends before its text column; %s",
                table->is_csv ? "put a cell that holds a line break in quotes"
                              : "separate cells with tabs, keep each row on one line, or use --format lines");
}

/* Of a TSV without a header. */
static enum upend_status take_all_but_id(const struct table_layout *table, struct span row,
                                         struct parsed *parsed, struct upend_error *err)
{
    struct span rest = row, id = {0};
    size_t column = 0;
    for (; column < table->id_column && rest.data; column++)
        id = span_split(&rest, table->delimiter);
    if (column < table->id_column || id.size == row.size)
        return fail_short(table, err);
    const size_t before = (size_t)(id.data - row.data);
    parsed->id = span_trim(id);
    parsed->text_count = 0;
    if (before)
        parsed->texts[parsed->text_count++] = span_head(row, before - 1);
    if (rest.data)
        parsed->texts[parsed->text_count++] = rest;
    return UPEND_OK;
}

enum upend_status table_parse(const struct table_layout *table, struct span row, struct parsed *parsed,
                              struct upend_error *err)
{
    parsed->used_fields = table->used_fields;
    if (!table->text_count)
        return take_all_but_id(table, row, parsed, err);
    parsed->id = span_head(row, 0);
    parsed->text_count = 0;
    const size_t last = table->header_columns ? table->header_columns : SIZE_MAX;
    for (size_t column = 1; column <= last && row.data; column++) {
        const struct span cell = table->has_quotes
                                     ? csv_split_unquoted(&row, table->delimiter, table->undouble)
                                     : span_split(&row, table->delimiter);
        if (column == table->id_column)
            parsed->id = span_trim(cell);
        for (size_t i = 0; i < table->text_count; i++) {
            if (column == table->text_columns[i]) {
                parsed->texts[i] = cell;
                parsed->text_count++;
            }
        }
    }
    if (row.data && !table_row_is_empty(table, row))
        return fail_wide(table, err);
    return parsed->text_count == table->text_count ? UPEND_OK : fail_short(table, err);
}

static bool names_field(const struct fields *fields, struct span cell, uint64_t mask)
{
    return span_equal_folded(table_header_name(cell), (const char *)fields->names[fields_first(mask)].data) &&
           !fields->column_numbers[fields_first(mask)];
}

bool table_repeats_header(const struct fields *fields, const struct table_layout *table,
                          const struct parsed *parsed)
{
    const uint64_t id = table->used_fields & fields->ids;
    uint64_t texts = table->used_fields & fields->texts;
    bool repeats = id && texts && names_field(fields, parsed->id, id);
    for (const struct span *text = parsed->texts; repeats && texts; texts &= texts - 1)
        repeats = names_field(fields, *text++, texts);
    return repeats;
}
