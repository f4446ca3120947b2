#include "input/unescape.h"

#include "input/byte_masks.h"
#include "input/unescape_leaves.h"
#include <unicode/utf16.h>
#include <unicode/utf8.h>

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

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is undouble_fn's.
static const uint8_t *undouble_portable(const uint8_t *at, const uint8_t *end, uint8_t **out)
{
    (void)end;
    (void)out;
    return at;
}

ALWAYS_INLINE const uint8_t *undouble_blocks(const uint8_t *at, const uint8_t *end, uint8_t **out,
                                             mask_64_leaf *mask_of, squeeze_leaf *squeeze)
{
    uint8_t *to = *out;
    uint64_t carried = 0; /* 1 if the block before ended on the first quote of a pair. */
    for (; end - at > 64; at += 64) {
        const uint64_t firsts = escape_starts(mask_of(at, '"') & ~carried), kept = ~(firsts << 1 | carried);
        if (firsts & ~mask_of(at + 1, '"'))
            break;
        (void)squeeze(at, 0, kept, to);
        to += __builtin_popcountll(kept);
        carried = firsts >> 63;
    }
    *out = to;
    return at + carried;
}

#define DEFINE_LEVEL(level, target, mask_of)                                                                 \
    static target uint8_t *unescape_##level(struct span text, uint8_t *out)                                  \
    {                                                                                                        \
        return unescape_blocks(text, out, mask_of, squeeze_##level);                                         \
    }                                                                                                        \
    static target const uint8_t *undouble_##level(const uint8_t *at, const uint8_t *end, uint8_t **out)      \
    {                                                                                                        \
        return undouble_blocks(at, end, out, mask_of, squeeze_##level);                                      \
    }

#ifdef __x86_64__
DEFINE_LEVEL(avx2, TARGET_AVX2, mask_64_avx2)
DEFINE_LEVEL(avx512, TARGET_AVX512, mask_64_avx512)
#elif defined(__aarch64__)
DEFINE_LEVEL(neon, , mask_64)
#endif

unescape_fn *unescape_select(void)
{
    return SIMD_PICK(unescape, simd_level());
}

undouble_fn *undouble_select(void)
{
    return SIMD_PICK(undouble, simd_level());
}
