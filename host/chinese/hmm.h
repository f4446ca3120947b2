/* Finds words that the dictionary lacks, by jieba's hidden Markov model. */
#ifndef UPEND_CHINESE_HMM_H
#define UPEND_CHINESE_HMM_H
#include "chinese/tables.h"

/* Sets begins[i] to whether a word begins at letter i of one or more. */
void hmm_cut(const struct hmm *hmm, const uint16_t *letters, size_t count, uint8_t *begins);

#endif
