/* The rows and cells of CSV. A quote opens a cell only at its start, spaces aside. If more follows the
 * closing quote, that is text too, as in spreadsheets; but not if the cell has passed a line end, for then
 * the opening quote is a stray one, and the row ends with that quote's line. */
#ifndef UPEND_INPUT_CSV_H
#define UPEND_INPUT_CSV_H
#include "input/scan.h"
#include "input/unescape.h"

/* Set the first two. */
struct csv_scan {
    uint8_t delimiter, line_end;
    bool has_stray_quote; /* Of the row that was found last. */
    bool has_breaks;      /* Line ends before its last. */
    bool is_in_quotes;
    size_t break_end; /* After the first line end in the open cell; else 0. */
};

find_end_fn csv_find_end;

/* Like span_split, but passes over quoted delimiters. `rest` is padded. */
struct span csv_split(struct span *rest, uint8_t delimiter);

/* The same, but undoes the cell's quoting in place. */
struct span csv_split_unquoted(struct span *rest, uint8_t delimiter, undouble_fn *undouble);

#endif
