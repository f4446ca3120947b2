/* BM25 for one query in one segment: the scores of postings, and bounds on those of blocks.
 *
 * Every score and bound is a multiple of one tiny power of two, the quantum. Sums of them are then exact,
 * so that a document's score does not depend on the order in which pruning happens to add its terms. */
#ifndef UPEND_SEARCH_BM25_H
#define UPEND_SEARCH_BM25_H
#include "base/numbers.h"
#include "index/bounds.h"
#include "index/segment.h"
#include <math.h>

struct bm25 {
    double fixed, per_token; /* k1 * (1 - b), and k1 * b / mean length. */
    double rounder, quantum; /* The second is the last place of the first. */

    const uint8_t *lengths; /* The segment's, unchecked. */
    uint64_t length_bytes, length_mask;
    double at_zero, at_typical, slope; /* The share of each of a block's bounds. */
};

/* Doubles hold integers of this many bits, which is more than any count or length has. */
#define EXACT_MASK (((uint64_t)1 << 52) - 1)

static inline double bm25_idf(uint64_t documents, uint64_t with_term)
{
    return log1p(((double)(documents - with_term) + 0.5) / ((double)with_term + 0.5));
}

/* `totals` are the index's. No document can score more than `ceiling`. */
static inline struct bm25 bm25_begin(const struct totals *totals, double k1, double b, uint64_t ceiling)
{
    const double rounder = (double)((uint64_t)2 << bit_width(ceiling));
    return (struct bm25){
        .fixed = k1 * (1 - b),
        .per_token = totals->tokens ? k1 * b / ((double)totals->tokens / (double)totals->documents) : 0,
        .rounder = rounder,
        .quantum = rounder * 0x1p-52};
}

static inline void bm25_enter(struct bm25 *bm25, const struct segment *segment)
{
    bm25->lengths = segment->mapping.data + segment->footer.sections[SECTION_LENGTHS].offset;
    bm25->length_bytes = segment_length_bytes(segment);
    bm25->length_mask = UINT64_MAX >> (64 - 8 * bm25->length_bytes) & EXACT_MASK;

    /* Writes (fixed + per_token * length) / count as a mix of the two nearest costs that bounds.h keeps. */
    const double typical = bounds_typical_offset(&segment->footer.totals);
    const bool is_below = bm25->fixed < bm25->per_token * typical;
    bm25->at_typical = is_below ? bm25->fixed / typical : bm25->per_token;
    bm25->at_zero = is_below ? bm25->per_token - bm25->at_typical : 0;
    bm25->slope = is_below ? 0 : bm25->fixed - bm25->per_token * typical;
}

/* One quantum is added, so that no match scores 0. */
static inline double bm25_round(const struct bm25 *bm25, double score)
{
    return (score + bm25->rounder) - (bm25->rounder - bm25->quantum);
}

static inline double bm25_score(const struct bm25 *bm25, double weight, double count, double length)
{
    return bm25_round(bm25, weight * (count / (count + (bm25->fixed + bm25->per_token * length))));
}

static inline double bm25_bound(const struct bm25 *bm25, double weight, struct bounds bounds)
{
    const double slack = 1.000002; /* For the floats in which bounds are computed. */
    const double cost = bm25->at_zero * short_float_value(bounds.at_zero) +
                        bm25->at_typical * short_float_value(bounds.at_typical) +
                        bm25->slope * short_float_value(bounds.slope);
    return bm25_round(bm25, weight * slack / (1 + cost));
}

#endif
