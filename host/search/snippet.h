/* The passage of a document's stored text that shows the most of a query. The text streams through a
 * window, so its size does not matter. */
#ifndef UPEND_SEARCH_SNIPPET_H
#define UPEND_SEARCH_SNIPPET_H
#include "index/stored.h"
#include "search/marker.h"
#include "upend/search.h"

/* One per thread. Set up the marker and zero the rest. */
struct snippet_maker {
    struct marker marker;
    struct stored_reader stored;
    struct buffer raw;     /* Text that is not yet in the window. */
    size_t step_bytes;     /* What has come to it since the last search. */
    struct buffer window;  /* Cleaned text. */
    size_t passed_bytes;   /* Of the window: judged before, and kept as context. */
    bool is_at_start;      /* The window begins where the document does. */
    struct buffer tallies; /* size_t: each target's marks in a passage. */
    double best_score;
    uint64_t searched_bytes; /* Since the first mark. */

    struct buffer text;       /* The result. */
    struct buffer highlights; /* struct upend_highlight */
};

/* The marker is aimed, and the segment has text. */
UPEND_MUST_CHECK enum upend_status snippet_make(struct snippet_maker *maker, const struct segment *segment,
                                                uint32_t document, struct upend_error *err);

void snippet_maker_free(struct snippet_maker *maker);

#endif
