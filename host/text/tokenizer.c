/* Each block of 64 bytes becomes a mask of the bytes that belong to tokens, and the edges of
 * that mask are the tokens' starts and ends. Each analyzer has its own way to that mask. */
#include "text/tokenizer.h"

#include "base/utf8.h"
#include "text/characters.h"
#include "text/tokenizer_leaves.h"
#include "text/word_rules.h"

enum { LEAF_SPARE_POSITIONS = 32 };

struct leaves {
    fold_leaf *fold;
    range_leaf *range;
    pair_leaf *pairs;
    positions_leaf *positions;
};

struct block {
    struct span window;
    size_t offset;
    const uint8_t *bytes;
    uint8_t *folded;
    uint64_t inside; /* The bytes before the window's end. */
};

struct marks {
    uint64_t word;
    uint64_t forced_edge; /* A token ends before this byte even if a word goes on. */
};

/* What a block leaves to the next. Starts zeroed. */
struct carry {
    struct marks spilled;                   /* By a character near the block's end. */
    uint64_t han, letter, digit, non_ascii; /* 1 if the block's last byte is such. */
    uint64_t needs_rules;                   /* Not 0 once a block may hold what the masks get wrong. */
};

/* Masks of one block in the low half, and what spills from it in the high half. */
struct wide_marks {
    unsigned __int128 word, forced_edge;
};

/* Classifies the characters that begin in `left`, one by one. `after_han` has the bytes that follow
 * a word of the segmenter. */
static void mark_characters(struct span window, size_t offset, uint64_t left, uint64_t after_han,
                            struct wide_marks *marks)
{
    while (left) {
        const unsigned first = (unsigned)__builtin_ctzll(left);
        size_t next = offset + first;
        const enum character_class class = character_class(utf8_next_valid(window.data, &next));
        if (class == CHARACTER_ALONE) {
            size_t after_mark = next;
            if (next < window.size &&
                character_class(utf8_next_valid(window.data, &after_mark)) == CHARACTER_MARK)
                next = after_mark;
        }
        const unsigned bytes = (unsigned)(next - offset - first);
        const unsigned __int128 covered = (unsigned __int128)((1U << bytes) - 1) << first;
        const unsigned __int128 both_edges = (unsigned __int128)(1U << bytes | 1) << first;
        if (class != CHARACTER_BREAK)
            marks->word |= covered;
        if (class == CHARACTER_ALONE)
            marks->forced_edge |= both_edges;
        else if (class == CHARACTER_MARK && after_han >> first & 1) /* The word's end moves past its mark. */
            marks->forced_edge = (marks->forced_edge | both_edges) & ~covered;
        left &= ~(uint64_t)covered;
    }
}

/* Classifies the characters of three bytes that begin in `leads`, without a branch on their classes. Returns
 * those that it has marked. It leaves any that needs its neighbour: a mark after a word of the segmenter, and
 * a character that stands alone unless it is clear that no mark follows. */
ALWAYS_INLINE uint64_t mark_triples(const uint8_t *bytes, uint64_t leads, uint64_t non_ascii,
                                    uint64_t after_han, struct wide_marks *marks)
{
    _Static_assert(CHARACTER_WORD == 1 && CHARACTER_MARK == 2 && CHARACTER_ALONE == 3, "two bits a class");
    leads &= UINT64_MAX >> 1;
    uint64_t classes = 0;
    for (uint64_t left = leads; left; left &= left - 1) {
        const unsigned first = (unsigned)__builtin_ctzll(left);
        const uint8_t *at = bytes + first;
        classes |= (uint64_t)character_class((at[0] << 12) + (at[1] << 6) + at[2] - 0xe2080) << first;
    }
    const uint64_t low = classes & leads, high = classes >> 1 & leads, is_mark = high & ~low;
    const uint64_t before_no_mark = (~non_ascii | (leads & ~is_mark)) >> 3;
    const uint64_t done = leads & ~(is_mark & after_han) & ~(low & high & ~before_no_mark);
    const uint64_t alone = low & high & done;
    marks->word |= (unsigned __int128)((low | high) & done) * 7;
    marks->forced_edge |= alone | alone << 3;
    return done;
}

/* `han` is what the segmenter has found in the block, or NULL. */
ALWAYS_INLINE struct marks mark_standard(struct leaves leaves, struct block block,
                                         const uint64_t **two_byte_words, const struct chinese_block *han,
                                         struct carry *carry)
{
    const struct block_masks masks = leaves.fold(block.bytes, block.folded);
    struct marks marks = {masks.alphanumeric & block.inside, 0};
    uint64_t left = masks.non_ascii & block.inside, after_han = 0;
    if (han) {
        marks = (struct marks){marks.word | han->words, han->edges};
        left &= ~han->words;
        after_han = han->words << 1 | carry->han;
        carry->han = han->words >> 63;
    }
    if (__builtin_expect(!(left | carry->spilled.forced_edge), 1))
        return marks;

    struct wide_marks wide = {marks.word | carry->spilled.word,
                              marks.forced_edge | carry->spilled.forced_edge};
    if (left) {
        if (__builtin_expect(!*two_byte_words, 0)) /* Only now, so that a query in ASCII need not load ICU. */
            *two_byte_words = characters_of_two_bytes();
        const struct pair_masks pairs = leaves.pairs(block.bytes, *two_byte_words);
        const uint64_t leads = pairs.leads & left & ~after_han, word_leads = pairs.word_leads & leads;
        wide.word |= word_leads | (unsigned __int128)word_leads << 1;
        left &= ~(leads | leads << 1 | utf8_is_continuation(block.bytes[0]));
    }
    if (left) {
        const uint64_t done = mark_triples(block.bytes, leaves.range(block.bytes, 0xe0, 16) & left,
                                           masks.non_ascii, after_han, &wide);
        left &= ~(done | leaves.range(block.bytes, 0x80, 64));
    }
    if (left) {
        struct wide_marks patched = wide; /* Only this copy need be in memory. */
        mark_characters(block.window, block.offset, left, after_han, &patched);
        wide = patched;
    }
    carry->spilled = (struct marks){(uint64_t)(wide.word >> 64), (uint64_t)(wide.forced_edge >> 64)};
    return (struct marks){(uint64_t)wide.word, (uint64_t)wide.forced_edge};
}

/* UAX #29 within ASCII. All that is outside it counts as a word, together with its neighbours, so
 * that no token is cut before apply_rules sees it. */
ALWAYS_INLINE struct marks mark_english(struct leaves leaves, struct block block, struct carry *carry)
{
    const uint8_t *bytes = block.bytes, next = block.offset + 64 < block.window.size ? bytes[64] : 0;
    const uint64_t digit = leaves.range(bytes, '0', 10) & block.inside,
                   connector = leaves.range(bytes, '_', 1);
    const uint64_t mid_both = leaves.range(bytes, '.', 1) | leaves.range(bytes, '\'', 1);
    const uint64_t mid_letter = mid_both | leaves.range(bytes, ':', 1);
    const uint64_t mid_number = mid_both | leaves.range(bytes, ',', 1) | leaves.range(bytes, ';', 1);
    const struct block_masks masks = leaves.fold(bytes, block.folded);
    const uint64_t letter = masks.alphanumeric & block.inside & ~digit,
                   non_ascii = masks.non_ascii & block.inside;

    const uint64_t before_letter = letter >> 1 | (uint64_t)((uint8_t)((next | 0x20) - 'a') < 26) << 63;
    const uint64_t before_digit = digit >> 1 | (uint64_t)((uint8_t)(next - '0') < 10) << 63;
    const uint64_t before_non_ascii = non_ascii >> 1 | (uint64_t)(next >> 7) << 63;
    const uint64_t word = block.inside & (letter | digit | connector |
                                          (mid_letter & (letter << 1 | carry->letter) & before_letter) |
                                          (mid_number & (digit << 1 | carry->digit) & before_digit) |
                                          non_ascii | non_ascii << 1 | carry->non_ascii | before_non_ascii);
    carry->letter = letter >> 63;
    carry->digit = digit >> 63;
    carry->non_ascii = non_ascii >> 63;
    /* Underscores alone are no token: adding the first of those that begin a token gives the byte after the
     * last. A token that is too long fills a block. */
    const uint64_t joining = connector & word, after_leading = joining + (joining & ~(word << 1));
    const bool may_end_alone = (after_leading < joining) & !((before_letter | before_digit) >> 63);
    carry->needs_rules |= non_ascii | (after_leading & ~word) | may_end_alone | (word == UINT64_MAX);
    return (struct marks){word, 0};
}

/* Replaces each token that the masks may have got wrong by those that the rules find in it. */
static void apply_rules(struct tokenizer *tokenizer)
{
    uint32_t *starts = tokenizer->ends + tokenizer->room, *ends = starts + tokenizer->room;
    size_t count = 0;
    for (size_t i = 0; i < tokenizer->count; i++) {
        struct span rest = tokenizer_spelling(tokenizer, i);
        if (rest.size <= WORD_MAX_UNITS && rest.data[rest.size - 1] != '_' && utf8_is_ascii(rest)) {
            starts[count] = tokenizer->starts[i];
            ends[count++] = tokenizer->ends[i];
            continue;
        }
        for (struct span token; (token = word_rules_next(&rest)).size; count++) {
            starts[count] = (uint32_t)(token.data - tokenizer->text);
            ends[count] = starts[count] + (uint32_t)token.size;
        }
    }
    tokenizer->starts = starts;
    tokenizer->ends = ends;
    tokenizer->count = count;
}

ALWAYS_INLINE void scan(struct tokenizer *tokenizer, struct span window, enum analyzer_kind kind,
                        struct leaves leaves)
{
    uint8_t *folded = tokenizer->folded.data;
    uint32_t *starts = tokenizer->starts, *ends = tokenizer->ends;
    struct carry carry = {0};
    uint64_t word_before = 0;

    /* The loop covers one byte more than the window, where the last token ends. */
    for (size_t offset = 0; offset <= window.size; offset += 64) {
        const size_t left = window.size - offset;
        const struct block block = {window, offset, window.data + offset, folded + offset,
                                    left < 64 ? ((uint64_t)1 << left) - 1 : UINT64_MAX};
        struct marks marks = {0};
        if (kind == ANALYZER_WHITESPACE)
            marks.word =
                block.inside & ~(leaves.range(block.bytes, ' ', 1) | leaves.range(block.bytes, '\t', 5));
        else if (kind == ANALYZER_ENGLISH)
            marks = mark_english(leaves, block, &carry);
        else
            marks = mark_standard(leaves, block, &tokenizer->two_byte_words,
                                  kind == ANALYZER_CHINESE ? tokenizer->han + offset / 64 : NULL, &carry);

        const uint64_t follows_word = marks.word << 1 | word_before;
        const uint64_t start_mask = marks.word & (~follows_word | marks.forced_edge);
        const uint64_t end_mask = follows_word & (~marks.word | marks.forced_edge);
        word_before = marks.word >> 63;
        leaves.positions(start_mask, (uint32_t)offset, starts);
        leaves.positions(end_mask, (uint32_t)offset, ends);
        starts += __builtin_popcountll(start_mask);
        ends += __builtin_popcountll(end_mask);
    }
    tokenizer->text = kind == ANALYZER_WHITESPACE ? window.data : folded;
    tokenizer->count = (size_t)(ends - tokenizer->ends);
    if (carry.needs_rules)
        apply_rules(tokenizer);
}

#define DEFINE_SCAN(level, target)                                                                           \
    target static void scan_##level(struct tokenizer *tokenizer, struct span window)                         \
    {                                                                                                        \
        const struct leaves leaves = {fold_##level, range_##level, pairs_##level, positions_##level};        \
        if (tokenizer->analyzer->kind == ANALYZER_WHITESPACE)                                                \
            scan(tokenizer, window, ANALYZER_WHITESPACE, leaves);                                            \
        else if (tokenizer->analyzer->kind == ANALYZER_ENGLISH)                                              \
            scan(tokenizer, window, ANALYZER_ENGLISH, leaves);                                               \
        else if (tokenizer->han)                                                                             \
            scan(tokenizer, window, ANALYZER_CHINESE, leaves);                                               \
        else                                                                                                 \
            scan(tokenizer, window, ANALYZER_STANDARD, leaves);                                              \
    }

SIMD_EACH_LEVEL(DEFINE_SCAN)

void tokenizer_init(struct tokenizer *tokenizer, const struct analyzer *analyzer)
{
    *tokenizer = (struct tokenizer){.analyzer = analyzer, .scan = SIMD_PICK(scan, simd_level())};
}

void tokenizer_free(struct tokenizer *tokenizer)
{
    buffer_free(&tokenizer->folded);
    buffer_free(&tokenizer->positions);
    chinese_cutter_free(&tokenizer->cutter);
}

/* Two tokens take at least three bytes. Where text without a cut is one token, the rest of a long
 * window needs no room. */
static bool make_room(struct tokenizer *tokenizer, size_t window_bytes)
{
    const struct analyzer *analyzer = tokenizer->analyzer;
    const bool may_hold_many =
        window_bytes > 2 * WINDOW_BYTES && analyzer_uncut_max_bytes(analyzer) == SIZE_MAX;
    tokenizer->room = (may_hold_many ? window_bytes : 2 * WINDOW_BYTES) / 3 * 2 + 2 + LEAF_SPARE_POSITIONS;
    const size_t arrays = analyzer->kind == ANALYZER_ENGLISH ? 4 : 2;
    if (!buffer_reserve(&tokenizer->positions, arrays * tokenizer->room * sizeof(uint32_t)))
        return false;
    tokenizer->starts = BUFFER_ITEMS(&tokenizer->positions, uint32_t);
    tokenizer->ends = tokenizer->starts + tokenizer->room;
    return buffer_reserve(&tokenizer->folded, window_bytes);
}

enum upend_status tokenizer_next(struct tokenizer *tokenizer, struct span *text, struct upend_error *err)
{
    const struct analyzer *analyzer = tokenizer->analyzer;
    const struct span window = span_head(
        *text, text->size <= WINDOW_BYTES ? text->size : analyzer_next_cut(analyzer, *text, WINDOW_BYTES));
    if (!make_room(tokenizer, window.size) ||
        (analyzer->chinese && !(tokenizer->han = chinese_cut(analyzer->chinese, &tokenizer->cutter, window))))
        return FAIL_MEMORY(err, "a long word");
    tokenizer->scan(tokenizer, window);
    memset(tokenizer->starts + tokenizer->count, 0, SPARE_TOKENS * sizeof *tokenizer->starts);
    memset(tokenizer->ends + tokenizer->count, 0, SPARE_TOKENS * sizeof *tokenizer->ends);
    *text = span_after(*text, window.size);
    return UPEND_OK;
}
