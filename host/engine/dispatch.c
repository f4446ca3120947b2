#include "engine/dispatch.h"

#include "base/clock.h"
#include "base/machine.h"
#include "base/pages.h"
#include "text/lookup.h"
#include <stdlib.h>

void dispatch_init(struct dispatch *dispatch)
{
    pthread_mutex_init(&dispatch->mutex, NULL);
    pthread_cond_init(&dispatch->settled, NULL);
}

static size_t terms_bytes(const struct dispatch *dispatch)
{
    return (dispatch->max_tokens + (size_t)LOOKUP_SPARE_IDS) * sizeof(uint32_t);
}

enum upend_status dispatch_open(struct dispatch *dispatch, struct upend_error *err)
{
    if (atomic_exchange(&dispatch->is_claimed, true))
        return UPEND_OK;
    const double start = clock_wall();
    const uint64_t bytes_before = machine_resident_bytes();
    struct device *device;
    const enum upend_status status = device_open(&dispatch->request, &device, err);
    dispatch->open_seconds = clock_wall() - start;
    const uint64_t bytes = machine_resident_bytes();

    pthread_mutex_lock(&dispatch->mutex);
    dispatch->driver_bytes =
        bytes - min_u64(bytes, bytes_before + dispatch->backlog_count * terms_bytes(dispatch));
    dispatch->is_settled = true;
    dispatch->device = device;
    dispatch->failure = status;
    if (status != UPEND_OK)
        dispatch->failure_cause = *err;
    pthread_cond_broadcast(&dispatch->settled);
    pthread_mutex_unlock(&dispatch->mutex);
    return status;
}

void dispatch_await(struct dispatch *dispatch)
{
    pthread_mutex_lock(&dispatch->mutex);
    while (!dispatch->is_settled)
        pthread_cond_wait(&dispatch->settled, &dispatch->mutex);
    pthread_mutex_unlock(&dispatch->mutex);
}

const struct device *dispatch_device(struct dispatch *dispatch)
{
    pthread_mutex_lock(&dispatch->mutex);
    const struct device *device = dispatch->device;
    pthread_mutex_unlock(&dispatch->mutex);
    return device;
}

struct batch *batch_create(const struct dispatch *dispatch)
{
    struct batch *batch = calloc(1, sizeof *batch);
    if (!batch)
        return NULL;
    batch->contents.terms = batch->terms = pages_alloc(terms_bytes(dispatch));
    batch->contents.piece_ends = batch->piece_ends =
        pages_alloc(BATCH_MAX_PIECES * sizeof *batch->piece_ends);
    if (batch->terms && batch->piece_ends)
        return batch;
    batch_destroy(dispatch, batch);
    return NULL;
}

void batch_destroy(const struct dispatch *dispatch, struct batch *batch)
{
    if (!batch)
        return;
    pages_free(batch->terms, terms_bytes(dispatch));
    pages_free(batch->piece_ends, BATCH_MAX_PIECES * sizeof *batch->piece_ends);
    free(batch);
}

static struct batch *take_from_backlog(struct dispatch *dispatch)
{
    pthread_mutex_lock(&dispatch->mutex);
    struct batch *batch = dispatch->backlog;
    if (batch)
        dispatch->backlog = batch->next;
    pthread_mutex_unlock(&dispatch->mutex);
    return batch;
}

void dispatch_free(struct dispatch *dispatch)
{
    for (struct batch *batch; (batch = take_from_backlog(dispatch));)
        batch_destroy(dispatch, batch);
    device_close(dispatch->device);
}

static bool store_offsets(struct arena *arena, struct slab *slab, const struct delivery *delivery)
{
    uint32_t *marks = arena_alloc(arena, (slab->count / PAIRS_PER_MARK + 1) * sizeof *marks);
    slab->offsets = arena_copy(arena, delivery->offsets, delivery->offset_count * sizeof *delivery->offsets);
    slab->marks = marks;
    for (size_t mark = 1; marks && mark <= slab->count / PAIRS_PER_MARK; mark++) {
        uint32_t sum = marks[mark - 1];
        for (size_t i = 0; i < PAIRS_PER_MARK; i++)
            sum += pair_count(slab->pairs[(mark - 1) * PAIRS_PER_MARK + i]);
        marks[mark] = sum;
    }
    return marks && slab->offsets;
}

static enum upend_status store_slab(void *context, const struct delivery *delivery, struct upend_error *err)
{
    struct arena *arena = ((struct courier *)context)->arena;
    struct pile *pile = delivery->tag;
    const size_t pair_bytes = delivery->pair_count * sizeof *delivery->pairs;
    struct slab *slab = arena_alloc(arena, sizeof *slab + pair_bytes);
    if (!slab)
        return FAIL_MEMORY(err, "the postings");
    *slab = (struct slab){.pile = pile, .count = delivery->pair_count};
    memcpy(slab->pairs, delivery->pairs, pair_bytes);
    if (delivery->offset_count && !store_offsets(arena, slab, delivery))
        return FAIL_MEMORY(err, "the positions");
    *(pile->last_slab ? &pile->last_slab->next : &pile->first_slab) = slab;
    pile->last_slab = slab;
    return UPEND_OK;
}

/* Gets the courier its shuffler, unless it can leave *batch in the backlog instead of waiting. */
static enum upend_status connect_device(struct courier *courier, struct batch **batch,
                                        struct upend_error *err)
{
    struct dispatch *dispatch = courier->dispatch;
    pthread_mutex_lock(&dispatch->mutex);
    const bool defers = *batch && !dispatch->is_settled && dispatch->backlog_count < dispatch->max_backlog;
    if (defers) {
        (*batch)->next = dispatch->backlog;
        dispatch->backlog = *batch;
        dispatch->backlog_count++;
        *batch = NULL;
    }
    while (!defers && !dispatch->is_settled)
        pthread_cond_wait(&dispatch->settled, &dispatch->mutex);
    pthread_mutex_unlock(&dispatch->mutex);
    if (defers)
        return UPEND_OK;
    if (dispatch->failure != UPEND_OK) {
        *err = dispatch->failure_cause;
        return dispatch->failure;
    }
    return shuffler_create(dispatch->device, dispatch->max_tokens, store_slab, courier, &courier->shuffler,
                           err);
}

/* `batch` may be NULL. */
static enum upend_status submit_with_backlog(struct courier *courier, const struct batch *batch, bool drains,
                                             struct upend_error *err)
{
    const double start = clock_wall();
    enum upend_status status = batch ? shuffler_submit(courier->shuffler, &batch->contents, err) : UPEND_OK;
    for (struct batch *waiting; status == UPEND_OK && (waiting = take_from_backlog(courier->dispatch));) {
        status = shuffler_submit(courier->shuffler, &waiting->contents, err);
        batch_destroy(courier->dispatch, waiting);
    }
    if (status == UPEND_OK && drains)
        status = shuffler_drain(courier->shuffler, err);
    courier->shuffle_seconds += clock_wall() - start;
    return status;
}

enum upend_status courier_send(struct courier *courier, struct batch **batch, struct upend_error *err)
{
    if (!courier->shuffler)
        TRY(connect_device(courier, batch, err));
    return *batch ? submit_with_backlog(courier, *batch, false, err) : UPEND_OK;
}

enum upend_status courier_finish(struct courier *courier, struct upend_error *err)
{
    if (!courier->shuffler)
        TRY(connect_device(courier, &(struct batch *){NULL}, err));
    return submit_with_backlog(courier, NULL, true, err);
}

void courier_free(struct courier *courier)
{
    shuffler_destroy(courier->shuffler);
}
