#include "engine/spill.h"

#include "index/cascade.h"
#include <errno.h>
#include <stdio.h>

struct spill_name spill_name(size_t number)
{
    struct spill_name name;
    (void)snprintf(name.text, sizeof name.text, "run-%zu", number);
    return name;
}

static enum upend_status write_passage(const struct file *file, struct job *job, struct run *run,
                                       size_t passage, struct reducer reducer, struct upend_error *err)
{
    struct segment_writer writer = {.file = file, .crew = &job->crew, .has_positions = reducer.has_positions};
    TRY(reduce_passage(job, run, passage, reducer, &writer, err));
    return segment_finish(&writer, err);
}

enum upend_status spills_reserve(struct spills *spills, size_t count, struct upend_error *err)
{
    for (size_t i = 0; i < count; i++)
        buffer_append(&spills->segments, &(struct segment){0}, sizeof(struct segment));
    return buffer_check(&spills->segments, "the list of runs", err);
}

enum upend_status spills_reopen(struct spills *spills, const struct job *job, size_t number,
                                struct upend_error *err)
{
    struct file file = {0};
    if (file_open(&file, job->lasting_folder, spill_name(number).text, err) != UPEND_OK)
        return errno == ENOENT ? UPEND_ERR_DAMAGED : UPEND_ERR_IO;
    const enum upend_status status = segment_open_aside(&spills_list(spills).segments[number], &file, err);
    file_close(&file);
    return status;
}

static enum upend_status add_passage(struct spills *spills, struct job *job, struct run *run, size_t passage,
                                     struct reducer reducer, struct upend_error *err)
{
    const size_t number = run_passage(run, passage)->segment = spills_list(spills).count;
    TRY(spills_reserve(spills, 1, err));

    struct file file = {0};
    enum upend_status status = job_open_scratch(job, spill_name(number).text, 0, &file, err);
    if (status == UPEND_OK)
        status = write_passage(&file, job, run, passage, reducer, err);
    if (status == UPEND_OK)
        status = segment_open_aside(&spills_list(spills).segments[number], &file, err);
    file_close(&file);
    job_lap(job, "write");
    return status;
}

enum upend_status spills_add(struct spills *spills, struct job *job, struct run *run, struct reducer reducer,
                             struct upend_error *err)
{
    for (size_t i = 0; i < run_passage_count(run); i++)
        if (run_passage(run, i)->counts.tokens)
            TRY(add_passage(spills, job, run, i, reducer, err));
    return UPEND_OK;
}

enum upend_status spills_arrange(struct spills *spills, const struct ledger *ledger, struct upend_error *err)
{
    struct spills arranged = {0};
    if (!buffer_reserve(&arranged.segments, spills->segments.size))
        return FAIL_MEMORY(err, "the list of runs");
    for (size_t i = 0; i < ledger_count(ledger); i++) {
        const struct passage *passage = ledger_passage(ledger, i);
        if (passage->segment == NO_SEGMENT)
            continue;
        struct segment *segment = &spills_list(spills).segments[passage->segment];
        buffer_append(&arranged.segments, segment, sizeof *segment);
        buffer_append(&arranged.passages, &passage, sizeof passage);
        *segment = (struct segment){0};
    }
    spills_free(spills);
    *spills = arranged;
    return buffer_check(&spills->passages, "the list of runs", err);
}

struct joining {
    struct segment_list sources;
    struct term_ranges ranges;
};

static enum upend_status append_value(struct task *task, struct table_builder *builder, struct span value)
{
    for (size_t done = 0, size; done < value.size; done += size) {
        size = min_u64(value.size - done, LONG_VALUE_BYTES);
        buffer_append(&builder->bytes, value.data + done, size);
        TRY(segment_ease(builder, task->err));
        if (value.size > LONG_VALUE_BYTES) {
            mapping_release(value);
            TRY(task_check(task));
        }
    }
    return UPEND_OK;
}

static enum upend_status join_terms(struct task *task, struct table_builder *builder,
                                    struct term_merge *merge)
{
    const struct joining *joining = task->context;
    TRY(term_merge_begin(merge, joining->sources, &joining->ranges, task->item, task->err));
    while (merge->has_term) {
        uint64_t bytes = 0;
        for (size_t i = 0; i < merge->value_count; i++)
            bytes += merge->values[i].bytes.size;
        table_begin_term(builder, merge->term, bytes);
        for (size_t i = 0; i < merge->value_count; i++)
            TRY(append_value(task, builder, merge->values[i].bytes));
        TRY(term_merge_next(merge, task->err));
    }
    return UPEND_OK;
}

static enum upend_status join_range(struct task *task, struct table_builder *builder)
{
    struct term_merge merge = {0};
    const enum upend_status status = join_terms(task, builder, &merge);
    term_merge_free(&merge);
    return status;
}

static enum upend_status join_step(void *context, const struct cascade_step *step, struct upend_error *err)
{
    (void)context;
    struct joining joining = {.sources = step->sources};
    enum upend_status status =
        term_ranges_plan(&joining.ranges, step->sources, cascade_range_bytes(step->sources), NULL, err);
    if (status == UPEND_OK)
        status = segment_write_table(step->writer, SECTION_TERMS, term_ranges_count(&joining.ranges),
                                     join_range, &joining, err);
    term_ranges_free(&joining.ranges);
    return status;
}

enum upend_status spills_narrow(struct spills *spills, struct job *job, struct upend_error *err)
{
    struct cascade cascade = {spills_list(spills), job->budget_bytes / 2, job_scratch_folder(job)};
    const enum upend_status status = cascade_narrow(&cascade, &job->crew, join_step, NULL, err);
    spills->segments.size = cascade.list.count * sizeof *cascade.list.segments;
    spills->passages.size = 0;
    return status;
}

enum upend_status spills_plan(const struct spills *spills, uint64_t target_bytes, struct term_ranges *ranges,
                              struct upend_error *err)
{
    /* Each range seeks in every run, which costs about as much as reading a block of it. */
    const struct segment_list list = spills_list(spills);
    return term_ranges_plan(ranges, list, max_u64(target_bytes, list.count * 2 * TABLE_BLOCK_BYTES), NULL,
                            err);
}

void spills_free(struct spills *spills)
{
    const struct segment_list list = spills_list(spills);
    for (size_t i = 0; i < list.count; i++)
        segment_close(&list.segments[i]);
    buffer_free(&spills->segments);
    buffer_free(&spills->passages);
}
