/* Finds a table's separator, header and columns in its first rows. */
#ifndef UPEND_INPUT_TABLE_HEAD_H
#define UPEND_INPUT_TABLE_HEAD_H
#include "input/table.h"

/* A header is among this many first rows. */
enum { HEADER_MAX_ROWS = 20 };

struct table_head {
    struct table_layout layout;
    size_t bytes; /* Up to the first record. */
    size_t rows_above_header;
};

/* `start` is padded and holds the first rows, whole. Fails with UPEND_ERR_INPUT if the user named a column
 * that no header has, or if CSV with any rows shows no text column. */
UPEND_MUST_CHECK enum upend_status table_read_head(const struct fields *fields, struct span start,
                                                   bool is_csv, uint8_t line_end, struct table_head *head,
                                                   struct upend_error *err);

#endif
