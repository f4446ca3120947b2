/* Finds a query's matches in one window of a segment's documents, a clause at a time.
 *
 * The floor is a score that is of no use. Each clause's bound in the window says how much of it the others
 * must make up, so that lists are skipped, or only probed, and candidates dropped early (block-max MaxScore).
 */
#ifndef UPEND_SEARCH_EVALUATE_H
#define UPEND_SEARCH_EVALUATE_H
#include "search/plan.h"

enum { WINDOW_MAX_DOCUMENTS = 1 << 15 };

/* Below every score. */
#define NO_FLOOR (-1.0)

/* Starts zeroed, but for the context's loops and unpacker. */
struct evaluator {
    struct list_context context;
    struct window window;
    uint64_t taken_postings; /* Those that were listed in this window, rather than probed for. */
    struct workspace *workspaces[QUERY_MAX_DEPTH + 1];
};

UPEND_MUST_CHECK enum upend_status evaluator_prepare(struct evaluator *evaluator, const struct plan *plan);

/* Returns the matches that score above the floor, which is NO_FLOOR or a multiple of the quantum. They last
 * until the next call. Windows rise. Look at context.status afterwards. */
struct matches evaluate(struct evaluator *evaluator, struct clause *root, struct window window, double floor);

void evaluator_free(struct evaluator *evaluator);

#endif
