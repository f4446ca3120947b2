/* One term's postings in any --order, with their documents' names. */
#ifndef UPEND_OUTPUT_ORDERED_H
#define UPEND_OUTPUT_ORDERED_H
#include "base/sorter.h"
#include "output/names.h"
#include "upend/text.h"

struct ordering {
    const struct upend_index *index;
    const struct name_list *names; /* Loaded with ranks for UPEND_ORDER_NAME. */
    enum upend_order order;
    struct allowance allowance;
};

/* Starts zeroed, and serves term after term. */
struct ordered_postings {
    struct posting_reader reader; /* Its block is the output. */
    const struct name_list *names;
    struct name_fetcher fetcher;
    enum { POSTINGS_STREAMED, POSTINGS_HELD, POSTINGS_SORTED, POSTINGS_SORTED_BY_TEXT } way;
    struct buffer held; /* struct keyed: a sort key, and a count above a document. */
    struct sorter sorter;
    size_t passed;
};

/* Any order but UPEND_ORDER_DOC is done with the merge on return. */
UPEND_MUST_CHECK enum upend_status ordered_begin(struct ordered_postings *ordered,
                                                 const struct ordering *ordering,
                                                 const struct term_merge *merge, struct upend_error *err);

/* Fills reader.block, which is empty at the end. */
UPEND_MUST_CHECK enum upend_status ordered_next(struct ordered_postings *ordered, struct upend_error *err);

UPEND_MUST_CHECK enum upend_status ordered_fetch_name(struct ordered_postings *ordered, size_t at,
                                                      struct span *name, struct upend_error *err);

/* The name of a posting in the block, as it is written. Padded, and valid until the next call. */
UPEND_MUST_CHECK static inline enum upend_status ordered_name(struct ordered_postings *ordered, size_t at,
                                                              struct span *name, struct upend_error *err)
{
    if (!ordered->names->written)
        return ordered_fetch_name(ordered, at, name, err);
    *name = small_span_bytes(&ordered->names->written[ordered->reader.block.documents[at]]);
    return UPEND_OK;
}

/* What it keeps for the next term. */
static inline size_t ordered_held_bytes(const struct ordered_postings *ordered)
{
    return ordered->held.capacity + ordered->sorter.records.capacity +
           (ordered->sorter.runs.size ? ordered->sorter.allowance.bytes : 0);
}

/* Leaves it usable. */
void ordered_free(struct ordered_postings *ordered);

#endif
