#include "engine/pair_job.h"

#include "base/machine.h"
#include <stdlib.h>

enum { REJECTS_MAX_BYTES = 64 << 10, PREFETCH_PAIRS = 32 };

enum upend_status pair_job_open(struct pair_job *pairs, struct job *job, const struct upend_input *input,
                                const struct upend_text_output *output, struct mapper mapper,
                                struct upend_error *err)
{
    pairs->output = output;
    TRY(text_output_check(output, err));
    TRY(job_add_folder(job, output->folder, output->overwrite, &pairs->staging, err));
    return pipeline_open(&pairs->pipeline, job, input, mapper, err);
}

/* An entry is the address of a value. */
static void scatter_values(const struct slab *slab, struct stretch own, uint32_t *places, uint32_t first_id,
                           void *entries)
{
    const uint32_t *offsets = slab->pile->labels;
    const uintptr_t values = (uintptr_t)slab->pile->values;
    for (size_t i = own.first; i < own.end; i++) {
        const uint64_t pair = slab->pairs[i];
        __builtin_prefetch(&offsets[(uint32_t)slab->pairs[min_u64(i + PREFETCH_PAIRS, own.end - 1)]]);
        ((uint64_t *)entries)[places[pair_term(pair) - first_id]++] = values + offsets[(uint32_t)pair];
    }
}

/* The value with the size before it. */
static struct span value_at(uint64_t entry)
{
    const uint8_t *start = (const uint8_t *)entry; // NOLINT(performance-no-int-to-ptr)
    const struct span value = sized_at(start);
    return (struct span){start, (size_t)(value.data - start) + value.size};
}

static void prefetch_value(uint64_t entry)
{
    /* NOLINTBEGIN(performance-no-int-to-ptr) */
    __builtin_prefetch((const void *)entry);
    __builtin_prefetch((const void *)(entry + 15));
    /* NOLINTEND(performance-no-int-to-ptr) */
}

static bool encode_values(void *context, unsigned worker, const void *addresses, size_t count,
                          struct arena *arena, struct small_span *list)
{
    (void)context;
    (void)worker;
    const uint64_t *entries = addresses;
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        prefetch_value(entries[i + REDUCE_READ_AHEAD]);
        size += value_at(entries[i]).size;
    }
    uint8_t *out = arena_alloc(arena, size);
    *list = small_span_refer((struct span){out, size});
    for (size_t i = 0; out && i < count; i++) {
        prefetch_value(entries[i + REDUCE_READ_AHEAD]); /* A common key's values have left the cache again. */
        out = copy_padded(out, value_at(entries[i]));
    }
    return out != NULL;
}

enum upend_status pair_job_map(struct pair_job *pairs, struct upend_error *err)
{
    struct run *run = &pairs->run;
    for (bool is_last = false; !is_last; run_free(run)) {
        TRY(pipeline_next_run(&pairs->pipeline, run, err));
        is_last = run->is_last;
        if (is_last)
            pipeline_stop(&pairs->pipeline);
        TRY(spills_add(&pairs->spills, pairs->pipeline.job, run,
                       (struct reducer){.entry_bytes = sizeof(uint64_t),
                                        .scatter = scatter_values,
                                        .encode = encode_values},
                       err));
    }
    TRY(spills_arrange(&pairs->spills, &pairs->pipeline.ledger, err));
    return spills_narrow(&pairs->spills, pairs->pipeline.job, err);
}

void pair_append_place(struct buffer *value, const struct worker *worker, struct place place)
{
    buffer_append_varint(value, worker->batcher.portion->notes.number);
    buffer_append_varint(value, place.file);
    buffer_append_varint(value, place.line);
}

/* In the task's turn, so that rejects are recorded one at a time and in the order of their keys. */
static enum upend_status record_rejects(struct key_group *group)
{
    const struct pipeline *pipeline = group->pipeline;
    struct task *task = group->values.task;
    TRY(buffer_check(&group->rejects, "the rejects", task->err));
    TRY(task_await_turn(task));
    for (struct cursor rejects = cursor_over(buffer_span(&group->rejects)); cursor_left(&rejects);) {
        struct cursor place = cursor_over(cursor_sized(&rejects));
        const char *cause = (const char *)cursor_sized(&rejects).data, *path = group->result_name;
        uint64_t line = 0;
        if (cursor_left(&place)) {
            line = BUFFER_ITEMS(&pipeline->ledger.split_lines, uint64_t)[cursor_varint(&place)];
            path = listing_file(&pipeline->listing, cursor_varint(&place))->path;
            line += cursor_varint(&place);
        }
        TRY(job_reject(pipeline->job, path, line, cause, task->err));
    }
    group->rejects.size = 0;
    return UPEND_OK;
}

enum upend_status key_group_reject(struct key_group *group, struct span place, const char *cause)
{
    struct upend_error message;
    error_format(&message, "%s (key '%.*s')", cause, SPAN_FORMAT(group->merge.term));
    buffer_append_sized(&group->rejects, place);
    buffer_append_sized(&group->rejects,
                        (struct span){(const uint8_t *)message.message, strlen(message.message) + 1});
    return group->rejects.size < REJECTS_MAX_BYTES ? UPEND_OK : record_rejects(group);
}

static enum upend_status reduce_range(struct task *task, struct line_writer *writer)
{
    const struct pair_job *pairs = task->context;
    struct key_group *group = &pairs->groups[task->worker];
    group->writer = writer;
    group->worker = task->worker;
    group->err = task->err;
    group->pipeline = &pairs->pipeline;
    group->result_name = pairs->result_name;
    group->values = (struct value_source){&group->merge, parts_thread_allowance(writer->parts), task};
    TRY(term_merge_begin(&group->merge, spills_list(&pairs->spills), &pairs->ranges, task->item, task->err));
    while (group->merge.has_term) {
        line_choose_part_of(writer, group->merge.term);
        TRY(pairs->reduce_key(pairs->pipeline.mapper.context, group));
        TRY(line_writer_check(writer));
        group->totals.terms++;
        TRY(term_merge_next(&group->merge, task->err));
    }
    return group->rejects.size || group->rejects.failed ? record_rejects(group) : UPEND_OK;
}

enum upend_status pair_job_reduce(struct pair_job *pairs, reduce_key_fn *reduce_key, struct upend_error *err)
{
    struct job *job = pairs->pipeline.job;
    struct parts parts = job_parts(job, pairs->output, pairs->staging);
    machine_return_free_memory();
    pairs->reduce_key = reduce_key;
    pairs->groups = crew_alloc(&job->crew, sizeof *pairs->groups);
    if (!pairs->groups)
        return FAIL_MEMORY(err, "reducing");
    job_progress(job, "writing", 0, 0);
    TRY(spills_plan(&pairs->spills, parts.buffer_bytes / 16, &pairs->ranges, err));
    TRY(parts_write(&parts, term_ranges_count(&pairs->ranges), reduce_range, pairs, err));
    for (unsigned i = 0; i < job->crew.threads; i++) {
        job->report->terms += pairs->groups[i].totals.terms;
        job->report->postings += pairs->groups[i].totals.postings;
        job->report->tokens += pairs->groups[i].totals.tokens;
    }
    job_lap(job, "format");
    return job_publish(job, SUCCESS_NAME, err);
}

void pair_job_close(struct pair_job *pairs)
{
    pipeline_close(&pairs->pipeline);
    run_free(&pairs->run);
    for (unsigned i = 0; pairs->groups && i < pairs->pipeline.job->crew.threads; i++) {
        term_merge_free(&pairs->groups[i].merge);
        buffer_free(&pairs->groups[i].rejects);
    }
    free(pairs->groups);
    term_ranges_free(&pairs->ranges);
    spills_free(&pairs->spills);
}
