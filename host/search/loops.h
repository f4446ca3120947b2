/* The evaluator's inner loops, compiled for each SIMD level. All levels give the same bits. */
#ifndef UPEND_SEARCH_LOOPS_H
#define UPEND_SEARCH_LOOPS_H
#include "index/postings.h"
#include "search/bm25.h"

/* Every array that a loop takes has this many items to spare, which it may read and overwrite. */
enum { SPARE_ITEMS = 64 };

/* Documents in rising order, each with its score so far. */
struct matches {
    size_t count;
    uint32_t *documents;
    double *scores;
};

struct loops {
    void (*score)(const struct bm25 *bm25, double weight, const uint64_t *counts,
                  const struct matches *matches);

    void (*keep_above)(struct matches *matches, double floor);

    /* Looks in a block, filled up with NO_DOCUMENT, for documents[*next] and those after it, as far as the
     * block's last. They end with NO_DOCUMENT. For each that is there, it writes its index in `documents` and
     * its slot in the block. Returns how many. */
    size_t (*locate)(const struct posting_block *block, const uint32_t *documents, size_t *next,
                     uint32_t *indexes, uint32_t *slots);

    /* How many of a filled-up block's documents are less than this one. */
    size_t (*rank)(const struct posting_block *block, uint32_t document);

    /* Lists first + i for each set bit i, clears the bits and returns their number. Spare words are zero. */
    size_t (*drain)(uint64_t *bits, size_t word_count, uint32_t first, uint32_t *documents);

    /* Lists first + i for each sums[i] above a floor that is not negative, and clears the sums. Spare ones
     * are zero. */
    void (*sweep)(double *sums, size_t count, uint32_t first, double floor, struct matches *out);

    size_t (*count_above)(const struct matches *matches, double floor);
};

const struct loops *loops_of(enum simd_level level);

#endif
