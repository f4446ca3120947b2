/* The one host driver: cuts batches into stretches, passes them round a ring of lanes, and
 * audits what comes back. What happens on a lane is the shape's business. */
#include "device/shuffler.h"

#include "base/tuning.h"
#include "device/audit.h"
#include "device/shape.h"
#include <assert.h>
#include <stdlib.h>

enum {
    MAX_LANES = 2,
    /* If lanes this small do not fit, smaller ones would spend their time on launches. */
    MIN_CAPACITY = 1 << 12,
};

/* A lane and the stretch on it. */
struct flight {
    struct lane *lane;
    struct audit audit;
    void *tag;
    bool fetched; /* The pair count is known, and the pairs are on their way. */
};

struct shuffler {
    struct device *device;
    shuffle_deliver_fn *deliver;
    void *context;
    uint32_t max_tokens;
    uint32_t capacity; /* Of each lane. */
    struct flight flights[MAX_LANES];
    uint64_t started, delivered; /* Stretches so far; those between are in flight. */
};

static struct flight *flight_of(struct shuffler *shuffler, uint64_t stretch_number)
{
    return &shuffler->flights[stretch_number % shuffler->device->shape->lane_count];
}

static void close_lanes(struct shuffler *shuffler)
{
    for (unsigned i = 0; i < MAX_LANES && shuffler->flights[i].lane; i++) {
        struct lane *lane = shuffler->flights[i].lane;
        queue_abandon(&lane->queue);
        shuffler->device->shape->release(lane);
        queue_close(&lane->queue);
        free(lane);
        shuffler->flights[i].lane = NULL;
    }
}

static enum upend_status open_lanes(struct shuffler *shuffler, struct upend_error *err)
{
    const struct shape *shape = shuffler->device->shape;
    assert(shape->lane_count <= MAX_LANES);
    for (unsigned i = 0; i < shape->lane_count; i++) {
        struct lane *lane = shuffler->flights[i].lane = calloc(1, shape->lane_bytes);
        if (!lane)
            return FAIL_MEMORY(err, "a device queue");
        lane->capacity = shuffler->capacity;
        queue_open(&lane->queue, shuffler->device);
        shape->allocate(lane);
        TRY(queue_wait(&lane->queue, err));
    }
    return UPEND_OK;
}

/* Drivers disagree on the error code for a lack of memory, so any failure halves the capacity. */
static enum upend_status open_largest_lanes(struct shuffler *shuffler, struct upend_error *err)
{
    const uint64_t fitting = tuning_get("device_tokens", shuffler->device->shape->capacity(shuffler->device));
    shuffler->capacity = min_u64(max_u64(fitting, MIN_CAPACITY), shuffler->max_tokens);
    for (;; shuffler->capacity = divide_up(shuffler->capacity, 2)) {
        const enum upend_status status = open_lanes(shuffler, err);
        if (status == UPEND_OK || shuffler->capacity <= MIN_CAPACITY)
            return status;
        close_lanes(shuffler);
    }
}

enum upend_status shuffler_create(struct device *device, uint32_t max_tokens, shuffle_deliver_fn *deliver,
                                  void *context, struct shuffler **out, struct upend_error *err)
{
    assert(max_tokens <= BATCH_MAX_TOKENS);
    *out = NULL;
    struct shuffler *shuffler = malloc(sizeof *shuffler);
    if (!shuffler)
        return FAIL_MEMORY(err, "a device queue");
    *shuffler = (struct shuffler){
        .device = device, .deliver = deliver, .context = context, .max_tokens = max_u64(max_tokens, 1)};

    const enum upend_status status = open_largest_lanes(shuffler, err);
    if (status == UPEND_OK)
        *out = shuffler;
    else
        shuffler_destroy(shuffler);
    return status;
}

void shuffler_destroy(struct shuffler *shuffler)
{
    if (shuffler)
        close_lanes(shuffler);
    free(shuffler);
}

static enum upend_status refuse(const struct shuffler *shuffler, const char *fault, struct upend_error *err)
{
    if (!fault)
        return UPEND_OK;
    return FAIL(err, UPEND_ERR_DEVICE, "OpenCL device %s returned %s; " DEVICE_ADVICE,
                shuffler->device->info.name, fault);
}

/* Waits for the kernels, and asks for as many pairs as they made. */
static enum upend_status fetch(struct shuffler *shuffler, struct flight *flight, struct upend_error *err)
{
    struct lane *lane = flight->lane;
    TRY(queue_wait(&lane->queue, err));
    TRY(refuse(shuffler, audit_pair_count(&flight->audit, *lane->pair_count), err));
    flight->fetched = true;
    if (shuffler->device->shape->fetch)
        shuffler->device->shape->fetch(lane, *lane->pair_count, audit_offset_count(&flight->audit));
    return queue_flush(&lane->queue, err);
}

/* Starts the downloads that need no waiting, so that they overlap with the host's work. */
static enum upend_status fetch_finished(struct shuffler *shuffler, struct upend_error *err)
{
    for (uint64_t number = shuffler->delivered; number < shuffler->started; number++) {
        struct flight *flight = flight_of(shuffler, number);
        if (!flight->fetched && queue_is_done(&flight->lane->queue))
            TRY(fetch(shuffler, flight, err));
    }
    return UPEND_OK;
}

static enum upend_status deliver_oldest(struct shuffler *shuffler, struct upend_error *err)
{
    struct flight *flight = flight_of(shuffler, shuffler->delivered++);
    struct lane *lane = flight->lane;
    if (!flight->fetched)
        TRY(fetch(shuffler, flight, err));
    TRY(queue_wait(&lane->queue, err));
    TRY(refuse(shuffler, audit_pairs(&flight->audit, lane->pairs, *lane->pair_count), err));
    const struct delivery delivery = {flight->tag, lane->pairs, *lane->pair_count, lane->offsets,
                                      audit_offset_count(&flight->audit)};
    if (delivery.offset_count)
        TRY(refuse(shuffler, audit_offsets(&flight->audit, lane->pairs, *lane->pair_count, lane->offsets),
                   err));
    return shuffler->deliver(shuffler->context, &delivery, err);
}

static enum upend_status start(struct shuffler *shuffler, const struct stretch *stretch, void *tag,
                               struct upend_error *err)
{
    const struct shape *shape = shuffler->device->shape;
    TRY(fetch_finished(shuffler, err));
    if (shuffler->started - shuffler->delivered == shape->lane_count)
        TRY(deliver_oldest(shuffler, err));

    struct flight *flight = flight_of(shuffler, shuffler->started++);
    *flight = (struct flight){.lane = flight->lane, .audit = audit_prepare(stretch), .tag = tag};
    shape->start(flight->lane, stretch);
    return queue_flush(&flight->lane->queue, err);
}

static uint32_t piece_holding(const struct shuffle_batch *batch, uint32_t token)
{
    uint32_t low = 0, high = batch->piece_count - 1;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (batch->piece_ends[middle] > token)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static struct stretch cut(const struct shuffle_batch *batch, uint32_t first_token, uint32_t capacity)
{
    struct stretch stretch = {
        .mode = batch->mode,
        .terms = batch->terms + first_token,
        .first_token = first_token,
        .token_count = min_u64(batch->token_count - first_token, capacity),
        .term_limit = batch->term_limit,
    };
    if (batch->mode != SHUFFLE_SORT) {
        assert(batch->piece_count > 0 && batch->piece_count <= BATCH_MAX_PIECES);
        assert(batch->piece_ends[batch->piece_count - 1] == batch->token_count);
        stretch.piece_ends = batch->piece_ends;
        stretch.first_piece = piece_holding(batch, first_token);
        stretch.piece_limit = piece_holding(batch, first_token + stretch.token_count - 1) + 1;
    }
    return stretch;
}

enum upend_status shuffler_submit(struct shuffler *shuffler, const struct shuffle_batch *batch,
                                  struct upend_error *err)
{
    assert(batch->token_count <= shuffler->max_tokens);
    assert(batch->token_count == 0 || batch->term_limit - 1 < UINT32_C(1) << 31);
    for (uint32_t first = 0; first < batch->token_count; first += shuffler->capacity) {
        const struct stretch stretch = cut(batch, first, shuffler->capacity);
        TRY(start(shuffler, &stretch, batch->tag, err));
        if (shuffler->device->shape->lane_count == 1)
            TRY(deliver_oldest(shuffler, err));
    }
    return UPEND_OK;
}

enum upend_status shuffler_drain(struct shuffler *shuffler, struct upend_error *err)
{
    TRY(fetch_finished(shuffler, err));
    while (shuffler->delivered < shuffler->started)
        TRY(deliver_oldest(shuffler, err));
    return UPEND_OK;
}
