/* Takes full batches to the device. While one thread opens the device, the others go on
 * tokenizing, and their batches wait in a backlog. */
#ifndef UPEND_ENGINE_DISPATCH_H
#define UPEND_ENGINE_DISPATCH_H
#include "device/shuffler.h"
#include "engine/run.h"

/* Owns its arrays, which have room for the dispatch's max_tokens. */
struct batch {
    struct batch *next;
    uint32_t *terms, *piece_ends;
    struct shuffle_batch contents; /* Points to the arrays. Its tag is the pile. */
};

/* Set the first three members, and call dispatch_init. */
struct dispatch {
    struct device_request request;
    uint32_t max_tokens;
    size_t max_backlog;     /* Batches. */
    atomic_bool is_claimed; /* A thread has set about opening the device. */
    double open_seconds;
    atomic_uint_least64_t driver_bytes; /* What the process has grown by while it opened the device. */

    pthread_mutex_t mutex; /* Guards the rest. */
    pthread_cond_t settled;
    bool is_settled; /* Opening has succeeded or failed. */
    struct device *device;
    enum upend_status failure;
    struct upend_error failure_cause;
    struct batch *backlog;
    size_t backlog_count;
};

/* One thread's way to the device. Set `dispatch` and zero the rest. */
struct courier {
    struct dispatch *dispatch;
    struct arena *arena; /* For the slabs that arrive. */
    struct shuffler *shuffler;
    double shuffle_seconds; /* Spent submitting, waiting and storing. */
};

/* Before threads start. */
void dispatch_init(struct dispatch *dispatch);

/* The first caller opens the device. Others return at once. */
UPEND_MUST_CHECK enum upend_status dispatch_open(struct dispatch *dispatch, struct upend_error *err);

/* Returns once opening has succeeded or failed. */
void dispatch_await(struct dispatch *dispatch);

/* NULL unless it is open by now. */
const struct device *dispatch_device(struct dispatch *dispatch);

/* Free the couriers first. */
void dispatch_free(struct dispatch *dispatch);

/* NULL when memory is short. */
struct batch *batch_create(const struct dispatch *dispatch);
void batch_destroy(const struct dispatch *dispatch, struct batch *batch);

/* Sets *batch to NULL if the backlog has taken it over. */
UPEND_MUST_CHECK enum upend_status courier_send(struct courier *courier, struct batch **batch,
                                                struct upend_error *err);

/* Returns once the backlog is taken and all that this courier sent has arrived. */
UPEND_MUST_CHECK enum upend_status courier_finish(struct courier *courier, struct upend_error *err);

void courier_free(struct courier *courier);

#endif
