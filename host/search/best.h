/* Keeps the k best of the hits that arrive in document order. Rather than order a heap for each hit, it lets
 * them pile up, and now and then cuts the pile back in a few vector passes. */
#ifndef UPEND_SEARCH_BEST_H
#define UPEND_SEARCH_BEST_H
#include "base/buffer.h"
#include "search/loops.h"
#include "search/searcher.h"

/* Starts zeroed, and serves query after query. */
struct best {
    const struct loops *loops;
    uint64_t k;
    float cut;           /* A score at or below it is of no use. Negative until there are k hits. */
    float ceiling;       /* No score is above it. */
    struct matches pile; /* Its scores are rounded to floats. */
    struct buffer scores, documents;
    struct buffer order, hits;
};

/* `k` is not 0. */
void best_begin(struct best *best, const struct loops *loops, uint64_t k, uint64_t ceiling);

UPEND_MUST_CHECK enum upend_status best_add(struct best *best, const struct matches *matches,
                                            uint32_t first_document, struct upend_error *err);

/* Forgets the hits, but takes the cut as a score that k of the next will reach. */
void best_start_over(struct best *best);

UPEND_MUST_CHECK enum upend_status best_finish(struct best *best, struct hits *hits, struct upend_error *err);

void best_free(struct best *best);

#endif
