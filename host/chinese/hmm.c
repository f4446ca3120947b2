/* Viterbi's algorithm. Each state can follow two others. Ties are common, since the score of a
 * character that the model lacks swallows all else, and as in jieba the later state wins them. */
#include "chinese/hmm.h"

static const uint8_t predecessors[STATE_COUNT][2] = {
    [STATE_BEGIN] = {STATE_END, STATE_SINGLE},
    [STATE_END] = {STATE_BEGIN, STATE_MIDDLE},
    [STATE_MIDDLE] = {STATE_BEGIN, STATE_MIDDLE},
    [STATE_SINGLE] = {STATE_END, STATE_SINGLE},
};

void hmm_cut(const struct hmm *hmm, const uint16_t *letters, size_t count, uint8_t *begins)
{
    uint8_t *choices = begins; /* A bit for each state: which predecessor is best. */
    double scores[STATE_COUNT];
    for (unsigned state = 0; state < STATE_COUNT; state++)
        scores[state] = hmm->start[state] + hmm->emit[letters[0]][state];
    for (size_t i = 1; i < count; i++) {
        double next[STATE_COUNT];
        unsigned chosen = 0;
        for (unsigned state = 0; state < STATE_COUNT; state++) {
            const unsigned a = predecessors[state][0], b = predecessors[state][1];
            const double emit = hmm->emit[letters[i]][state];
            const double after_a = scores[a] + hmm->transition[a][state] + emit;
            const double after_b = scores[b] + hmm->transition[b][state] + emit;
            chosen |= (unsigned)(after_b >= after_a) << state;
            next[state] = after_a > after_b ? after_a : after_b;
        }
        choices[i] = (uint8_t)chosen;
        memcpy(scores, next, sizeof scores);
    }

    unsigned state = predecessors[STATE_BEGIN][scores[STATE_SINGLE] >= scores[STATE_END]];
    for (size_t i = count - 1; i; i--) {
        const unsigned before = predecessors[state][choices[i] >> state & 1];
        begins[i] = state == STATE_BEGIN || state == STATE_SINGLE;
        state = before;
    }
    begins[0] = true;
}
