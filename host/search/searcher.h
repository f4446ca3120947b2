/* Answers queries on an open index. Not thread-safe: use one searcher per thread. They share the index. */
#ifndef UPEND_SEARCH_SEARCHER_H
#define UPEND_SEARCH_SEARCHER_H
#include "search/query.h"
#include "upend/index.h"

struct searcher;

#define RANKING_MAX_K1 1e6

struct ranking {
    uint64_t k; /* Any number: memory follows the hits. */
    double k1;  /* From 0 to RANKING_MAX_K1. */
    double b;   /* From 0 to 1. */
};

struct hit {
    uint32_t document; /* The index's number, across segments. */
    float score;
};

/* Best first, and ties in document order. */
struct hits {
    const struct hit *items;
    size_t count;
};

/* Reads nothing of the index, which must outlive the searcher. */
UPEND_MUST_CHECK enum upend_status searcher_create(const struct upend_index *index, struct searcher **out,
                                                   struct upend_error *err);

/* Accepts NULL. */
void searcher_destroy(struct searcher *searcher);

/* The hits last until the searcher's next call. A query that is too deep, or a phrase on an index without
 * positions, is UPEND_ERR_USAGE. The searcher stays usable after any failure. */
UPEND_MUST_CHECK enum upend_status searcher_top(struct searcher *searcher, const struct query *query,
                                                struct ranking ranking, struct hits *hits,
                                                struct upend_error *err);

UPEND_MUST_CHECK enum upend_status searcher_count(struct searcher *searcher, const struct query *query,
                                                  uint64_t *count, struct upend_error *err);

#endif
