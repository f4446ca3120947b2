/* Finds a query's words, prefixes and phrases in a text. Those that it excludes do not count. */
#ifndef UPEND_SEARCH_MARKER_H
#define UPEND_SEARCH_MARKER_H
#include "index/index.h"
#include "search/searcher.h"
#include "text/terms.h"

/* A term, a prefix or a phrase. */
struct target {
    const struct query *words;
    size_t word_count;
    double weight; /* Above 0; more for rarer words. */
    size_t next;   /* Another that begins with the same term, or SIZE_MAX. */
};

/* Bytes [start, end) of the text hold a target. */
struct mark {
    size_t start, end;
    size_t target;
};

/* The terms, or the prefixes, in all targets. */
struct wanted {
    struct span_set texts;
    struct buffer heads; /* struct head: for each. */
};

/* One per thread. */
struct marker {
    const struct upend_index *index;
    struct searcher *searcher; /* Borrowed, to count documents. */
    struct term_reader terms;
    struct buffer targets;                  /* struct target */
    struct wanted wanted[QUERY_PREFIX + 1]; /* By kind. */
    struct buffer prefix_sizes;             /* size_t, each once. */
    uint64_t sizes[256]; /* By first byte: bit N if a term of N bytes, or 63 and more, may be wanted. */
    struct buffer sightings, sighted_text;
    struct buffer marks; /* struct mark, by rising start. */
};

void marker_init(struct marker *marker, const struct upend_index *index, const struct analyzer *analyzer,
                 struct searcher *searcher);
void marker_free(struct marker *marker);

/* The query is borrowed until the next call. It ends the life of the searcher's hits. */
UPEND_MUST_CHECK enum upend_status marker_aim(struct marker *marker, const struct query *query,
                                              struct upend_error *err);

/* Fills marker->marks. `text` is valid, padded UTF-8. */
UPEND_MUST_CHECK enum upend_status marker_find(struct marker *marker, struct span text,
                                               struct upend_error *err);

#endif
