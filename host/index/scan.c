#include "index/scan.h"

#include "base/numbers.h"

struct scan {
    const struct upend_index *index;
    struct term_ranges ranges;
    term_visit_fn *visit;
    void *context;
};

static enum upend_status sum_postings(const struct upend_index *index, const struct term_merge *merge,
                                      struct totals *sums, struct upend_error *err)
{
    struct posting_reader reader;
    posting_reader_begin(&reader, index, merge->values, merge->value_count);
    *sums = (struct totals){.terms = 1};
    do {
        TRY(posting_reader_next(&reader, err));
        sums->postings += reader.block.count;
        for (size_t i = 0; i < reader.block.count; i++)
            sums->tokens += reader.block.counts[i];
    } while (reader.block.count);
    return UPEND_OK;
}

static enum upend_status visit_terms(struct task *task, struct term_merge *merge, struct buffer *previous)
{
    const struct scan *scan = task->context;
    struct task own = *task;
    own.context = scan->context;
    TRY(term_merge_begin(merge, scan->index->list, &scan->ranges, task->item, task->err));
    while (merge->has_term) {
        if (span_compare(buffer_span(previous), merge->term) >= 0)
            return FAIL_DAMAGED(task->err, scan->index->path, "its terms are out of order");
        previous->size = 0;
        buffer_append_span(previous, merge->term);
        struct totals sums;
        TRY(sum_postings(scan->index, merge, &sums, task->err));
        TRY(scan->visit(&own, merge->term, sums));
        TRY(term_merge_next(merge, task->err));
    }
    return buffer_check(previous, "a term", task->err);
}

static enum upend_status scan_range(struct task *task)
{
    struct term_merge merge = {0};
    struct buffer previous = {0};
    const enum upend_status status = visit_terms(task, &merge, &previous);
    term_merge_free(&merge);
    buffer_free(&previous);
    return status;
}

enum upend_status index_scan(const struct upend_index *index, struct crew *crew, term_visit_fn *visit,
                             void *context, struct upend_error *err)
{
    struct scan scan = {.index = index, .visit = visit, .context = context};
    enum upend_status status = term_ranges_plan(&scan.ranges, index->list, MIB, NULL, err);
    if (status == UPEND_OK)
        status = parallel_for(crew, term_ranges_count(&scan.ranges), scan_range, &scan, err);
    term_ranges_free(&scan.ranges);
    return status;
}
