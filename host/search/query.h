/* A query as a tree over terms that are already analyzed. The searcher only borrows it.
 *
 * A document's score is the BM25 sum over the terms and prefixes through which it matches, repeats
 * included. The words of a phrase score as terms do, in the documents that hold the phrase. A prefix scores
 * as one term that stands for all of its terms. */
#ifndef UPEND_SEARCH_QUERY_H
#define UPEND_SEARCH_QUERY_H
#include "base/span.h"

enum query_kind {
    QUERY_TERM,
    QUERY_PREFIX, /* Any term that starts with `text`. */
    QUERY_PHRASE, /* Of terms and prefixes. With two or more, the index must have positions. */
    /* Needs every MUST child and no MUST_NOT child. Without a MUST it needs one SHOULD. With only MUST_NOT
     * children it matches all other documents, at a score of 0. Without children it matches nothing. */
    QUERY_BOOLEAN,
};

enum query_role { ROLE_SHOULD, ROLE_MUST, ROLE_MUST_NOT };

/* The most nodes from the root to a leaf, both included. */
enum { QUERY_MAX_DEPTH = 128 };

struct query {
    enum query_kind kind;
    enum query_role role; /* As the child of a Boolean. */
    struct span text;     /* Of a term or a prefix. It needs no padding. */
    uint32_t offset;      /* As the child of a phrase: its position. Only the differences matter. */
    struct query *children;
    size_t child_count;
};

#endif
