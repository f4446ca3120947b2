#include "engine/budget.h"

#include "base/tuning.h"
#include "engine/pipeline.h"
#include <inttypes.h>
#include <math.h>

enum {
    /* A batch in flight: its ids, and two arrays of pairs on a CPU device or in pinned memory. */
    BATCH_BYTES_PER_TOKEN = 20,
    /* A split has four bytes for each token of a batch, so this gives each thread about 64 splits. */
    INPUT_BYTES_PER_BATCH_TOKEN = 256,
    /* A split is booked once it is read. By then, the worst input has made a row or a new term of every few
       bytes. */
    SPLIT_BUDGET_PER_BYTE = 32,
    /* What reduce_passage adds for each id: where its list is, and a list's least size. */
    REDUCE_BYTES_PER_ID = 24,
};

/* A quarter of the budget goes to the threads' buffers, and the rest to the run. */
void budget_divide(struct pipeline *pipeline)
{
    const uint64_t total_bytes = pipeline->source.shard.bytes;
    const struct job *job = pipeline->job;
    const uint64_t thread_bytes = job->budget_bytes / 4 / job->crew.threads;
    /* Fresh pages are dear, so a thread's batch is no larger than it can use many times. */
    const uint64_t worthwhile_tokens =
        clamp_u64(total_bytes / job->crew.threads / INPUT_BYTES_PER_BATCH_TOKEN, 240 * KIB, MIB);
    const uint64_t max_tokens =
        clamp_u64(thread_bytes / 2 / BATCH_BYTES_PER_TOKEN, 16 * KIB, worthwhile_tokens);
    struct dispatch *dispatch = &pipeline->dispatch;
    dispatch->max_tokens = (uint32_t)clamp_u64(tuning_get("batch_tokens", max_tokens), 1, BATCH_MAX_TOKENS);
    dispatch->max_backlog = min_u64(job->budget_bytes / 8 / (dispatch->max_tokens * sizeof(uint32_t)), 1024);

    /* Text has about seven bytes a token, so that a split makes one batch. */
    struct reading *reading = &pipeline->reading;
    reading->split_bytes = max_u64(
        tuning_get("split_bytes", clamp_u64(thread_bytes / SPLIT_BUDGET_PER_BYTE, 64 * KIB, 4 * max_tokens)),
        1);
    reading->block_bytes = max_u64(tuning_get("block_bytes", 128 * KIB), 1);
    reading->streams_bytes = tuning_get("streams_bytes", job->budget_bytes / 16);
    reading->budget_per_line_byte = BUDGET_PER_LINE_BYTE;
    const uint64_t memory_bytes = job->work->memory_bytes ? job->work->memory_bytes : job->budget_bytes;
    reading->line_max_bytes = min_u64(memory_bytes / BUDGET_PER_LINE_BYTE, RECORD_MAX_BYTES);

    /* The splits in hand come on top of a full run. The cap keeps its ids and pairs well within 32 bits. */
    const uint64_t unbooked_bytes =
        min_u64(job->crew.threads * reading->split_bytes * SPLIT_BUDGET_PER_BYTE, job->budget_bytes / 4);
    /* Runs of pairs always go to disk, so larger ones gain nothing. */
    const uint64_t most_bytes = pipeline->mapper.mode == SHUFFLE_SORT ? GIB : 16 * GIB;
    const uint64_t listing_bytes = listing_arena(&pipeline->listing)->resident.used_bytes;
    pipeline->run_budget_bytes = tuning_get(
        "run_bytes", min_u64(job->budget_bytes / 4 * 3 - unbooked_bytes - listing_bytes, most_bytes));
    pipeline->long_turn.short_bytes =
        tuning_get("short_bytes", max_u64(thread_bytes / BUDGET_PER_LINE_BYTE, 256 * KIB));
    /* Heaps' law, with a factor that suits English and source code. */
    const uint64_t input_bytes = total_bytes == SIZE_UNKNOWN ? 64 * MIB : total_bytes;
    pipeline->expected_terms =
        min_u64((uint64_t)(36 * sqrt((double)input_bytes)), pipeline->run_budget_bytes / 512);
}

uint64_t budget_driver_excess(const struct pipeline *pipeline)
{
    return max_u64(pipeline->dispatch.driver_bytes, RUNTIME_BYTES) - RUNTIME_BYTES;
}

enum upend_status budget_check_driver(const struct pipeline *pipeline, struct upend_error *err)
{
    if (budget_driver_excess(pipeline) <= pipeline->job->budget_bytes / 2)
        return UPEND_OK;
    return FAIL(err, UPEND_ERR_MEMORY,
                "the OpenCL driver takes %" PRIu64 " MiB, which needs --memory %" PRIu64 "M",
                divide_up(pipeline->dispatch.driver_bytes, MIB),
                divide_up(pipeline->job->crew.memory_bytes - pipeline->job->budget_bytes +
                              3 * budget_driver_excess(pipeline),
                          MIB));
}

/* What the run must leave to the driver, to the shufflers, to wide windows of compressed streams, and to
 * another record like the longest. */
static uint64_t ceded_bytes(struct pipeline *pipeline)
{
    const uint64_t streams_bytes = source_streams_bytes(&pipeline->source);
    const uint32_t ids =
        (uint32_t)max_u64(pipeline->most_ids, dictionary_id_limit(pipeline->run->dictionary));
    const uint64_t shuffler_bytes =
        shuffler_terms_bytes(dispatch_device(&pipeline->dispatch), pipeline->mapper.mode, ids);
    const uint64_t bytes = pipeline->job->crew.threads * shuffler_bytes + streams_bytes -
                           min_u64(streams_bytes, pipeline->reading.streams_bytes) +
                           pipeline->longest_bytes * (BUDGET_PER_LINE_BYTE / 2) +
                           budget_driver_excess(pipeline);
    return min_u64(bytes, pipeline->run_budget_bytes / 8 * 7);
}

uint64_t budget_terms_bytes(const struct pipeline *pipeline)
{
    const struct dictionary *dictionary = pipeline->run->dictionary;
    return dictionary_peak_bytes(dictionary) +
           (uint64_t)dictionary_id_limit(dictionary) * REDUCE_BYTES_PER_ID;
}

uint64_t budget_book(struct pipeline *pipeline, const struct portion *portion, size_t arena_bytes)
{
    static const unsigned list_tenths[] = {[SHUFFLE_COUNT] = 3, [SHUFFLE_LOCATE] = 6, [SHUFFLE_SORT] = 10};
    const uint64_t bytes = arena_bytes + arena_bytes * list_tenths[pipeline->mapper.mode] / 10 +
                           portion->rows.capacity + portion->ids.capacity + portion->notes.rejects.capacity +
                           portion->notes.causes.capacity;
    return atomic_fetch_add(&pipeline->run_bytes, bytes) + bytes + budget_terms_bytes(pipeline) +
           ceded_bytes(pipeline);
}
