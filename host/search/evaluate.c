/* Throughout, a document that ends up above the floor has its exact score. Any other may be missed, or lack a
 * part of its score. */
#include "search/evaluate.h"

#include "base/pages.h"

enum { ITEMS = WINDOW_MAX_DOCUMENTS + SPARE_ITEMS, SWEEP_MAX_DOCUMENTS = 1 << 14 };

/* What one level of Booleans works in. Only the pages that it needs are touched. */
struct workspace {
    uint64_t bits[WINDOW_MAX_DOCUMENTS / 64 + SPARE_ITEMS]; /* These and the sums are zero between uses. */
    double sums[ITEMS];
    uint32_t documents[ITEMS], indexes[ITEMS];
    double scores[ITEMS];
    uint64_t counts[ITEMS];
    bool is_matched[ITEMS];
};

static struct matches matches_in(struct workspace *workspace)
{
    return (struct matches){0, workspace->documents, workspace->scores};
}

static double gain(double bound)
{
    return bound > 0 ? bound : 0;
}

static double find_bound(struct clause *clause, struct window window)
{
    if (clause->lists)
        return clause->bound = term_cursor_bound(clause->cursor, window, clause->weight);
    double sum = 0;
    for (size_t i = 0; i < clause->must.count && sum != NO_MATCH; i++)
        sum += find_bound(&clause->must.items[i], window);
    bool can_match = clause->must.count || (clause->must_not.count && !clause->should.count);
    for (size_t i = 0; i < clause->should.count && sum != NO_MATCH; i++) {
        const double bound = find_bound(&clause->should.items[i], window);
        can_match |= bound != NO_MATCH;
        sum += gain(bound);
    }
    for (size_t i = 0; i < clause->must_not.count && sum != NO_MATCH; i++)
        find_bound(&clause->must_not.items[i], window);
    return clause->bound = can_match ? sum : NO_MATCH;
}

static void keep_above(const struct evaluator *evaluator, struct matches *matches, double floor)
{
    if (floor >= 0)
        evaluator->context.loops->keep_above(matches, floor);
}

static void score_term(struct evaluator *evaluator, const struct clause *term, const uint64_t *counts,
                       struct matches *matches)
{
    struct list_context *context = &evaluator->context;
    const struct bm25 *bm25 = &context->bm25;
    if (!term->weight || !matches->count) {
        memset(matches->scores, 0, matches->count * sizeof *matches->scores);
        return;
    }
    const uint64_t first = matches->documents[0], end = matches->documents[matches->count - 1] + (uint64_t)1;
    context_check(context, (struct span){bm25->lengths + first * bm25->length_bytes,
                                         (end - first) * bm25->length_bytes});
    context->loops->score(bm25, term->weight, counts, matches);
}

static void narrow(struct evaluator *evaluator, struct clause *clause, struct matches *candidates,
                   double floor, size_t level);

/* Returns the candidates that match, with the clause's own scores. The workspace has their indexes. */
static struct matches probe(struct evaluator *evaluator, struct clause *clause,
                            const struct matches *candidates, double floor, size_t level)
{
    struct workspace *own = evaluator->workspaces[level];
    struct matches found = matches_in(own);
    if (clause->bound == NO_MATCH || !candidates->count)
        return found;
    if (clause->lists) {
        found.count =
            term_cursor_find(clause->cursor, candidates, clause->weight, floor, own->indexes, own->counts);
        for (size_t i = 0; i < found.count; i++)
            found.documents[i] = candidates->documents[own->indexes[i]];
        score_term(evaluator, clause, own->counts, &found);
        return found;
    }
    found.count = candidates->count;
    memcpy(found.documents, candidates->documents, found.count * sizeof *found.documents);
    memcpy(found.scores, candidates->scores, found.count * sizeof *found.scores);
    narrow(evaluator, clause, &found, floor, level + 1);
    for (size_t i = 0, at = 0; i < found.count; i++) {
        while (candidates->documents[at] != found.documents[i])
            at++;
        own->indexes[i] = (uint32_t)at;
        found.scores[i] -= candidates->scores[at];
    }
    return found;
}

static void require(struct evaluator *evaluator, struct clause *clause, struct matches *candidates,
                    double floor, size_t level)
{
    if (!clause->lists) {
        narrow(evaluator, clause, candidates, floor, level + 1);
        return;
    }
    const struct matches found = probe(evaluator, clause, candidates, floor, level);
    const uint32_t *indexes = evaluator->workspaces[level]->indexes;
    for (size_t i = 0; i < found.count; i++)
        candidates->scores[i] = candidates->scores[indexes[i]] + found.scores[i];
    memcpy(candidates->documents, found.documents, found.count * sizeof *found.documents);
    candidates->count = found.count;
}

/* Returns how many candidates match. */
static size_t reward(struct evaluator *evaluator, struct clause *clause, struct matches *candidates,
                     double floor, size_t level)
{
    const struct matches found = probe(evaluator, clause, candidates, floor, level);
    const uint32_t *indexes = evaluator->workspaces[level]->indexes;
    for (size_t i = 0; i < found.count; i++)
        candidates->scores[indexes[i]] += found.scores[i];
    return found.count;
}

static void exclude(struct evaluator *evaluator, struct clause *clause, struct matches *candidates,
                    size_t level)
{
    const size_t found = probe(evaluator, clause, candidates, NO_FLOOR, level).count;
    for (size_t i = 0; i < found; i++)
        candidates->scores[evaluator->workspaces[level]->indexes[i]] = NO_MATCH;
    if (found)
        evaluator->context.loops->keep_above(candidates, NO_FLOOR);
}

/* Applies the rest of a Boolean: its MUST children from `first_must` on, the SHOULD children that are not
 * essential, and then what costs most and adds nothing. Together they can add `bound`. */
static void finish(struct evaluator *evaluator, struct clause *clause, size_t first_must, double bound,
                   struct matches *candidates, double floor, size_t level)
{
    for (size_t i = first_must; i < clause->must.count && candidates->count; i++) {
        bound -= clause->must.items[i].bound;
        require(evaluator, &clause->must.items[i], candidates, floor - bound, level);
        keep_above(evaluator, candidates, floor - bound);
    }
    for (size_t i = 0; i < clause->should.count && candidates->count; i++) {
        struct clause *child = &clause->should.items[i];
        if (child->is_essential || child->bound <= 0)
            continue;
        bound -= child->bound;
        reward(evaluator, child, candidates, floor - bound, level);
        keep_above(evaluator, candidates, floor - bound);
    }
    for (size_t i = 0; i < clause->must_not.count; i++)
        exclude(evaluator, &clause->must_not.items[i], candidates, level);
    if (clause->word_count)
        phrase_keep(clause->words, clause->word_count, candidates);
}

/* Keeps the candidates that match one of a Boolean's SHOULD children, and adds all their scores. */
static void require_any(struct evaluator *evaluator, struct clause *clause, struct matches *candidates,
                        double floor, size_t level)
{
    struct workspace *own = evaluator->workspaces[level];
    memset(own->is_matched, 0, candidates->count);
    for (size_t i = 0; i < clause->should.count; i++) {
        struct clause *child = &clause->should.items[i];
        child->is_essential = true;
        const size_t found =
            reward(evaluator, child, candidates, floor - (clause->bound - gain(child->bound)), level);
        for (size_t k = 0; k < found; k++)
            own->is_matched[own->indexes[k]] = true;
    }
    for (size_t i = 0; i < candidates->count; i++)
        candidates->scores[i] = own->is_matched[i] ? candidates->scores[i] : NO_MATCH;
    evaluator->context.loops->keep_above(candidates, fmax(floor, NO_FLOOR));
}

/* Keeps the candidates that match a Boolean, and adds its scores. */
static void narrow(struct evaluator *evaluator, struct clause *clause, struct matches *candidates,
                   double floor, size_t level)
{
    if (clause->bound == NO_MATCH) {
        candidates->count = 0;
    } else if (clause->must.count) {
        finish(evaluator, clause, 0, clause->bound, candidates, floor, level);
    } else {
        if (clause->should.count)
            require_any(evaluator, clause, candidates, floor, level);
        finish(evaluator, clause, 0, 0, candidates, floor, level);
    }
}

static void gather(struct evaluator *evaluator, struct clause *clause, struct matches *out, double floor,
                   size_t level);

/* The commonest children are not essential, as long as together they stay at or below the floor: a document
 * with only those is of no use. Returns their bound. */
static double choose_essential(struct clause *clause, double floor, size_t *essential_count)
{
    double spared = 0;
    *essential_count = 0;
    for (size_t i = clause->should.count; i--;) {
        struct clause *child = &clause->should.items[i];
        child->is_essential = child->bound != NO_MATCH && spared + child->bound > floor;
        *essential_count += child->is_essential;
        spared += child->is_essential ? 0 : gain(child->bound);
    }
    return spared;
}

/* Lists the documents of a Boolean's essential children. Returns the bound of the others. */
static double gather_any(struct evaluator *evaluator, struct clause *clause, struct matches *out,
                         double floor, size_t level)
{
    size_t essential_count;
    const double spared = choose_essential(clause, floor, &essential_count);
    struct workspace *own = evaluator->workspaces[level];
    const struct loops *loops = evaluator->context.loops;
    const uint32_t first = evaluator->window.first, width = evaluator->window.end - first;
    /* A narrow window is full enough to be swept whole, if a sum of 0 is of no use. Else bits mark the
     * matches. */
    const bool is_swept = width <= SWEEP_MAX_DOCUMENTS && floor >= spared;
    for (size_t i = 0; i < clause->should.count; i++) {
        struct clause *child = &clause->should.items[i];
        if (!child->is_essential)
            continue;
        gather(evaluator, child, out, floor - (clause->bound - child->bound), level + 1);
        if (essential_count == 1)
            return spared;
        const struct matches found = *out;
        for (size_t k = 0; k < found.count; k++)
            own->sums[found.documents[k] - first] += found.scores[k];
        for (size_t k = 0; k < found.count && !is_swept; k++)
            own->bits[(found.documents[k] - first) / 64] |= (uint64_t)1 << (found.documents[k] - first) % 64;
    }
    if (is_swept) {
        loops->sweep(own->sums, width, first, floor - spared, out);
        return spared;
    }
    out->count = loops->drain(own->bits, divide_up(width, 64), first, out->documents);
    for (size_t k = 0, count = out->count; k < count; k++)
        out->scores[k] = own->sums[out->documents[k] - first];
    for (size_t k = 0, count = out->count; k < count; k++)
        own->sums[out->documents[k] - first] = 0;
    keep_above(evaluator, out, floor - spared);
    return spared;
}

static void gather_all(struct evaluator *evaluator, struct matches *out)
{
    out->count = evaluator->window.end - evaluator->window.first;
    for (size_t i = 0; i < out->count; i++) {
        out->documents[i] = evaluator->window.first + (uint32_t)i;
        out->scores[i] = 0;
    }
    evaluator->taken_postings += out->count;
}

/* Lists the clause's matches in the window. */
static void gather(struct evaluator *evaluator, struct clause *clause, struct matches *out, double floor,
                   size_t level)
{
    out->count = 0;
    if (clause->bound <= floor)
        return;
    if (clause->lists) {
        uint64_t *counts = evaluator->workspaces[0]->counts;
        out->count = term_cursor_take(clause->cursor, evaluator->window, clause->weight, floor,
                                      out->documents, counts);
        evaluator->taken_postings += out->count;
        score_term(evaluator, clause, counts, out);
        keep_above(evaluator, out, floor);
    } else if (clause->must.count) {
        const double others = clause->bound - clause->must.items[0].bound;
        gather(evaluator, &clause->must.items[0], out, floor - others, level + 1);
        finish(evaluator, clause, 1, others, out, floor, level);
    } else if (clause->should.count) {
        finish(evaluator, clause, 0, gather_any(evaluator, clause, out, floor, level), out, floor, level);
    } else {
        gather_all(evaluator, out);
        finish(evaluator, clause, 0, 0, out, floor, level);
    }
}

enum upend_status evaluator_prepare(struct evaluator *evaluator, const struct plan *plan)
{
    for (size_t level = 0; level <= plan->depth; level++)
        if (!evaluator->workspaces[level] &&
            !(evaluator->workspaces[level] = pages_alloc(sizeof(struct workspace))))
            return FAIL_MEMORY(evaluator->context.err, "the query");
    return UPEND_OK;
}

struct matches evaluate(struct evaluator *evaluator, struct clause *root, struct window window, double floor)
{
    struct matches matches = matches_in(evaluator->workspaces[0]);
    evaluator->window = window;
    evaluator->taken_postings = 0;
    find_bound(root, window);
    gather(evaluator, root, &matches, floor, 1);
    return matches;
}

void evaluator_free(struct evaluator *evaluator)
{
    for (size_t level = 0; level < COUNT_OF(evaluator->workspaces); level++)
        pages_free(evaluator->workspaces[level], sizeof(struct workspace));
}
