/* What OpenCL drivers take from the process, and what they do to it. */
#ifndef UPEND_DEVICE_ENVIRONMENT_H
#define UPEND_DEVICE_ENVIRONMENT_H
#include <signal.h>
#include <stdbool.h>

/* Gives PoCL a usable cache folder and keeps it from hiding divisions by zero. Not thread-safe
 * the first time; after that it changes nothing. */
void environment_prepare(void);

/* Where compiled kernels are kept; NULL before environment_prepare, or if no folder will do. */
const char *environment_cache_folder(void);

/* PoCL's compiler replaces a dozen signal handlers and the calling thread's signal stack. */
struct signal_state {
    struct sigaction actions[SIGSYS + 1];
    stack_t stack;
};

void signals_save(struct signal_state *state);

/* Call it on the thread that saved. */
void signals_restore(const struct signal_state *state);

#endif
