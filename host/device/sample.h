/* The tokens that upend_device_test times. bench/gpu sorts the same ones with CUB, so this file
 * is both C and C++. */
#ifndef UPEND_DEVICE_SAMPLE_H
#define UPEND_DEVICE_SAMPLE_H
#include <stdint.h>

/* The size of a job's batches, and a large corpus's vocabulary. */
enum { SAMPLE_TOKENS = 1 << 21, SAMPLE_TERM_BITS = 20 };

/* SplitMix64. */
static inline uint64_t sample_next(uint64_t *state)
{
    uint64_t value = *state += UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

/* A term below 2^term_bits, which is from 1 to 31. Each doubling of the rank gets an equal share
 * of the tokens, as under Zipf's law. */
static inline uint32_t sample_term(uint64_t position, unsigned term_bits)
{
    const uint64_t random = sample_next(&position);
    const uint32_t octave = UINT32_C(1) << (uint32_t)(random >> 32) % term_bits;
    return octave - 1 + ((uint32_t)random & (octave - 1));
}

#endif
