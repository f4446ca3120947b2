/* The rows of TSV and CSV as records. */
#ifndef UPEND_INPUT_TABLE_H
#define UPEND_INPUT_TABLE_H
#include "input/fields.h"
#include "input/unescape.h"

/* Columns count from 1. */
struct table_layout {
    bool is_csv;
    bool has_quotes; /* CSV, or a TSV that quotes even its header, as R writes it. */
    uint8_t delimiter;
    undouble_fn *undouble;
    uint64_t used_fields;
    size_t id_column;                /* 0 if there is none. */
    size_t text_columns[MAX_FIELDS]; /* Of the used text fields. Without any, all but the id is text. */
    size_t text_count;
    size_t header_columns; /* 0 without a header. */
};

/* Whether the row has only empty cells. */
bool table_row_is_empty(const struct table_layout *table, struct span row);

/* Without the white space and quotes around it. */
struct span table_header_name(struct span cell);

/* `row` is valid, padded UTF-8, and may be overwritten. A bad one gives UPEND_ERR_INPUT with the cause. */
UPEND_MUST_CHECK enum upend_status table_parse(const struct table_layout *table, struct span row,
                                               struct parsed *parsed, struct upend_error *err);

/* Whether a parsed row names its own id and text columns, as where tables were joined with cat. */
bool table_repeats_header(const struct fields *fields, const struct table_layout *table,
                          const struct parsed *parsed);

#endif
