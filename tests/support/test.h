/* What every C test needs: cmocka, status checks and seeded randomness. */
#ifndef UPEND_TESTS_SUPPORT_TEST_H
#define UPEND_TESTS_SUPPORT_TEST_H
#include "upend/status.h"
#include <assert.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

/* Expects a `struct upend_error err` in scope. abort() tells analyzers that fail_msg never returns. */
#define assert_ok(call)                                                                                      \
    do {                                                                                                     \
        if ((call) != UPEND_OK) {                                                                            \
            fail_msg("%s", err.message);                                                                     \
            abort();                                                                                         \
        }                                                                                                    \
    } while (0)

/* A state for random_next. UPEND_TEST_SEED picks another sequence. */
static inline uint64_t random_seed(void)
{
    const char *chosen = getenv("UPEND_TEST_SEED");
    const uint64_t seed = chosen ? strtoull(chosen, NULL, 10) : 1;
    print_message("UPEND_TEST_SEED=%" PRIu64 "\n", seed);
    return seed;
}

/* SplitMix64. */
static inline uint64_t random_next(uint64_t *state)
{
    uint64_t value = *state += UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

static inline uint64_t random_below(uint64_t *state, uint64_t limit)
{
    assert(limit > 0);
    return random_next(state) % limit;
}

#endif
