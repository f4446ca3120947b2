/* The tokenizer's three leaves for each instruction set. All work on a block of 64 bytes, and
 * bit i of a mask stands for byte i. The portable ones are the reference. */
#ifndef UPEND_TEXT_TOKENIZER_LEAVES_H
#define UPEND_TEXT_TOKENIZER_LEAVES_H
#include "base/simd.h"
#include "base/span.h"

struct block_masks {
    uint64_t alphanumeric; /* ASCII letters and digits. */
    uint64_t non_ascii;
};

/* Classifies the block and copies it to `folded` with ASCII letters in lower case. */
typedef struct block_masks fold_leaf(const uint8_t *block, uint8_t *folded);

/* The bytes that are ASCII white space. */
typedef uint64_t space_leaf(const uint8_t *block);

/* Writes base + i for each of at most 32 set bits i, and may write up to 32 entries in all. */
typedef void positions_leaf(uint64_t mask, uint32_t base, uint32_t *out);

static inline struct block_masks fold_portable(const uint8_t *block, uint8_t *folded)
{
    struct block_masks masks = {0};
    for (unsigned i = 0; i < 64; i++) {
        const bool letter = (uint8_t)((block[i] | 0x20) - 'a') < 26, digit = (uint8_t)(block[i] - '0') < 10;
        folded[i] = block[i] | (uint8_t)(letter << 5);
        masks.alphanumeric |= (uint64_t)(letter | digit) << i;
        masks.non_ascii |= (uint64_t)(block[i] >> 7) << i;
    }
    return masks;
}

static inline uint64_t space_portable(const uint8_t *block)
{
    uint64_t mask = 0;
    for (unsigned i = 0; i < 64; i++)
        mask |= (uint64_t)is_ascii_space(block[i]) << i;
    return mask;
}

static inline void positions_portable(uint64_t mask, uint32_t base, uint32_t *out)
{
    for (; mask; mask &= mask - 1)
        *out++ = base + (uint32_t)__builtin_ctzll(mask);
}

#ifdef __x86_64__
#include <immintrin.h>

/* AVX2 orders only signed bytes, so slide `first` down to INT8_MIN. */
TARGET_AVX2 static inline __m256i in_range_avx2(__m256i bytes, char first, char count)
{
    const __m256i slid = _mm256_add_epi8(bytes, _mm256_set1_epi8((char)(128 - first)));
    return _mm256_cmpgt_epi8(_mm256_set1_epi8((char)(INT8_MIN + count)), slid);
}

TARGET_AVX2 static inline uint64_t mask_avx2(__m256i bytes, unsigned shift)
{
    return (uint64_t)(uint32_t)_mm256_movemask_epi8(bytes) << shift;
}

TARGET_AVX2 static inline struct block_masks fold_avx2(const uint8_t *block, uint8_t *folded)
{
    const __m256i case_bit = _mm256_set1_epi8(0x20);
    struct block_masks masks = {0};
    for (unsigned half = 0; half < 64; half += 32) {
        const __m256i bytes = _mm256_loadu_si256((const void *)(block + half));
        const __m256i letters = in_range_avx2(_mm256_or_si256(bytes, case_bit), 'a', 26);
        _mm256_storeu_si256((void *)(folded + half),
                            _mm256_or_si256(bytes, _mm256_and_si256(letters, case_bit)));
        masks.alphanumeric |= mask_avx2(_mm256_or_si256(letters, in_range_avx2(bytes, '0', 10)), half);
        masks.non_ascii |= mask_avx2(bytes, half);
    }
    return masks;
}

TARGET_AVX2 static inline uint64_t space_avx2(const uint8_t *block)
{
    uint64_t mask = 0;
    for (unsigned half = 0; half < 64; half += 32) {
        const __m256i bytes = _mm256_loadu_si256((const void *)(block + half));
        const __m256i blanks = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(' '));
        mask |= mask_avx2(_mm256_or_si256(blanks, in_range_avx2(bytes, '\t', 5)), half);
    }
    return mask;
}

/* Text has about ten tokens to a block, so fixed rounds of 14 keep the branch predictable. */
TARGET_AVX2 static inline void positions_avx2(uint64_t mask, uint32_t base, uint32_t *out)
{
#pragma GCC unroll 14
    for (unsigned i = 0; i < 14; i++, mask = _blsr_u64(mask)) {
        uint32_t position = base + (uint32_t)_tzcnt_u64(mask);
        __asm__("" : "+r"(position)); /* Gathering these into a vector is slower than storing each. */
        out[i] = position;
    }
    positions_portable(mask, base, out + 14);
}

TARGET_AVX512 static inline uint64_t in_range_avx512(__m512i bytes, char first, char count)
{
    return _mm512_cmplt_epu8_mask(_mm512_sub_epi8(bytes, _mm512_set1_epi8(first)), _mm512_set1_epi8(count));
}

TARGET_AVX512 static inline struct block_masks fold_avx512(const uint8_t *block, uint8_t *folded)
{
    const __m512i bytes = _mm512_loadu_si512(block), lower = _mm512_or_si512(bytes, _mm512_set1_epi8(0x20));
    const uint64_t letters = in_range_avx512(lower, 'a', 26);
    _mm512_storeu_si512(folded, _mm512_mask_mov_epi8(bytes, letters, lower));
    return (struct block_masks){letters | in_range_avx512(bytes, '0', 10), _mm512_movepi8_mask(bytes)};
}

TARGET_AVX512 static inline uint64_t space_avx512(const uint8_t *block)
{
    const __m512i bytes = _mm512_loadu_si512(block);
    return _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(' ')) | in_range_avx512(bytes, '\t', 5);
}

TARGET_AVX512 static inline void positions_avx512(uint64_t mask, uint32_t base, uint32_t *out)
{
    const __m512i numbers =
        _mm512_setr_epi64(0x0706050403020100, 0x0f0e0d0c0b0a0908, 0x1716151413121110, 0x1f1e1d1c1b1a1918,
                          0x2726252423222120, 0x2f2e2d2c2b2a2928, 0x3736353433323130, 0x3f3e3d3c3b3a3938);
    const __m512i packed = _mm512_maskz_compress_epi8(mask, numbers), bases = _mm512_set1_epi32((int)base);
    _mm512_storeu_si512(out, _mm512_add_epi32(bases, _mm512_cvtepu8_epi32(_mm512_castsi512_si128(packed))));
    if (__builtin_popcountll(mask) > 16)
        _mm512_storeu_si512(
            out + 16, _mm512_add_epi32(bases, _mm512_cvtepu8_epi32(_mm512_extracti32x4_epi32(packed, 1))));
}
#endif

#endif
