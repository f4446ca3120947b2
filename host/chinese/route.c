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

/* values[i][n - 1] is that of the n letters from i. */
typedef uint32_t short_values[SHORT_LETTERS];

/* Lists the letters at which a longer word may begin, and returns their number. */
static size_t find_short_words(const struct trie trie, const uint16_t *letters, size_t count,
                               short_values *values, uint16_t *places)
{
    uint32_t bases[CHUNK_LETTERS];
    size_t alive = 0;
    for (size_t i = 0; i < count; i++) {
        const struct node first = trie_step(&trie, ROOT_BASE, letters[i]);
        values[i][0] = first.value > values[i][0] ? first.value : values[i][0];
        bases[alive] = first.base;
        places[alive] = (uint16_t)i;
        alive += first.base != LEAF_BASE;
    }
    for (size_t depth = 1; depth < SHORT_LETTERS; depth++) {
        const size_t walks = alive;
        for (size_t walk = 0; walk < walks; walk++)
            __builtin_prefetch(trie.slots +
                               (size_t)(bases[walk] + letters[places[walk] + depth]) * trie.shape.slot_bytes);
        alive = 0;
        for (size_t walk = 0; walk < walks; walk++) {
            const size_t i = places[walk];
            const struct node node = trie_step(&trie, bases[walk], letters[i + depth]);
            values[i][depth] = node.value > values[i][depth] ? node.value : values[i][depth];
            bases[alive] = node.base;
            places[alive] = (uint16_t)i;
            alive += node.base != LEAF_BASE;
        }
    }
    return alive;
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
                   short_values *values, double *scores, uint8_t *lengths)
{
    const double *weights = chinese->weights;
    double after1 = scores[end % RING_SCORES], after2 = scores[(end + 1) % RING_SCORES];
    double after3 = scores[(end + 2) % RING_SCORES], after4 = scores[(end + 3) % RING_SCORES];
    for (size_t at = end; at-- > first;) {
        const uint32_t *value = values[at - first];
        double best;
        if (__builtin_expect(weights[value[0]] < -DBL_MAX, 0)) {
            best = choose_slowly(chinese, letters, at, scores, lengths);
        } else {
            const double one = weights[value[0]] + after1, two = weights[value[1]] + after2;
            const double three = weights[value[2]] + after3, four = weights[value[3]] + after4;
            const double from_three = greater(three, four), from_two = greater(two, from_three);
            const unsigned past_one = from_two >= one, past_two = past_one & (from_three >= two);
            lengths[at] = (uint8_t)(1 + past_one + past_two + (past_two & (four >= three)));
            best = greater(one, from_two);
            /* Only a break's score is positive. The run before it starts from 0. */
            best = best < 0 ? best : 0;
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
        short_values values[CHUNK_LETTERS];
        uint16_t long_places[2 * CHUNK_LETTERS];
        size_t long_count = 0;
        memset(values, 0, (end - first) * sizeof *values);
        for (size_t i = 0; i < chinese->trie_count; i++)
            long_count += find_short_words(chinese->tries[i], letters + first, end - first, values,
                                           long_places + long_count);
        for (size_t i = 0; i < long_count; i++) /* This sends them to choose_slowly. */
            values[long_places[i]][0] = VALUE_NONE;
        choose(chinese, letters, first, end, values, scores, lengths);
    }
}
