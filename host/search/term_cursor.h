/* Moves forward through one term's list. It decodes, and checks the checksums of, only what it is asked for.
 */
#ifndef UPEND_SEARCH_TERM_CURSOR_H
#define UPEND_SEARCH_TERM_CURSOR_H
#include "index/positions.h"
#include "search/loops.h"

/* What the cursors of a query share. Damage sets `status` for good and ends the list, so that the inner loops
 * pass no statuses. Look at it before using a result. */
struct list_context {
    const struct loops *loops;
    const struct unpacker *unpacker;
    const struct segment *segment;
    struct bm25 bm25;
    enum upend_status status;
    struct upend_error *err;
};

/* Whether these bytes of the segment hold their checksums. */
static inline bool context_check(struct list_context *context, struct span bytes)
{
    if (context->status == UPEND_OK)
        context->status = segment_check_bytes(context->segment, bytes, context->err);
    return context->status == UPEND_OK;
}

/* `what` is "postings" or "positions". Returns false. */
bool context_fail(struct list_context *context, const char *what);

/* One term's postings in one segment. */
struct term_list {
    struct span bytes; /* Unchecked. Empty if the segment lacks the term. */
    bool is_merged;    /* It was made in memory. */
    bool has_positions;
};

/* The documents from `first` on and before `end`. */
struct window {
    uint32_t first, end;
};

/* The bound of what has no document in a window. */
#define NO_MATCH (-INFINITY)

struct term_cursor {
    struct list_context *context;
    struct postings_decoder decoder;
    bool is_merged, has_documents, has_counts;
    size_t number;              /* Of the block at hand. decoder.block_count at the end. */
    struct posting_block block; /* Filled up with NO_DOCUMENT. */
};

/* Reads the list's head. decoder.count is then its number of postings. */
void term_cursor_open(struct term_cursor *cursor, struct list_context *context, struct term_list list);

/* Moves to the first block that ends at or after the document. False at the end. */
bool term_cursor_seek(struct term_cursor *cursor, uint32_t document);

/* These decode a part of the block at hand, unless they have already. False on damage. */
bool term_cursor_documents(struct term_cursor *cursor);
bool term_cursor_counts(struct term_cursor *cursor);

/* Opens the positions of the block at hand. False on damage. */
bool term_cursor_positions(struct term_cursor *cursor, struct positions_decoder *positions);

/* Moves to the window, and returns the most that a posting in it can score. In the three calls here, a
 * weight of 0 means that scores do not matter, and then no counts are read. */
double term_cursor_bound(struct term_cursor *cursor, struct window window, double weight);

/* Lists the window's documents and counts, but for blocks that cannot score above the floor. Returns their
 * number. */
size_t term_cursor_take(struct term_cursor *cursor, struct window window, double weight, double floor,
                        uint32_t *documents, uint64_t *counts);

/* Lists the indexes of the candidates that have the term, and their counts. May leave out those that it
 * cannot lift above the floor. Returns their number. */
size_t term_cursor_find(struct term_cursor *cursor, const struct matches *candidates, double weight,
                        double floor, uint32_t *indexes, uint64_t *counts);

#endif
