#include "input/supply.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/relay.h"
#include <stdlib.h>

/* At the start, and near the end if that is known, splits are small, so that all threads get their share. */
enum { SMALL_SPLIT_DIVISOR = 16 };

struct supply {
    struct sequence *sequence;
    struct relay *relay;
    pthread_mutex_t mutex; /* Guards the rest while threads run. */
    struct origin origin;
    struct upend_batch *filling;
    uint64_t split_count, handed_bytes;
    bool has_failed;
};

enum upend_status supply_create(const struct reading *reading, struct sequence *sequence, struct supply **out,
                                struct upend_error *err)
{
    struct supply *supply = *out = malloc(sizeof *supply);
    if (!supply)
        return FAIL_MEMORY(err, "reading the input");
    *supply = (struct supply){.sequence = sequence, .mutex = PTHREAD_MUTEX_INITIALIZER};
    return origin_init(&supply->origin, reading, err);
}

void supply_end(struct supply *supply)
{
    arrow_close(&supply->origin.stream);
    supply->origin.has_ended = true;
}

void supply_free(struct supply *supply)
{
    if (supply)
        supply_end(supply);
    free(supply);
}

bool supply_is_exhausted(const struct supply *supply)
{
    return origin_is_exhausted(&supply->origin);
}

struct supplied_loop {
    struct supply *supply;
    struct crew *crew;
    task_fn *run;
    void *context;
};

static enum upend_status run_loop(void *context, struct upend_error *err)
{
    const struct supplied_loop *loop = context;
    if (loop->supply)
        loop->supply->relay = relay_current();
    return parallel_for(loop->crew, loop->crew->threads, loop->run, loop->context, err);
}

enum upend_status supply_run(struct supply *supply, struct crew *crew, task_fn *run, void *context,
                             struct upend_error *err)
{
    struct supplied_loop loop = {supply, crew, run, context};
    return !supply || relay_current() ? run_loop(&loop, err) : relay_run(run_loop, NULL, &loop, err);
}

static enum upend_status fill(void *context, struct upend_error *err)
{
    struct supply *supply = context;
    const struct reading *reading = supply->origin.reading;
    const uint64_t handed = supply->handed_bytes, total = reading->listing->total_bytes;
    const uint64_t near = min_u64(handed, total > handed ? total - handed : handed - total);
    const uint64_t target =
        clamp_u64(near / (2 * reading->crew->threads), divide_up(reading->split_bytes, SMALL_SPLIT_DIVISOR),
                  reading->split_bytes);
    return batch_fill(supply->filling, &supply->origin, target, err);
}

static enum upend_status take_split(struct supply *supply, struct reader *reader, struct split_notes *notes,
                                    struct upend_error *err)
{
    if (supply->has_failed || supply_is_exhausted(supply))
        return UPEND_OK;
    reader->kind = SPLIT_BATCH;
    notes->number = supply->split_count++;
    notes->spot = (struct spot){.kind = SPOT_SPLIT};
    spot_insert_before(&supply->sequence->end, &notes->spot);
    supply->filling = &reader->batch;
    const enum upend_status status = relay_call(supply->relay, fill, supply, err);
    supply->handed_bytes += reader->batch.cost;
    supply->has_failed = status != UPEND_OK;
    return status;
}

enum upend_status supply_read(struct supply *supply, struct reader *reader, struct split_notes *notes,
                              struct upend_error *err)
{
    const double start = clock_wall();
    reader->kind = SPLIT_NONE;
    pthread_mutex_lock(&supply->mutex);
    enum upend_status status = take_split(supply, reader, notes, err);
    pthread_mutex_unlock(&supply->mutex);
    reader->read_seconds += clock_wall() - start;
    if (status == UPEND_OK)
        status = batch_read(&reader->batch, &reader->parser, notes, err);
    batch_clear(&reader->batch);
    return status;
}
