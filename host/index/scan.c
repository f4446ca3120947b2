#include "index/scan.h"

#include "base/numbers.h"
#include "index/positions.h"

struct scan {
    const struct upend_index *index;
    struct term_ranges ranges;
    bool checks_positions;
    term_visit_fn *visit;
    void *context;
};

static bool positions_are_sound(struct span bytes, const struct posting_block *block)
{
    struct positions_decoder decoder;
    uint64_t positions[PACK_VALUES], next = 0;
    for (positions_begin(&decoder, bytes, block); decoder.left;)
        if (!positions_read(&decoder, &next, positions, min_u64(decoder.left, PACK_VALUES)))
            return false;
    return true;
}

static enum upend_status sum_postings(const struct scan *scan, const struct term_merge *merge,
                                      struct totals *sums, struct upend_error *err)
{
    const struct upend_index *index = scan->index;
    struct posting_reader reader;
    posting_reader_begin(&reader, index, merge->values, merge->value_count);
    *sums = (struct totals){.terms = 1};
    do {
        TRY(posting_reader_next(&reader, err));
        if (scan->checks_positions && reader.block.count && reader.decoder.has_positions &&
            !positions_are_sound(reader.decoder.positions, &reader.block))
            return FAIL_DAMAGED(err, index->path, "a list of positions cannot be decoded");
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
        TRY(sum_postings(scan, merge, &sums, task->err));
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

enum upend_status index_scan(const struct upend_index *index, struct crew *crew, bool checks_positions,
                             term_visit_fn *visit, void *context, struct upend_error *err)
{
    struct scan scan = {
        .index = index, .checks_positions = checks_positions, .visit = visit, .context = context};
    enum upend_status status = term_ranges_plan(&scan.ranges, index->list, MIB, NULL, err);
    if (status == UPEND_OK)
        status = parallel_for(crew, term_ranges_count(&scan.ranges), scan_range, &scan, err);
    term_ranges_free(&scan.ranges);
    return status;
}
