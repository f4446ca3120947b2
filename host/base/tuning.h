/* Internal constants that tests and benchmarks override through the environment, as in
 * UPEND_TUNING=batch_tokens=100,gpu_shape=1. None changes a result; docs/architecture.md lists them. */
#ifndef UPEND_BASE_TUNING_H
#define UPEND_BASE_TUNING_H
#include <stdint.h>

/* Reads the environment on each call: ask once per job, not in a loop. */
uint64_t tuning_get(const char *name, uint64_t fallback);

#endif
