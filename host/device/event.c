#include "device/event.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

/* Some drivers call back late, or never for a command that failed, so a sleeper also looks for
 * itself this often. */
enum { RECHECK_NANOSECONDS = 1000 * 1000, NANOSECONDS_PER_SECOND = 1000 * 1000 * 1000 };

/* Static, because a callback may come after its sleeper has gone. Sleepers are few: a GPU is
 * usually done with one batch long before the host has the next. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ended = PTHREAD_COND_INITIALIZER;
static atomic_uint ended_count;

cl_int event_status(cl_event event)
{
    cl_int status;
    const cl_int code =
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return code == CL_SUCCESS ? status : code;
}

uint64_t event_nanoseconds(cl_event event)
{
    cl_ulong start, end;
    if (clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL) !=
            CL_SUCCESS ||
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL) != CL_SUCCESS)
        return 0;
    return end > start ? end - start : 0;
}

static void CL_CALLBACK wake_sleepers(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status, (void)unused;
    pthread_mutex_lock(&lock);
    ended_count++;
    pthread_mutex_unlock(&lock);
    pthread_cond_broadcast(&ended);
}

static void nap_until_count_passes(unsigned seen)
{
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_nsec += RECHECK_NANOSECONDS;
    deadline.tv_sec += deadline.tv_nsec / NANOSECONDS_PER_SECOND;
    deadline.tv_nsec %= NANOSECONDS_PER_SECOND;
    pthread_mutex_lock(&lock);
    while (ended_count == seen && pthread_cond_clockwait(&ended, &lock, CLOCK_MONOTONIC, &deadline) == 0)
        continue;
    pthread_mutex_unlock(&lock);
}

void event_sleep(cl_event event)
{
    if (event_status(event) <= CL_COMPLETE)
        return;
    (void)clSetEventCallback(event, CL_COMPLETE, wake_sleepers, NULL);
    /* The driver is asked outside the lock, since it may hold its own while it calls back. */
    for (unsigned seen = ended_count; event_status(event) > CL_COMPLETE; seen = ended_count)
        nap_until_count_passes(seen);
}
