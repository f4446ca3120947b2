/* What is known of words: jieba's dictionary, and a user's on top of it. */
#ifndef UPEND_CHINESE_DICTIONARY_H
#define UPEND_CHINESE_DICTIONARY_H
#include "chinese/tables.h"
#include <math.h>

/* The weight of what is no word. */
#define WEIGHT_NONE (-(double)INFINITY)

/* Each user word has a value of its own, above all of jieba's. So where both tries know a word,
 * the greater value holds. */
struct chinese {
    const struct tables *tables;
    struct trie tries[2];
    size_t trie_count;
    double *weights;       /* By value: the logarithm of the word's probability. Infinite for a break. */
    double unknown_weight; /* Of a character with which no word begins. */
    double break_score;    /* 0. Against a constant, GCC would compare with a branch. */
    bool *is_banned;       /* By value: the HMM may not make this word. NULL if that is true of none. */
    struct buffer user_slots;
};

/* A walk through all tries at once. */
struct walk {
    uint32_t bases[2];
};

static inline struct walk walk_begin(const struct chinese *chinese)
{
    return (struct walk){{ROOT_BASE, chinese->trie_count > 1 ? ROOT_BASE : LEAF_BASE}};
}

static inline bool walk_goes_on(struct walk walk)
{
    return (walk.bases[0] | walk.bases[1]) != LEAF_BASE;
}

/* Returns the value of the letters so far. */
static inline uint32_t walk_step(const struct chinese *chinese, struct walk *walk, uint16_t letter)
{
    uint32_t value = VALUE_NONE;
    for (size_t i = 0; i < 2 && i < chinese->trie_count; i++) {
        const struct node node = trie_step(&chinese->tries[i], walk->bases[i], letter);
        walk->bases[i] = node.base;
        value = node.value > value ? node.value : value;
    }
    return value;
}

static inline uint32_t dictionary_value(const struct chinese *chinese, const uint16_t *letters, size_t count)
{
    struct walk walk = walk_begin(chinese);
    uint32_t value = VALUE_NONE;
    for (size_t i = 0; i < count; i++)
        value = walk_step(chinese, &walk, letters[i]);
    return value;
}

#endif
