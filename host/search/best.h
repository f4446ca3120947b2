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
    size_t count;
    int32_t cut;                     /* A new hit must be above it. */
    struct buffer scores, documents; /* A score is the bits of a float, which compare as it does. */
    struct buffer order, hits;
};

/* `k` is not 0. */
void best_begin(struct best *best, const struct loops *loops, uint64_t k);

/* A score at or below this is of no use. Negative until there are k hits. */
float best_cut(const struct best *best);

UPEND_MUST_CHECK enum upend_status best_add(struct best *best, const struct matches *matches,
                                            uint32_t first_document, struct upend_error *err);

UPEND_MUST_CHECK enum upend_status best_finish(struct best *best, struct hits *hits, struct upend_error *err);

void best_free(struct best *best);

#endif
