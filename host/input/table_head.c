#include "input/table_head.h"

#include "input/byte_masks.h"
#include "input/csv.h"
#include "input/syntax.h"

struct search {
    const struct fields *fields;
    struct fields usual; /* These names make a header too when the user picks columns by number. */
    struct span start;
    uint8_t line_end;
};

/* A row, read as a header. */
struct candidate {
    struct span row;
    size_t rows_before, cells, filled_cells;
    uint64_t named; /* The fields that it names, and where. */
    size_t columns[MAX_FIELDS];
    bool names_id, names_text;
    bool names_numbered; /* Each text column that the user gave by number has a usual name. */
    bool may_be_title;   /* One cell, or a row such as "Title,Sales in May". */
};

/* What the first rows show under one separator. */
struct view {
    struct table_layout layout;
    struct candidate header; /* Its row is absent if there is none. */
    struct span shown;       /* The row for a message to show. */
    size_t regularity;       /* The cells of rows that are as wide as the row before. */
};

static struct span next_row(const struct search *search, const struct table_layout *table, struct span *rest)
{
    struct scan scan = {0};
    if (table->is_csv) {
        struct csv_scan csv = {.delimiter = table->delimiter, .line_end = search->line_end};
        (void)csv_find_end(&csv, *rest, ENDING_CLEAN, &scan);
    } else {
        const uint8_t *end = memchr(rest->data, search->line_end, rest->size);
        scan.at = end ? (size_t)(end - rest->data) + 1 : rest->size;
    }
    const struct span row = span_head(*rest, scan.at - scan.given_back);
    *rest = span_after(*rest, row.size);
    return row;
}

static struct span next_name(const struct table_layout *table, struct span *rest)
{
    return table_header_name(table->is_csv ? csv_split(rest, table->delimiter)
                                           : span_split(rest, table->delimiter));
}

static void read_candidate(const struct search *search, const struct table_layout *table,
                           struct candidate *row)
{
    const struct fields *fields = search->fields, *usual = &search->usual;
    uint64_t common = 0;
    uint64_t numbered = 0, numbered_and_named = 0;
    for (uint64_t mask = fields->texts; mask; mask &= mask - 1)
        numbered |= fields->column_numbers[fields_first(mask)] ? mask & -mask : 0;
    for (struct span rest = row->row; rest.data;) {
        const struct span name = next_name(table, &rest);
        row->cells++;
        if (!name.size)
            continue;
        row->filled_cells++;
        common |= fields_named(usual, name);
        for (uint64_t mask = numbered; mask; mask &= mask - 1)
            if (fields->column_numbers[fields_first(mask)] == row->cells &&
                fields_named(usual, name) & usual->texts)
                numbered_and_named |= mask & -mask;
        for (uint64_t mask = fields_named(fields, name) & ~row->named; mask; mask &= mask - 1) {
            if (!fields->column_numbers[fields_first(mask)]) {
                row->columns[fields_first(mask)] = row->cells;
                row->named |= mask & -mask;
            }
        }
    }
    row->names_id = row->named & fields->ids || common & usual->ids;
    row->names_text = row->named & fields->texts || common & usual->texts;
    row->names_numbered = numbered == numbered_and_named;
    row->may_be_title = row->filled_cells == 1 || common == fields_named(usual, SPAN_LITERAL("title"));
}

/* Such as `1⇥body`: an id and its text. */
static bool begins_with_number(struct span row)
{
    size_t digits = 0;
    while (digits < row.size && row.data[digits] >= '0' && row.data[digits] <= '9')
        digits++;
    return digits && digits < row.size && row.data[digits] == '\t';
}

/* A cell of data may be a word such as "content", so a row that names no id needs more to speak for it.
 * `full_rows` of those above it are at least as full. */
static bool is_header(const struct fields *fields, const struct candidate *row, bool is_csv, size_t full_rows)
{
    if (!row->names_text || row->names_id)
        return row->names_text;
    if (!is_csv && row->rows_before)
        return false;
    if (fields->texts_are_chosen && row->named & fields->texts)
        return true;
    return row->names_numbered && (is_csv ? row->cells == 1 || full_rows < 2 : !begins_with_number(row->row));
}

/* The first header counts, unless it may be a title and a later one leaves no doubt. */
static bool is_better_header(const struct candidate *row, const struct candidate *best)
{
    if (!row->row.data || !best->row.data)
        return row->row.data;
    if (row->row.data == best->row.data)
        return row->cells > best->cells;
    const struct candidate *first = row->row.data < best->row.data ? row : best;
    const struct candidate *later = first == row ? best : row;
    return row == (first->may_be_title && !first->names_id && later->names_id ? later : first);
}

static void look(const struct search *search, bool is_csv, uint8_t delimiter, struct view *view)
{
    *view = (struct view){.layout = {.is_csv = is_csv, .has_quotes = is_csv, .delimiter = delimiter}};
    struct span rest = search->start, before = {0};
    size_t filled_cells[HEADER_MAX_ROWS];
    for (size_t rows = 0, cells_before = 0; rest.size && rows < HEADER_MAX_ROWS;) {
        const struct span text = next_row(search, &view->layout, &rest);
        if (table_row_is_empty(&view->layout, text))
            continue;
        struct candidate row = {.row = text, .rows_before = rows};
        read_candidate(search, &view->layout, &row);
        size_t full_rows = 0;
        for (size_t i = 0; i < rows; i++)
            full_rows += filled_cells[i] >= row.cells;
        filled_cells[rows] = row.filled_cells;
        if (is_header(search->fields, &row, is_csv, full_rows) && is_better_header(&row, &view->header))
            view->header = row;
        if (view->header.row.data && !view->header.may_be_title)
            break;
        const bool is_regular = row.cells > 1 && row.cells == cells_before;
        if (!rows++ || (is_regular && !view->regularity))
            view->shown = is_regular ? before : row.row;
        view->regularity += is_regular ? row.cells : 0;
        before = row.row;
        cells_before = row.cells;
    }
    if (view->header.row.data) {
        const struct span header = view->shown = view->header.row;
        view->layout.has_quotes |= count_bytes(header, '"') == 2 * view->header.cells;
    }
}

/* Excel's line that names the separator. Returns 0 if the file does not begin with one. */
static uint8_t take_separator_line(struct search *search)
{
    struct span rest = search->start, line = span_split(&rest, search->line_end);
    line = span_after(line, line.size && line.data[0] == '"');
    if (!rest.data || line.size < 5 || !span_starts_folded(line, "sep="))
        return 0;
    const struct table_layout table = {.has_quotes = true, .delimiter = line.data[4]};
    if (table.delimiter >= 0x80 || strchr("\" \r\n", table.delimiter) ||
        !table_row_is_empty(&table, span_after(line, 4)))
        return 0;
    search->start = rest;
    return table.delimiter;
}

static void look_at_csv(struct search *search, struct view *best)
{
    const uint8_t stated = take_separator_line(search);
    look(search, true, stated ? stated : ',', best);
    for (const char *other = stated ? "" : ";\t"; *other; other++) {
        struct view view;
        look(search, true, (uint8_t)*other, &view);
        if (view.header.row.data || best->header.row.data ? is_better_header(&view.header, &best->header)
                                                          : view.regularity > best->regularity)
            *best = view;
    }
    if (best->header.cells == 1) /* Nothing separates one column, so its text may hold commas. */
        best->layout.delimiter = search->line_end;
}

/* `missing` holds the fields that the user named in vain. */
static enum upend_status fail_columns(const struct fields *fields, const struct view *view, uint64_t missing,
                                      struct upend_error *err)
{
    struct buffer names = {0};
    for (struct span rest = view->shown; rest.data && names.size < 400;) {
        const struct span name = next_name(&view->layout, &rest);
        buffer_printf(&names, "%s%.*s", names.size ? ", " : "", SPAN_FORMAT(name));
    }
    if (missing)
        error_format(err,
                     "no header names the column '%.*s' and a text column; the columns are %.*s. --id-field "
                     "and --text-field take column numbers too",
                     SPAN_FORMAT(fields->names[fields_first(missing)]), SPAN_FORMAT(buffer_span(&names)));
    else
        error_format(err, "no text field among %.*s; name one, or give its column number, with --text-field",
                     SPAN_FORMAT(buffer_span(&names)));
    buffer_free(&names);
    return UPEND_ERR_INPUT;
}

static enum upend_status choose_columns(const struct fields *fields, struct view *view,
                                        struct upend_error *err)
{
    struct candidate *header = &view->header;
    for (unsigned field = 0; field < fields->count; field++) {
        if (fields->column_numbers[field]) {
            header->columns[field] = fields->column_numbers[field];
            header->named |= (uint64_t)1 << field;
        }
    }
    struct table_layout *table = &view->layout;
    const uint64_t missing = fields_chosen_by_user(fields) & ~header->named;
    if (view->shown.data && (missing || (table->is_csv && !(header->named & fields->texts))))
        return fail_columns(fields, view, missing, err);

    table->undouble = undouble_select();
    table->header_columns = header->cells;
    table->used_fields = fields_choose(fields, header->named);
    if (table->used_fields & fields->ids)
        table->id_column = header->columns[fields_first(table->used_fields & fields->ids)];
    else if (!view->shown.data || (!table->header_columns && !table->is_csv))
        table->id_column = 1;
    for (uint64_t mask = table->used_fields & fields->texts; mask; mask &= mask - 1) {
        const size_t column = table->text_columns[table->text_count++] = header->columns[fields_first(mask)];
        if (column == table->id_column && !fields->id_is_chosen)
            table->id_column = 0; /* The user says that the first column is text. */
    }
    return UPEND_OK;
}

enum upend_status table_read_head(const struct fields *fields, struct span start, bool is_csv,
                                  uint8_t line_end, struct table_head *head, struct upend_error *err)
{
    struct search search = {.fields = fields, .start = start, .line_end = line_end};
    TRY(fields_init(&search.usual, &(struct upend_input){0}, err));
    struct view view;
    if (is_csv)
        look_at_csv(&search, &view);
    else
        look(&search, false, '\t', &view);
    TRY(choose_columns(fields, &view, err));
    const struct span header = view.header.row.data ? view.header.row : span_head(search.start, 0);
    *head = (struct table_head){view.layout, (size_t)(header.data - start.data) + header.size,
                                view.header.rows_before};
    return UPEND_OK;
}
