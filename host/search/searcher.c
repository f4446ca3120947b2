#include "search/searcher.h"

#include "base/tuning.h"
#include "index/index.h"
#include "search/best.h"
#include "search/evaluate.h"
#include <stdlib.h>

enum {
    /* A window should list this many postings. Few at first, so that the floor rises early, and then as many
     * as stay in the cache. */
    FIRST_WINDOW_POSTINGS_PER_TERM = 32,
    WINDOW_POSTINGS = 2048,
    WINDOW_POSTINGS_PER_TERM = 512, /* In a long query, so that visiting each term pays. */
    WINDOW_MAX_GROWTH = 8,
    RARE_SHARE = 8, /* Rare words have at most this part of a query's postings. */
    PREFIX_PASS_DOCUMENTS = 1 << 22,
};

struct searcher {
    const struct upend_index *index;
    uint64_t window_max_documents;
    struct plan plan;
    struct evaluator evaluator;
    struct best best;
};

enum upend_status searcher_create(const struct upend_index *index, struct searcher **out,
                                  struct upend_error *err)
{
    struct searcher *searcher = *out = calloc(1, sizeof **out);
    if (!searcher)
        return FAIL_MEMORY(err, "searching");
    const enum simd_level level = simd_level();
    searcher->index = index;
    searcher->window_max_documents =
        clamp_u64(tuning_get("window_documents", UINT64_MAX), 1, WINDOW_MAX_DOCUMENTS);
    searcher->plan.merger.pass_documents = max_u64(tuning_get("prefix_documents", PREFIX_PASS_DOCUMENTS), 1);
    searcher->evaluator.context =
        (struct list_context){.loops = loops_of(level), .unpacker = unpacker_of(level)};
    return UPEND_OK;
}

void searcher_destroy(struct searcher *searcher)
{
    if (!searcher)
        return;
    plan_release(&searcher->plan);
    evaluator_free(&searcher->evaluator);
    best_free(&searcher->best);
    free(searcher);
}

static enum upend_status prepare(struct searcher *searcher, const struct query *query, bool is_scored,
                                 struct upend_error *err)
{
    struct list_context *context = &searcher->evaluator.context;
    context->status = UPEND_OK;
    context->err = err;
    TRY(plan_make(&searcher->plan, searcher->index, query, is_scored, context));
    return evaluator_prepare(&searcher->evaluator, &searcher->plan);
}

static double floor_of(const struct best *best, const struct bm25 *bm25)
{
    const float cut = best ? best->cut : -1;
    return cut > 0 ? bm25_round(bm25, cut) - 2 * bm25->quantum : cut;
}

/* Gives the clause's matches to `best`, if there is one. Without it, *count gets their number. */
static enum upend_status run(struct searcher *searcher, struct clause *root, struct best *best,
                             uint64_t *count)
{
    const struct upend_index *index = searcher->index;
    struct evaluator *evaluator = &searcher->evaluator;
    struct list_context *context = &evaluator->context;
    const uint64_t least = FIRST_WINDOW_POSTINGS_PER_TERM * searcher->plan.term_count;
    const uint64_t most = max_u64(WINDOW_POSTINGS, WINDOW_POSTINGS_PER_TERM * searcher->plan.term_count);
    uint64_t goal = best ? clamp_u64(2 * best->k, least, most) : most;
    uint64_t width = min_u64(goal, UINT32_MAX) * index->manifest.totals.documents / max_u64(root->cost, 1);
    for (size_t i = 0; i < index->list.count && root->cost; i++) {
        context->segment = &index->list.segments[i];
        bm25_enter(&context->bm25, context->segment);
        clause_enter(root, context, i);
        const uint64_t documents = context->segment->footer.totals.documents;
        for (struct window window = {0}; window.end < documents;) {
            width = clamp_u64(width, 1, searcher->window_max_documents);
            window = (struct window){window.end, (uint32_t)min_u64(window.end + width, documents)};
            const struct matches matches = evaluate(evaluator, root, window, floor_of(best, &context->bm25));
            TRY(context->status);
            *count += matches.count;
            if (best && matches.count)
                TRY(best_add(best, &matches, (uint32_t)index->first_documents[i], context->err));
            goal = min_u64(2 * goal, most);
            width = min_u64(width * goal / max_u64(evaluator->taken_postings, 1), WINDOW_MAX_GROWTH * width);
        }
    }
    return context->status;
}

/* A disjunction's rare words are cheap to rank alone, and their k-th score is one that k documents reach.
 * Starting from there, the common words are only probed from the first window on. */
static enum upend_status raise_floor(struct searcher *searcher)
{
    const struct clause *root = &searcher->plan.root;
    if (root->must.count || root->must_not.count)
        return UPEND_OK;
    struct clause rare = {.should.items = root->should.items};
    while (rare.should.count < root->should.count && rare.cost < 2 * searcher->best.k)
        rare.cost += rare.should.items[rare.should.count++].cost;
    if (rare.cost < searcher->best.k || rare.cost > root->cost / RARE_SHARE)
        return UPEND_OK;
    TRY(run(searcher, &rare, &searcher->best, &(uint64_t){0}));
    best_start_over(&searcher->best);
    return UPEND_OK;
}

enum upend_status searcher_top(struct searcher *searcher, const struct query *query, struct ranking ranking,
                               struct hits *hits, struct upend_error *err)
{
    *hits = (struct hits){0};
    TRY(prepare(searcher, query, true, err));
    if (!ranking.k)
        return UPEND_OK;
    struct list_context *context = &searcher->evaluator.context;
    context->bm25 =
        bm25_begin(&searcher->index->manifest.totals, ranking.k1, ranking.b, searcher->plan.ceiling);
    best_begin(&searcher->best, context->loops, ranking.k, searcher->plan.ceiling);
    TRY(raise_floor(searcher));
    TRY(run(searcher, &searcher->plan.root, &searcher->best, &(uint64_t){0}));
    return best_finish(&searcher->best, hits, err);
}

enum upend_status searcher_count(struct searcher *searcher, const struct query *query, uint64_t *count,
                                 struct upend_error *err)
{
    *count = 0;
    TRY(prepare(searcher, query, false, err));
    struct clause *root = &searcher->plan.root;
    if (!root->lists)
        return run(searcher, root, NULL, count);
    *count = root->cost;
    return UPEND_OK;
}
