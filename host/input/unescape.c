#include "input/unescape.h"

#include "base/numbers.h"
#include "base/simd.h"
#include "input/byte_masks.h"
#include <unicode/utf16.h>
#include <unicode/utf8.h>

/* What the letter after a backslash stands for; 0 for `u` and for what is invalid. */
static const uint8_t meanings[128] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                      ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};

/* The value of the \uXXXX at `at`, or -1. */
static int32_t code_unit(const uint8_t *at, const uint8_t *end)
{
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return -1;
    int32_t value = 0;
    bool valid = true;
    for (int i = 2; i < 6; i++) {
        valid &= (uint8_t)(at[i] - '0') < 10 || (uint8_t)((at[i] | 0x20) - 'a') < 6;
        value = value << 4 | ((at[i] & 15) + 9 * (at[i] >> 6));
    }
    return valid ? value : -1;
}

/* Decodes byte by byte until *in reaches `stop`. */
static uint8_t *unescape_bytes(const uint8_t **in, const uint8_t *stop, const uint8_t *end, uint8_t *out)
{
    const uint8_t *at = *in;
    while (at < stop) {
        if (*at != '\\') {
            *out++ = *at++;
        } else if (at + 1 < end && at[1] < 128 && meanings[at[1]]) {
            *out++ = meanings[at[1]];
            at += 2;
        } else {
            int32_t character = code_unit(at, end);
            if (character < 0)
                return NULL;
            at += 6;
            const int32_t trail = U16_IS_LEAD(character) ? code_unit(at, end) : -1;
            if (U16_IS_TRAIL(trail)) {
                character = U16_GET_SUPPLEMENTARY(character, trail);
                at += 6;
            }
            size_t size = 0;
            U8_APPEND_UNSAFE(out, size, U_IS_SURROGATE(character) ? ' ' : character);
            out += size;
        }
    }
    *in = at;
    return out;
}

static uint8_t *unescape_portable(struct span text, uint8_t *out)
{
    const uint8_t *end = text.data + text.size;
    return unescape_bytes(&text.data, end, end, out);
}

#ifdef __x86_64__
#include <immintrin.h>
#include <pthread.h>

/* Replaces the `escaped` bytes by their meanings and writes the `kept` bytes, side by side.
 * False if an escaped byte has no entry in `meanings`. */
typedef bool squeeze_leaf(const uint8_t *block, uint64_t escaped, uint64_t kept, uint8_t *out);

/* Steps by exactly 64 bytes, so that no block's address waits for the block before. */
ALWAYS_INLINE uint8_t *unescape_blocks(struct span text, uint8_t *out, mask_64_leaf *mask_of,
                                       squeeze_leaf *squeeze)
{
    const uint8_t *at = text.data, *end = at + text.size;
    uint64_t carried = 0; /* 1 if the block before ended on an escape's backslash. */
    while (at < end) {
        const uint64_t inside = end - at < 64 ? ((uint64_t)1 << (end - at)) - 1 : UINT64_MAX;
        const uint64_t starts = escape_starts(mask_of(at, '\\') & inside & ~carried), kept = inside & ~starts;
        if (__builtin_expect(squeeze(at, starts << 1 | carried, kept, out), 1)) {
            out += __builtin_popcountll(kept);
            at += 64;
            carried = starts >> 63;
            continue;
        }
        const uint8_t *stop = end - at < 64 ? end : at + 64;
        at -= carried;
        carried = 0;
        out = unescape_bytes(&at, stop, end, out);
        if (!out)
            break;
    }
    return out;
}

/* For each mask of eight bits, the positions of its set bits. */
static uint64_t gathers[256];

static void fill_gathers(void)
{
    for (unsigned mask = 0; mask < COUNT_OF(gathers); mask++)
        for (unsigned bit = 8; bit--;)
            if (mask >> bit & 1)
                gathers[mask] = gathers[mask] << 8 | bit;
}

TARGET_AVX2 static inline __m256i meanings_avx2(__m256i bytes)
{
    __m256i found = _mm256_setzero_si256();
    static const uint8_t rows[] = {0x20, 0x50, 0x60, 0x70}; /* Those of `meanings` that have entries. */
    for (unsigned i = 0; i < COUNT_OF(rows); i++) {
        /* Bytes of other rows get their top bit set, for which the shuffle gives 0. */
        const __m256i column = _mm256_adds_epu8(_mm256_xor_si256(bytes, _mm256_set1_epi8((char)rows[i])),
                                                _mm256_set1_epi8(0x70));
        const __m256i row = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)(meanings + rows[i])));
        found = _mm256_or_si256(found, _mm256_shuffle_epi8(row, column));
    }
    return found;
}

TARGET_AVX2 static inline __m256i bytes_of_mask_avx2(uint32_t mask)
{
    const __m256i spread = _mm256_shuffle_epi8(
        _mm256_set1_epi32((int)mask),
        _mm256_setr_epi64x(0, 0x0101010101010101, 0x0202020202020202, 0x0303030303030303));
    const __m256i bits = _mm256_set1_epi64x((long long)0x8040201008040201);
    return _mm256_cmpeq_epi8(_mm256_and_si256(spread, bits), bits);
}

TARGET_AVX2 static inline bool squeeze_avx2(const uint8_t *block, uint64_t escaped, uint64_t kept,
                                            uint8_t *out)
{
    uint8_t replaced[64];
    for (unsigned half = 0; half < 64; half += 32) {
        const __m256i bytes = _mm256_loadu_si256((const void *)(block + half)), meant = meanings_avx2(bytes);
        const uint32_t here = (uint32_t)(escaped >> half);
        if (here & (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(meant, _mm256_setzero_si256())))
            return false;
        _mm256_storeu_si256((void *)(replaced + half),
                            _mm256_blendv_epi8(bytes, meant, bytes_of_mask_avx2(here)));
    }
    for (unsigned first = 0; first < 64; first += 8) {
        const uint8_t mask = (uint8_t)(kept >> first);
        _mm_storeu_si64(out,
                        _mm_shuffle_epi8(_mm_loadu_si64(replaced + first), _mm_loadu_si64(&gathers[mask])));
        out += __builtin_popcount(mask);
    }
    return true;
}

TARGET_AVX2 static uint8_t *unescape_avx2(struct span text, uint8_t *out)
{
    return unescape_blocks(text, out, mask_64_avx2, squeeze_avx2);
}

TARGET_AVX512 static inline bool squeeze_avx512(const uint8_t *block, uint64_t escaped, uint64_t kept,
                                                uint8_t *out)
{
    const __m512i bytes = _mm512_loadu_si512(block);
    const __m512i meant =
        _mm512_permutex2var_epi8(_mm512_loadu_si512(meanings), bytes, _mm512_loadu_si512(meanings + 64));
    _mm512_storeu_si512(out, _mm512_maskz_compress_epi8(kept, _mm512_mask_mov_epi8(bytes, escaped, meant)));
    return !(escaped & (_mm512_testn_epi8_mask(meant, meant) | _mm512_movepi8_mask(bytes)));
}

TARGET_AVX512 static uint8_t *unescape_avx512(struct span text, uint8_t *out)
{
    return unescape_blocks(text, out, mask_64_avx512, squeeze_avx512);
}
#endif

unescape_fn *unescape_select(void)
{
#ifdef __x86_64__
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const enum simd_level level = simd_level();
    if (level == SIMD_AVX512)
        return unescape_avx512;
    if (level == SIMD_AVX2 && pthread_once(&once, fill_gathers) == 0)
        return unescape_avx2;
#endif
    return unescape_portable;
}
