/* One key's values from the merged runs, in any --order, with or without repeats. */
#ifndef UPEND_GROUP_VALUES_H
#define UPEND_GROUP_VALUES_H
#include "base/span_set.h"
#include "index/term_merge.h"
#include "upend/text.h"

enum { VALUE_BLOCK = 256 };

/* One per thread. Starts zeroed, and serves key after key.
 *
 * Input order and its reverse stream. The other orders hold an entry for each value, and leaving
 * out repeats holds one for each distinct value. */
struct values {
    struct span block[VALUE_BLOCK]; /* Padded. */
    size_t count;                   /* 0 at the end. */

    const struct term_merge *merge;
    size_t next_list;
    struct cursor cursor;
    const uint8_t *resident; /* What lies before it in the list has left the process's memory. */

    enum upend_order order;
    bool is_distinct;
    struct span_set seen;
    struct buffer entries; /* Blocks as bytes for UPEND_ORDER_REVERSE; otherwise values in order. */
    struct buffer sorting;
    size_t passed;
};

/* The merge's values are lists of what buffer_append_sized writes. */
UPEND_MUST_CHECK enum upend_status values_begin(struct values *values, const struct term_merge *merge,
                                                enum upend_order order, bool is_distinct,
                                                struct upend_error *err);

/* Fills the block. */
UPEND_MUST_CHECK enum upend_status values_next(struct values *values, struct upend_error *err);

void values_free(struct values *values);

#endif
