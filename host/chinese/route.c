/* A letter's score is the greatest sum of weights over the ways to cut the rest of its run. Sums
 * are taken from the run's end and the longer word wins a tie, as in jieba: rounding decides
 * between ways that differ only in order.
 *
 * Whether a word goes on is a coin toss to a branch predictor. So a chunk's short words are looked
 * up one length at a time, and compared, without branches. */
#include "chinese/route.h"

#include <float.h>

enum {
    CHUNK_LETTERS = 512,
    SHORT_LETTERS = 4, /* 98% of jieba's words are no longer. */
    RING_SCORES = WORD_MAX_CHARACTERS + 1,
};

struct chunk {
    uint32_t values[SHORT_LETTERS][CHUNK_LETTERS]; /* [n - 1][i] is that of the n letters from i. */
    uint64_t goes_on[CHUNK_LETTERS / 64];          /* Bits: a longer word may begin at the letter. */
};

static inline void take_step(const struct trie *trie, uint16_t letter, uint32_t *base, uint32_t *value)
{
    const struct node node = trie_step(trie, *base, letter);
    *base = node.base;
    *value = node.value > *value ? node.value : *value;
}

/* The walks that are alive are bits, not a list. Then no store's address depends on a slot, and the
 * cache misses of many walks overlap. */
static void find_short_words(const struct trie trie, const uint16_t *letters, size_t count,
                             struct chunk *chunk)
{
    uint32_t bases[CHUNK_LETTERS];
    uint64_t alive[CHUNK_LETTERS / 64];
    const size_t groups = divide_up(count, 64);
    for (size_t group = 0; group < groups; group++) {
        uint64_t next = 0;
        for (size_t i = min_u64(count, 64 * group + 64); i-- > 64 * group;) {
            uint32_t base = ROOT_BASE;
            take_step(&trie, letters[i], &base, &chunk->values[0][i]);
            bases[i] = base;
            __builtin_prefetch(trie_slot(&trie, base, letters[i + 1]));
            next = 2 * next + (base != LEAF_BASE);
        }
        alive[group] = next;
    }
    for (size_t depth = 1; depth < SHORT_LETTERS; depth++) {
        for (size_t group = 0; group < groups; group++) {
            uint64_t next = 0;
            for (uint64_t left = alive[group]; left; left &= left - 1) {
                const size_t i = 64 * group + (size_t)__builtin_ctzll(left);
                uint32_t base = bases[i];
                take_step(&trie, letters[i + depth], &base, &chunk->values[depth][i]);
                bases[i] = base;
                if (depth + 1 < SHORT_LETTERS)
                    __builtin_prefetch(trie_slot(&trie, base, letters[i + depth + 1]));
                next |= (uint64_t)(base != LEAF_BASE) << i % 64;
            }
            alive[group] = next;
        }
    }
    for (size_t group = 0; group < groups; group++)
        chunk->goes_on[group] |= alive[group];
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
        memset(chunk.goes_on, 0, sizeof chunk.goes_on);
        for (size_t depth = 0; depth < SHORT_LETTERS; depth++)
            memset(chunk.values[depth], 0, (end - first) * sizeof(uint32_t));
        for (size_t i = 0; i < chinese->trie_count; i++)
            find_short_words(chinese->tries[i], letters + first, end - first, &chunk);
        for (size_t group = 0; group < COUNT_OF(chunk.goes_on); group++) /* These go to choose_slowly. */
            for (uint64_t left = chunk.goes_on[group]; left; left &= left - 1)
                chunk.values[0][64 * group + (size_t)__builtin_ctzll(left)] = VALUE_NONE;
        choose(chinese, letters, first, end, &chunk, scores, lengths);
    }
}
