/* upend_index_top: the commonest terms. */
#include "base/numbers.h"
#include "index/scan.h"
#include <stdlib.h>

struct candidate {
    struct span term; /* Owned. */
    struct totals sums;
};

/* Candidates pile up to twice the wanted number, and then the worse half goes. */
struct shortlist {
    PER_THREAD struct buffer candidates;
    size_t wanted;
    bool was_cut; /* Then the wanted ones of that cut come first, in order. */
};

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->sums.tokens != b->sums.tokens)
        return a->sums.tokens > b->sums.tokens ? -1 : 1;
    return span_compare(a->term, b->term);
}

static void cut(struct shortlist *list, size_t kept)
{
    struct candidate *candidates = BUFFER_ITEMS(&list->candidates, struct candidate);
    const size_t count = BUFFER_COUNT(&list->candidates, struct candidate);
    if (count)
        qsort(candidates, count, sizeof *candidates, compare_candidates);
    if (count <= kept)
        return;
    list->was_cut = true;
    for (size_t i = kept; i < count; i++)
        free((void *)candidates[i].term.data);
    list->candidates.size = kept * sizeof *candidates;
}

static enum upend_status admit(struct shortlist *list, struct span term, struct totals sums,
                               struct upend_error *err)
{
    if (!list->wanted ||
        (list->was_cut &&
         compare_candidates(&(struct candidate){term, sums},
                            BUFFER_ITEMS(&list->candidates, struct candidate) + list->wanted - 1) > 0))
        return UPEND_OK;
    struct candidate *candidate = (void *)buffer_reserve(&list->candidates, sizeof *candidate);
    void *copy = candidate ? malloc(term.size + 1) : NULL;
    if (!copy)
        return FAIL_MEMORY(err, "the commonest terms");
    *candidate = (struct candidate){{memcpy(copy, term.data, term.size), term.size}, sums};
    list->candidates.size += sizeof *candidate;
    if (BUFFER_COUNT(&list->candidates, struct candidate) / 2 > list->wanted)
        cut(list, list->wanted);
    return UPEND_OK;
}

static enum upend_status consider(struct task *task, struct span term, struct totals sums)
{
    return admit((struct shortlist *)task->context + task->worker, term, sums, task->err);
}

enum upend_status upend_index_top(const struct upend_index *index, size_t count,
                                  upend_common_term_fn *receive, void *context, struct upend_error *err)
{
    REQUIRE_INDEX(err, index, receive);
    struct crew crew;
    TRY(crew_init(&crew, NULL, err));
    struct shortlist *lists = crew_alloc(&crew, sizeof *lists);
    if (!lists)
        return FAIL_MEMORY(err, "the commonest terms");
    for (unsigned i = 0; i < crew.threads; i++)
        lists[i].wanted = count;

    enum upend_status status = index_scan(index, &crew, false, consider, lists, err);
    for (unsigned i = 1; i < crew.threads; i++) {
        const struct candidate *others = BUFFER_ITEMS(&lists[i].candidates, struct candidate);
        for (size_t k = 0; status == UPEND_OK && k < BUFFER_COUNT(&lists[i].candidates, struct candidate);
             k++)
            status = admit(lists, others[k].term, others[k].sums, err);
    }
    cut(lists, count);
    const struct candidate *best = BUFFER_ITEMS(&lists->candidates, struct candidate);
    for (size_t k = 0; status == UPEND_OK && k < BUFFER_COUNT(&lists->candidates, struct candidate); k++)
        receive(context, (const char *)best[k].term.data, best[k].term.size, best[k].sums.tokens,
                best[k].sums.postings);

    for (unsigned i = 0; i < crew.threads; i++) {
        cut(&lists[i], 0);
        buffer_free(&lists[i].candidates);
    }
    free(lists);
    return status;
}
