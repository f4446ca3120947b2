#include "base/relay.h"

#include "base/arguments.h"
#include "base/clock.h"
#include "upend/documents.h"
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

#define IDLE_SECONDS 0.05

struct errand {
    relay_fn *run; /* NULL once it is done. */
    void *context;
    struct upend_error *err;
    enum upend_status status;
};

struct relay {
    pthread_mutex_t mutex; /* Guards the `run` of both. */
    pthread_cond_t changed;
    struct errand job, call;
};

static _Thread_local struct relay *current;

static void run_errand(struct relay *relay, struct errand *errand)
{
    errand->status = errand->run(errand->context, errand->err);
    pthread_mutex_lock(&relay->mutex);
    errand->run = NULL;
    pthread_mutex_unlock(&relay->mutex);
    pthread_cond_broadcast(&relay->changed);
}

static void *run_job(void *relay)
{
    current = relay;
    run_errand(current, &current->job);
    return NULL;
}

/* Waits for a call until `deadline`. False once the job is over. */
static bool serve_one(struct relay *relay, double deadline)
{
    const time_t seconds = (time_t)deadline;
    const struct timespec until = {seconds, (long)((deadline - (double)seconds) * 1e9)};
    pthread_mutex_lock(&relay->mutex);
    while (relay->job.run && !relay->call.run &&
           pthread_cond_timedwait(&relay->changed, &relay->mutex, &until) == 0) {
    }
    const bool goes_on = relay->job.run, is_called = relay->call.run;
    pthread_mutex_unlock(&relay->mutex);
    if (is_called)
        run_errand(relay, &relay->call);
    return goes_on;
}

enum upend_status relay_run(relay_fn *job, void (*idle)(void *context), void *context,
                            struct upend_error *err)
{
    struct relay relay = {.mutex = PTHREAD_MUTEX_INITIALIZER, .job = {job, context, err, UPEND_OK}};
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&relay.changed, &attributes);
    pthread_condattr_destroy(&attributes);

    pthread_t thread;
    const int code = pthread_create(&thread, NULL, run_job, &relay);
    if (code)
        return FAIL(err, UPEND_ERR_MEMORY, "cannot start a thread: %s", strerror(code));
    for (double deadline = clock_wall() + IDLE_SECONDS; serve_one(&relay, deadline);) {
        if (clock_wall() < deadline)
            continue;
        if (idle)
            idle(context);
        deadline = clock_wall() + IDLE_SECONDS;
    }
    pthread_join(thread, NULL);
    return relay.job.status;
}

struct relay *relay_current(void)
{
    return current;
}

enum upend_status relay_call(struct relay *relay, relay_fn *call, void *context, struct upend_error *err)
{
    pthread_mutex_lock(&relay->mutex);
    relay->call = (struct errand){call, context, err, UPEND_OK};
    pthread_cond_broadcast(&relay->changed);
    while (relay->call.run)
        pthread_cond_wait(&relay->changed, &relay->mutex);
    pthread_mutex_unlock(&relay->mutex);
    return relay->call.status;
}

enum upend_status upend_run_aside(enum upend_status (*job)(void *context, struct upend_error *err),
                                  void (*idle)(void *context), void *context, struct upend_error *err)
{
    REQUIRE(err, job);
    return relay_run(job, idle, context, err);
}
