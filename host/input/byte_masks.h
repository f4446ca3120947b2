/* Looks at many bytes at once, for scanners that want a few kinds of byte. All text is padded, and bit i of
 * a mask stands for byte i. Every x86-64 CPU has SSE2 and every 64-bit Arm NEON, so only long scans choose at
 * run time. */
#ifndef UPEND_INPUT_BYTE_MASKS_H
#define UPEND_INPUT_BYTE_MASKS_H
#include "base/numbers.h"
#include "base/simd.h"
#include "base/span.h"
#ifdef __x86_64__
#include <immintrin.h>
#elif defined(__aarch64__)
#include "base/neon.h"
#endif

/* Which of 16 bytes are `wanted`, eight at a time in a word. */
static inline unsigned mask_16_portable(const uint8_t *bytes, uint8_t wanted)
{
    const uint64_t low_bits = 0x7f7f7f7f7f7f7f7f;
    unsigned mask = 0;
    for (unsigned first = 0; first < 16; first += 8) {
        const uint64_t differences = load_u64(bytes + first) ^ UINT64_C(0x0101010101010101) * wanted;
        const uint64_t top_bits = ~(((differences & low_bits) + low_bits) | differences | low_bits);
        mask |= (unsigned)(top_bits * 0x0002040810204081 >> 56) << first;
    }
    return mask;
}

static inline unsigned mask_16(const uint8_t *bytes, uint8_t wanted)
{
#ifdef __x86_64__
    return (unsigned)_mm_movemask_epi8(
        _mm_cmpeq_epi8(_mm_loadu_si128((const void *)bytes), _mm_set1_epi8((char)wanted)));
#elif defined(__aarch64__)
    const uint8x16_t found = vandq_u8(vceqq_u8(vld1q_u8(bytes), vdupq_n_u8(wanted)), byte_bits_neon());
    return vaddvq_u16(vreinterpretq_u16_u8(vzip1q_u8(found, vextq_u8(found, found, 8))));
#else
    return mask_16_portable(bytes, wanted);
#endif
}

/* In either case. */
static inline unsigned mask_16_folded(const uint8_t *bytes, uint8_t letter)
{
    uint8_t folded[16];
    for (unsigned i = 0; i < sizeof folded; i++)
        folded[i] = bytes[i] | 0x20;
    return mask_16(folded, letter | 0x20);
}

static inline uint64_t mask_64(const uint8_t *bytes, uint8_t wanted)
{
#ifdef __aarch64__
    uint8x16_t found[4];
    for (unsigned i = 0; i < 4; i++)
        found[i] = vceqq_u8(vld1q_u8(bytes + 16 * i), vdupq_n_u8(wanted));
    return mask_neon(found);
#else
    uint64_t mask = 0;
    for (unsigned first = 0; first < 64; first += 16)
        mask |= (uint64_t)mask_16(bytes + first, wanted) << first;
    return mask;
#endif
}

typedef uint64_t mask_64_leaf(const uint8_t *bytes, uint8_t wanted);

#ifdef __x86_64__
TARGET_AVX2 static inline uint64_t mask_64_avx2(const uint8_t *bytes, uint8_t wanted)
{
    uint64_t mask = 0;
    for (unsigned half = 0; half < 64; half += 32) {
        const __m256i found = _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)(bytes + half)),
                                                _mm256_set1_epi8((char)wanted));
        mask |= (uint64_t)(uint32_t)_mm256_movemask_epi8(found) << half;
    }
    return mask;
}

TARGET_AVX512 static inline uint64_t mask_64_avx512(const uint8_t *bytes, uint8_t wanted)
{
    return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(bytes), _mm512_set1_epi8((char)wanted));
}
#endif

/* The first `count` bits, of 1 to 64. */
static inline uint64_t mask_of_first(size_t count)
{
    return UINT64_MAX >> (64 - count);
}

/* Bit i becomes the parity of bits 0 to i: of quotes, whether byte i is within a pair. */
static inline uint64_t running_parity(uint64_t mask)
{
    for (unsigned shift = 1; shift < 64; shift *= 2)
        mask ^= mask << shift;
    return mask;
}

/* The first byte in [at, end) that is `one` or `other`; else `end`. */
static inline const uint8_t *find_either(const uint8_t *at, const uint8_t *end, uint8_t one, uint8_t other)
{
    for (; at < end; at += 16) {
        const unsigned mask = mask_16(at, one) | mask_16(at, other);
        if (mask) {
            at += __builtin_ctz(mask);
            break;
        }
    }
    return at < end ? at : end;
}

/* For a byte that is near: memchr takes longer to start. */
static inline const uint8_t *find_near(const uint8_t *at, const uint8_t *end, uint8_t wanted)
{
    return find_either(at, end, wanted, wanted);
}

uint64_t count_bytes(struct span text, uint8_t wanted);

/* In a row of backslashes, every other one begins an escape. Adding a row's first bit clears the
 * row, which singles out the rows that start at odd positions. */
static inline uint64_t escape_starts(uint64_t backslashes)
{
    const uint64_t odd = 0xaaaaaaaaaaaaaaaa, row_starts = backslashes & ~(backslashes << 1);
    const uint64_t odd_rows = backslashes & ~(backslashes + (row_starts & odd));
    return (odd_rows & odd) | (backslashes & ~odd_rows & ~odd);
}

#endif
