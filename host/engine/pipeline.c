#include "engine/pipeline.h"

#include "base/clock.h"
#include "base/machine.h"
#include "engine/budget.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static size_t next_cut(const void *analyzer, struct span text, size_t from)
{
    return analyzer_next_cut(analyzer, text, from);
}

enum upend_status pipeline_open(struct pipeline *pipeline, struct job *job, const struct upend_input *input,
                                struct mapper mapper, struct upend_error *err)
{
    pipeline->job = job;
    pipeline->cores = machine_cores();
    pipeline->mapper = mapper;
    job->is_strict = input->strict;
    struct reading *reading = &pipeline->reading;
    TRY(reading_init(reading, input, mapper.mode == SHUFFLE_SORT, err));
    const struct listing_request request = {input,
                                            reading_finds_data_sets(reading),
                                            {job->folder_paths, job->folder_count},
                                            false,
                                            job_allowance(job, 1)};
    TRY(listing_make(&pipeline->listing, &request, &job->crew, err));
    if (input->documents)
        pipeline->listing.total_bytes =
            input->documents->expected_bytes ? input->documents->expected_bytes : SIZE_UNKNOWN;
    pipeline->ledger = (struct ledger){job, &pipeline->listing, &pipeline->source.sequence,
                                       .shard = &pipeline->source.shard};
    if (!pipeline->shard.number) /* Every shard walks the same folders. */
        pipeline->ledger.tally = pipeline->listing.tally;

    reading->listing = &pipeline->listing;
    reading->crew = &job->crew;
    reading->cutter = (struct cutter){next_cut, mapper.analyzer, analyzer_uncut_max_bytes(mapper.analyzer),
                                      BUDGET_PER_LINE_BYTE};
    TRY(source_init(&pipeline->source, reading, pipeline->shard, err));
    budget_divide(pipeline);
    pthread_mutex_init(&pipeline->progress_mutex, NULL);

    pipeline->workers = crew_alloc(&job->crew, sizeof *pipeline->workers);
    if (!pipeline->workers)
        return FAIL_MEMORY(err, "the threads");
    pipeline->dispatch.request =
        (struct device_request){job->work->device, pipeline->source.shard.bytes, job->crew.threads};
    dispatch_init(&pipeline->dispatch);
    for (unsigned i = 0; i < job->crew.threads; i++) {
        struct worker *worker = &pipeline->workers[i];
        worker->pipeline = pipeline;
        worker->number = i;
        worker->batcher.mode = mapper.mode;
        worker->batcher.courier.dispatch = &pipeline->dispatch;
        worker->reader.claim.turn = &pipeline->long_turn;
        worker->reader.parser.reading = reading;
        worker->reader.parser.sink = (struct record_sink){mapper.take, worker};
        tokenizer_init(&worker->tokenizer, mapper.analyzer);
    }
    job_lap(job, "list");
    return UPEND_OK;
}

static void account(struct pipeline *pipeline, const struct portion *portion, size_t arena_bytes)
{
    const uint64_t total = budget_book(pipeline, portion, arena_bytes);
    if (total + COMPILER_BYTES > pipeline->run_budget_bytes)
        dispatch_await(&pipeline->dispatch);
    if (total >= pipeline->run_budget_bytes || (pipeline->job->is_strict && portion->notes.rejects.size))
        atomic_store(&pipeline->run_is_full, true);

    pthread_mutex_lock(&pipeline->progress_mutex);
    pipeline->done_bytes += portion->notes.tally.bytes;
    const uint64_t total_bytes = pipeline->source.shard.bytes;
    job_progress(pipeline->job, "reading", pipeline->done_bytes,
                 total_bytes == SIZE_UNKNOWN ? 0 : total_bytes);
    pthread_mutex_unlock(&pipeline->progress_mutex);
}

static enum upend_status map_split(struct worker *worker, bool *has_more, struct upend_error *err)
{
    struct pipeline *pipeline = worker->pipeline;
    struct arena *arena = worker->batcher.courier.arena;
    const size_t arena_bytes = arena->used_bytes;
    struct portion *portion = arena_alloc(arena, sizeof *portion);
    if (!portion)
        return FAIL_MEMORY(err, "a split");
    worker->batcher.portion = portion;
    TRY(source_read(&pipeline->source, &worker->reader, &portion->notes, err));
    *has_more = worker->reader.kind != SPLIT_NONE;
    if (!*has_more)
        return UPEND_OK;
    if (pipeline->mapper.end_split)
        TRY(pipeline->mapper.end_split(worker, err));
    TRY(batcher_flush(&worker->batcher, err));
    if (worker->reader.claim.bytes) {
        pipeline->longest_bytes = max_u64(pipeline->longest_bytes, worker->reader.claim.bytes);
        reader_shrink(&worker->reader);
        buffer_free(&worker->batcher.values);
        machine_return_free_memory();
    }
    account(pipeline, portion, arena->used_bytes - arena_bytes);
    return UPEND_OK;
}

static enum upend_status map_splits(struct task *task)
{
    struct pipeline *pipeline = task->context;
    struct worker *worker = &pipeline->workers[task->item];
    worker->batcher.courier.arena = &pipeline->run->arenas[task->item].arena;
    lookup_attach(&worker->batcher.lookup, pipeline->run->dictionary, worker->number,
                  pipeline->mapper.mode != SHUFFLE_SORT ? pipeline->mapper.analyzer : NULL);
    TRY(dispatch_open(&pipeline->dispatch, task->err));
    TRY(budget_check_driver(pipeline, task->err));
    /* A thread without a core of its own would only take time from the one that opens the device. */
    if (worker->number >= pipeline->cores || COMPILER_BYTES > pipeline->run_budget_bytes)
        dispatch_await(&pipeline->dispatch);

    const double start = clock_wall();
    for (bool has_more = true; has_more && !atomic_load(&pipeline->run_is_full);) {
        TRY(task_check(task));
        const enum upend_status status = map_split(worker, &has_more, task->err);
        long_claim_drop(&worker->reader.claim);
        TRY(status);
        long_turn_await_free(&pipeline->long_turn);
    }
    worker->map_seconds += clock_wall() - start;
    return courier_finish(&worker->batcher.courier, task->err);
}

enum upend_status pipeline_next_run(struct pipeline *pipeline, struct run *run, struct upend_error *err)
{
    struct job *job = pipeline->job;
    machine_return_free_memory();
    TRY(dictionary_create(job->crew.threads, pipeline->expected_terms, &run->dictionary, err));
    TRY(dictionary_populate(run->dictionary, &job->crew, err));
    run->arenas = crew_alloc(&job->crew, sizeof *run->arenas);
    if (!run->arenas)
        return FAIL_MEMORY(err, "a run");
    run->arena_count = job->crew.threads;
    pipeline->run = run;
    pipeline->run_bytes = 0;
    pipeline->run_is_full = false;

    struct ledger *ledger = &pipeline->ledger;
    enum upend_status status = supply_run(pipeline->source.supply, &job->crew, map_splits, pipeline, err);
    if (status == UPEND_OK)
        status = ledger_add_run(ledger, run, err);
    if (status != UPEND_OK) {
        ledger_drop_run(ledger);
        return status;
    }
    if (pipeline->mapper.check)
        TRY(pipeline->mapper.check(pipeline, err));
    TRY(ledger_settle(ledger, err));
    /* A strict job reads on only to see whether a reject comes before this one. */
    if (job->is_strict && ledger_first_reject(ledger))
        source_end_after(&pipeline->source, ledger_first_reject(ledger));
    run->is_last = source_is_exhausted(&pipeline->source);
    pipeline->expected_terms = max_u64(pipeline->expected_terms, run->dictionary->entry_count);
    pipeline->most_ids = (uint32_t)max_u64(pipeline->most_ids, dictionary_id_limit(run->dictionary));
    job->report->runs++;
    job_lap(job, "map");
    return UPEND_OK;
}

static void describe_input(const struct pipeline *pipeline, struct upend_report *report)
{
    const struct input_tally *tally = &pipeline->ledger.tally;
    const struct fields *fields = &pipeline->reading.fields;
    report->input_bytes = tally->bytes;
    input_tally_report_skips(tally, report);

    struct buffer text = {0};
    for (enum format format = FORMAT_TEXT; format < FORMAT_COUNT; format++)
        if (tally->formats >> format & 1)
            buffer_printf(&text, "%s%s", text.size ? ", " : "", format_name(format));
    const uint64_t masks[] = {tally->fields & fields->ids, tally->fields & fields->texts};
    for (size_t i = 0; i < COUNT_OF(masks); i++) {
        if (masks[i])
            buffer_printf(&text, "; %s from ", i ? "text" : "id");
        fields_describe(fields, masks[i], &text);
    }
    const uint64_t chosen = fields_chosen_by_user(fields);
    if (tally->formats & (1U << FORMAT_JSONL | 1U << FORMAT_MEMORY) && chosen & ~tally->fields) {
        buffer_printf(&text, "; no record has the field ");
        fields_describe(fields, chosen & ~tally->fields, &text);
    }
    (void)snprintf(report->formats, sizeof report->formats, "%.*s", SPAN_FORMAT(buffer_span(&text)));
    buffer_free(&text);
}

static void describe_device(const struct dispatch *dispatch, struct job *job)
{
    struct upend_report *report = job->report;
    (void)snprintf(report->device, sizeof report->device, "%s", device_name(dispatch->device));
    (void)snprintf(report->device_note, sizeof report->device_note, "%s",
                   device_fallback_reason(dispatch->device));
    job_add_seconds(job, "map.open_device", dispatch->open_seconds);
    struct device_timing timings[DEVICE_MAX_TIMINGS];
    for (size_t i = 0, count = device_timings(dispatch->device, timings); i < count; i++)
        job_add_seconds(job, timings[i].name, timings[i].seconds);
}

void pipeline_stop(struct pipeline *pipeline)
{
    if (!pipeline->workers)
        return;
    struct job *job = pipeline->job;
    for (unsigned i = 0; i < job->crew.threads; i++) {
        struct worker *worker = &pipeline->workers[i];
        const double read = worker->reader.read_seconds, shuffle = worker->batcher.courier.shuffle_seconds;
        job_add_seconds(job, "map.read", read);
        job_add_seconds(job, "map.tokenize", fmax(worker->map_seconds - read - shuffle, 0));
        job_add_seconds(job, "map.shuffle", shuffle);
        batcher_free(&worker->batcher);
        tokenizer_free(&worker->tokenizer);
        reader_free(&worker->reader);
    }
    free(pipeline->workers);
    pipeline->workers = NULL;
    describe_input(pipeline, job->report);
    if (pipeline->dispatch.device)
        describe_device(&pipeline->dispatch, job);
    job->budget_bytes -= min_u64(budget_driver_excess(pipeline), job->budget_bytes / 2);
    dispatch_free(&pipeline->dispatch);
    machine_return_free_memory();
    job_lap(job, "map");
}

enum upend_status pipeline_fail_empty(const struct pipeline *pipeline, const char *what,
                                      struct upend_error *err)
{
    const struct job *job = pipeline->job;
    const char *skipped = job->report->skip_note;
    if (job->report->rejected)
        return FAIL(err, UPEND_ERR_INPUT, "no %s are left: %" PRIu64 " rejected, the first as %s%s%s", what,
                    job->report->rejected, job->first_reject, *skipped ? "; skipped " : "", skipped);
    return FAIL(err, UPEND_ERR_INPUT, "the input has no %s%s%s", what,
                *skipped ? "; skipped " : ": it is empty", skipped);
}

void pipeline_close(struct pipeline *pipeline)
{
    pipeline_stop(pipeline);
    source_free(&pipeline->source);
    listing_free(&pipeline->listing);
    ledger_free(&pipeline->ledger);
}
