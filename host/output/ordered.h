/* One term's postings in any --order. */
#ifndef UPEND_OUTPUT_ORDERED_H
#define UPEND_OUTPUT_ORDERED_H
#include "index/index.h"
#include "upend/text.h"

/* Starts zeroed, and serves term after term. Document order streams; the others hold the list. */
struct ordered_postings {
    struct posting_reader reader; /* Its block is the output. */
    bool is_streaming;
    struct buffer postings, order; /* struct keyed: (document, count), and (sort key, position). */
    size_t passed;
};

/* `ranks` is needed for UPEND_ORDER_NAME. Any order but UPEND_ORDER_DOC is done with the merge on return. */
UPEND_MUST_CHECK enum upend_status ordered_begin(struct ordered_postings *ordered,
                                                 const struct upend_index *index,
                                                 const struct term_merge *merge, enum upend_order order,
                                                 const uint32_t *ranks, struct upend_error *err);

/* Fills reader.block, which is empty at the end. */
UPEND_MUST_CHECK enum upend_status ordered_next(struct ordered_postings *ordered, struct upend_error *err);

void ordered_free(struct ordered_postings *ordered);

#endif
