/* A letter's score is the greatest sum of weights over the ways to cut the rest of its run. Sums
 * are taken from the run's end and the longer word wins a tie, as in jieba: rounding decides
 * between ways that differ only in order.
 *
 * Whether a word goes on is a coin toss to a branch predictor. So a chunk's short words are looked
 * up one length at a time, and compared, without branches. */
#include "chinese/route.h"

#include "base/simd.h"
#include <float.h>

enum {
    CHUNK_LETTERS = 512,
    SHORT_LETTERS = 4, /* 98% of jieba's words are no longer. */
    VECTOR_LETTERS = 16,
    RING_SCORES = WORD_MAX_CHARACTERS + 1,
};

_Static_assert(ROUTE_SPARE_LETTERS >= VECTOR_LETTERS + SHORT_LETTERS, "walks go past the last break");

struct chunk {
    uint32_t values[SHORT_LETTERS][CHUNK_LETTERS]; /* [n - 1][i] is that of the n letters from i. */
    uint32_t goes_on[CHUNK_LETTERS];               /* Not 0 if a longer word may begin at the letter. */
};

/* A walk starts at every letter and takes every step, even after it has left the trie. That lets
 * all but the loads of the slots be vectors. */
ALWAYS_INLINE void walk_all(const struct trie trie, bool is_first, const uint16_t *letters, size_t count,
                            struct chunk *restrict chunk)
{
    uint32_t bases[CHUNK_LETTERS], offsets[CHUNK_LETTERS];
    uint64_t slots[CHUNK_LETTERS];
    for (size_t i = 0; i < count; i++)
        bases[i] = ROOT_BASE;
    for (size_t depth = 0; depth < SHORT_LETTERS; depth++, letters++) {
        uint32_t *values = chunk->values[depth];
        for (size_t i = 0; i < count; i++)
            offsets[i] = trie_offset(&trie, bases[i], letters[i]);
        for (size_t i = 0; i < count; i++)
            slots[i] = load_u64(trie.slots + offsets[i]);
        for (size_t i = 0; i < count; i++) {
            const struct node node = trie_unpack(&trie, slots[i], letters[i]);
            values[i] = is_first || node.value > values[i] ? node.value : values[i];
            bases[i] = node.base;
        }
    }
    for (size_t i = 0; i < count; i++)
        chunk->goes_on[i] = is_first ? bases[i] : bases[i] | chunk->goes_on[i];
}

VECTORIZED static void find_short_words(const struct chinese *chinese, const uint16_t *letters, size_t count,
                                        struct chunk *restrict chunk)
{
    count = divide_up(count, VECTOR_LETTERS) * VECTOR_LETTERS;
    walk_all(chinese->tries[0], true, letters, count, chunk);
    if (chinese->trie_count > 1)
        walk_all(chinese->tries[1], false, letters, count, chunk);
    for (size_t i = 0; i < count; i++) /* This sends them to choose_slowly. */
        chunk->values[0][i] &= -(uint32_t)!chunk->goes_on[i];
}

/* The general case. A letter that is no word stands alone only if no word begins with it. */
static __attribute__((noinline)) double choose_slowly(const struct chinese *chinese, const uint16_t *letters,
                                                      size_t at, const double *scores, uint8_t *lengths)
{
    double best = WEIGHT_NONE;
    struct walk walk = walk_begin(chinese);
    for (size_t end = at + 1; walk_goes_on(walk); end++) {
        const double score =
            chinese->weights[walk_step(chinese, &walk, letters[end - 1])] + scores[end % RING_SCORES];
        if (score >= best) {
            best = score;
            lengths[at] = (uint8_t)(end - at);
        }
    }
    if (best != WEIGHT_NONE)
        return best;
    lengths[at] = 1;
    return chinese->unknown_weight + scores[(at + 1) % RING_SCORES];
}

static inline double greater(double a, double b)
{
    return a > b ? a : b;
}

static void choose(const struct chinese *chinese, const uint16_t *letters, size_t first, size_t end,
                   const struct chunk *chunk, double *scores, uint8_t *lengths)
{
    const double *weights = chinese->weights;
    const double break_score = chinese->break_score;
    double after1 = scores[end % RING_SCORES], after2 = scores[(end + 1) % RING_SCORES];
    double after3 = scores[(end + 2) % RING_SCORES], after4 = scores[(end + 3) % RING_SCORES];
    for (size_t at = end; at-- > first;) {
        const size_t i = at - first;
        double best;
        if (__builtin_expect(weights[chunk->values[0][i]] < -DBL_MAX, 0)) {
            best = choose_slowly(chinese, letters, at, scores, lengths);
        } else {
            const double one = weights[chunk->values[0][i]] + after1,
                         two = weights[chunk->values[1][i]] + after2;
            const double three = weights[chunk->values[2][i]] + after3,
                         four = weights[chunk->values[3][i]] + after4;
            const double from_three = greater(three, four), from_two = greater(two, from_three);
            const unsigned past_one = from_two >= one, past_two = past_one & (from_three >= two);
            lengths[at] = (uint8_t)(1 + past_one + past_two + (past_two & (four >= three)));
            best = greater(one, from_two);
            /* Only a break's score is positive. The run before it starts from 0. */
            best = best < break_score ? best : break_score;
        }
        scores[at % RING_SCORES] = best;
        after4 = after3;
        after3 = after2;
        after2 = after1;
        after1 = best;
    }
}

void route_find(const struct chinese *chinese, const uint16_t *letters, size_t count, uint8_t *lengths)
{
    double scores[RING_SCORES] = {0};
    for (size_t end = count, first; end; end = first) {
        first = end - min_u64(end, CHUNK_LETTERS);
        struct chunk chunk;
        find_short_words(chinese, letters + first, end - first, &chunk);
        choose(chinese, letters, first, end, &chunk, scores, lengths);
    }
}
