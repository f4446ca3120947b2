/* Runs a test once for each SIMD level. */
#ifndef UPEND_TESTS_SUPPORT_SIMD_LEVELS_H
#define UPEND_TESTS_SUPPORT_SIMD_LEVELS_H
#include "base/simd.h"
#include "support/test.h"

static const char *const simd_tunings[] = {"simd=0", "simd=1", "simd=2"};

/* False if this CPU lacks the level: `for (unsigned level = 0; simd_choose(level); level++)`. */
static inline int simd_choose(unsigned level)
{
    return level <= SIMD_AVX512 && setenv("UPEND_TUNING", simd_tunings[level], 1) == 0 &&
           simd_level() == level;
}

#endif
