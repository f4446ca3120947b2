/* Rows of tab-separated cells as records. There is no quoting. */
#ifndef UPEND_INPUT_TSV_H
#define UPEND_INPUT_TSV_H
#include "input/fields.h"

/* A header is among this many first rows. */
enum { HEADER_MAX_ROWS = 20 };

/* Columns count from 1. */
struct tsv_layout {
    uint64_t used_fields;
    size_t field_columns[MAX_FIELDS];  /* For each used field. */
    size_t id_column;                  /* 0 if there is none. */
    size_t header_columns;             /* 0 without a header. */
    size_t header_bytes, header_lines; /* Up to the header's end. */
    size_t rows_above_header;
};

/* `head` holds the first rows, whole. Fails with UPEND_ERR_INPUT if the user named a column that
 * no header has. */
UPEND_MUST_CHECK enum upend_status tsv_find_layout(const struct fields *fields, struct span head,
                                                   uint8_t line_end, struct tsv_layout *layout,
                                                   struct upend_error *err);

/* `row` is valid, padded UTF-8. A bad one gives UPEND_ERR_INPUT with the cause. */
UPEND_MUST_CHECK enum upend_status tsv_parse(const struct fields *fields, const struct tsv_layout *layout,
                                             struct span row, struct parsed *parsed, struct upend_error *err);

/* Whether a parsed row names its own id and text columns, as where tables were joined with cat. */
bool tsv_repeats_header(const struct fields *fields, const struct tsv_layout *layout,
                        const struct parsed *parsed);

#endif
