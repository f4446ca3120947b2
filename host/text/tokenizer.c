/* Each block of 64 bytes becomes a mask of the bytes that belong to tokens, and the edges of
 * that mask are the tokens' starts and ends. Characters outside ASCII patch the mask one by one. */
#include "text/tokenizer.h"

#include "base/utf8.h"
#include "text/tokenizer_leaves.h"

/* Masks of one block in the low half. A character near its end spills into the high half. */
struct wide_masks {
    unsigned __int128 word;
    unsigned __int128 forced_edge; /* A token ends before this byte even if a word goes on. */
};

/* Classifies the characters that begin in the block at `offset`. */
static void mark_non_ascii(struct span window, size_t offset, uint64_t non_ascii, struct wide_masks *masks)
{
    while (non_ascii) {
        const unsigned first = (unsigned)__builtin_ctzll(non_ascii);
        size_t next = offset + first;
        if (utf8_is_continuation(window.data[next])) { /* Of a character that began in the block before. */
            non_ascii &= non_ascii - 1;
            continue;
        }
        const enum character_class class = character_class(utf8_next_valid(window.data, &next));
        if (class == CHARACTER_ALONE) {
            size_t after_mark = next;
            if (next < window.size &&
                character_class(utf8_next_valid(window.data, &after_mark)) == CHARACTER_MARK)
                next = after_mark;
        }
        const unsigned bytes = (unsigned)(next - offset - first);
        const unsigned __int128 covered = (unsigned __int128)((1U << bytes) - 1) << first;
        if (class != CHARACTER_BREAK)
            masks->word |= covered;
        if (class == CHARACTER_ALONE)
            masks->forced_edge |= (unsigned __int128)(1U << bytes | 1) << first;
        non_ascii &= ~(uint64_t)covered;
    }
}

/* `fold` is NULL for the whitespace analyzer. */
ALWAYS_INLINE void scan(struct tokenizer *tokenizer, struct span window, fold_leaf *fold, space_leaf *space,
                        positions_leaf *positions)
{
    uint8_t *folded = tokenizer->folded.data;
    uint32_t *starts = tokenizer->starts, *ends = tokenizer->ends;
    uint64_t word_before = 0, spilled_word = 0, spilled_edge = 0;

    /* The loop covers one byte more than the window, where the last token ends. */
    for (size_t offset = 0; offset <= window.size; offset += 64) {
        const size_t left = window.size - offset;
        const uint64_t inside = left < 64 ? ((uint64_t)1 << left) - 1 : UINT64_MAX;
        uint64_t word, forced_edge = 0;
        if (fold) {
            const struct block_masks masks = fold(window.data + offset, folded + offset);
            word = masks.alphanumeric & inside;
            if (__builtin_expect((masks.non_ascii & inside) | spilled_edge, 0)) {
                struct wide_masks wide = {word | spilled_word, spilled_edge};
                mark_non_ascii(window, offset, masks.non_ascii & inside, &wide);
                word = (uint64_t)wide.word;
                forced_edge = (uint64_t)wide.forced_edge;
                spilled_word = (uint64_t)(wide.word >> 64);
                spilled_edge = (uint64_t)(wide.forced_edge >> 64);
            }
        } else {
            word = ~space(window.data + offset) & inside;
        }

        const uint64_t follows_word = word << 1 | word_before;
        const uint64_t start_mask = word & (~follows_word | forced_edge);
        const uint64_t end_mask = follows_word & (~word | forced_edge);
        word_before = word >> 63;
        positions(start_mask, (uint32_t)offset, starts);
        positions(end_mask, (uint32_t)offset, ends);
        starts += __builtin_popcountll(start_mask);
        ends += __builtin_popcountll(end_mask);
    }
    tokenizer->text = fold ? folded : window.data;
    tokenizer->count = (size_t)(ends - tokenizer->ends);
}

#define DEFINE_SCAN(level, target)                                                                           \
    target static void scan_##level(struct tokenizer *tokenizer, struct span window)                         \
    {                                                                                                        \
        if (tokenizer->analyzer->kind == ANALYZER_WHITESPACE)                                                \
            scan(tokenizer, window, NULL, space_##level, positions_##level);                                 \
        else                                                                                                 \
            scan(tokenizer, window, fold_##level, NULL, positions_##level);                                  \
    }

DEFINE_SCAN(portable, )
#ifdef __x86_64__
DEFINE_SCAN(avx2, TARGET_AVX2)
DEFINE_SCAN(avx512, TARGET_AVX512)
#endif

void tokenizer_init(struct tokenizer *tokenizer, const struct analyzer *analyzer)
{
    *tokenizer = (struct tokenizer){.analyzer = analyzer, .scan = scan_portable};
#ifdef __x86_64__
    const enum simd_level level = simd_level();
    if (level != SIMD_PORTABLE)
        tokenizer->scan = level == SIMD_AVX512 ? scan_avx512 : scan_avx2;
#endif
}

void tokenizer_free(struct tokenizer *tokenizer)
{
    buffer_free(&tokenizer->folded);
}

enum upend_status tokenizer_next(struct tokenizer *tokenizer, struct span *text, struct upend_error *err)
{
    const size_t size =
        text->size <= WINDOW_BYTES ? text->size : analyzer_next_cut(tokenizer->analyzer, *text, WINDOW_BYTES);
    if (!buffer_reserve(&tokenizer->folded, size))
        return FAIL_MEMORY(err, "a long word");
    tokenizer->scan(tokenizer, span_head(*text, size));
    *text = span_after(*text, size);
    return UPEND_OK;
}
