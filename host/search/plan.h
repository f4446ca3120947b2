/* A query made ready for one index: its terms looked up and weighed, its clauses put in working order. */
#ifndef UPEND_SEARCH_PLAN_H
#define UPEND_SEARCH_PLAN_H
#include "base/arena.h"
#include "base/span_set.h"
#include "search/phrase.h"
#include "search/prefix.h"
#include "search/searcher.h"

/* Some consecutive clauses, those with the fewest documents first. */
struct clauses {
    struct clause *items;
    size_t count;
};

/* A term or a prefix, which has `lists`, or else a Boolean. A phrase is a Boolean that must have its terms,
 * with `words` to check afterwards. */
struct clause {
    const struct query *query;
    enum query_role role;
    uint64_t cost; /* The most documents that can match. */

    struct term_list *lists; /* One for each segment. */
    double weight;           /* The idf times the repeats, or 0 where scores do not matter. */
    struct term_cursor *cursor;

    struct clauses must, should, must_not;
    struct phrase_word *words;
    struct clause *word_terms;
    size_t word_count;

    /* These hold for one window. */
    double bound;
    bool is_essential;
};

/* Zero it, and set merger.pass_documents. It serves query after query. */
struct plan {
    struct clause root;
    size_t term_count;
    size_t depth;     /* The most Booleans within each other. */
    uint64_t ceiling; /* Above every score. */

    struct buffer clauses, lists, cursors, words;
    struct table_reader terms;
    struct prefix_merger merger;
    struct arena merged_lists;
    struct span_set prefixes;   /* A repeat shares its lists. */
    struct buffer prefix_lists; /* struct term_list *: for each. */
};

/* Borrows the query. */
UPEND_MUST_CHECK enum upend_status plan_make(struct plan *plan, const struct upend_index *index,
                                             const struct query *query, bool is_scored,
                                             struct list_context *context);

/* Puts the clause's cursors at the start of the context's segment, which has this number. */
void clause_enter(struct clause *clause, struct list_context *context, size_t segment);

void plan_release(struct plan *plan);

#endif
