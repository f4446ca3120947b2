#include "engine/spill.h"

static enum upend_status write_passage(const struct file *file, struct job *job, struct run *run,
                                       size_t passage, struct reducer reducer, struct upend_error *err)
{
    struct segment_writer writer = {.file = file, .crew = &job->crew, .has_positions = reducer.has_positions};
    TRY(reduce_passage(job, run, passage, reducer, &writer, err));
    return segment_finish(&writer, err);
}

static enum upend_status add_passage(struct spills *spills, struct job *job, struct run *run, size_t passage,
                                     struct reducer reducer, struct upend_error *err)
{
    struct segment *segment = (void *)buffer_reserve(&spills->segments, sizeof *segment);
    if (!segment)
        return FAIL_MEMORY(err, "the list of runs");
    *segment = (struct segment){0};
    run_passage(run, passage)->segment = spills_list(spills).count;
    spills->segments.size += sizeof *segment;

    struct file file = {0};
    enum upend_status status = file_create_scratch(&file, job_scratch_folder(job), err);
    if (status == UPEND_OK)
        status = write_passage(&file, job, run, passage, reducer, err);
    if (status == UPEND_OK)
        status = segment_open(segment, &file, err);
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
