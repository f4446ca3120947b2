/* jieba's dictionary and HMM, as tables/compile.c lays them out during the build. They are part of
 * the program's read-only data, so only the pages that are used are ever loaded. */
#ifndef UPEND_CHINESE_TABLES_H
#define UPEND_CHINESE_TABLES_H
#include "chinese/trie.h"

/* A character's place in a word. */
enum state { STATE_BEGIN, STATE_END, STATE_MIDDLE, STATE_SINGLE, STATE_COUNT };

/* Logarithms of probabilities. */
struct hmm {
    double emit[LETTER_COUNT][STATE_COUNT];
    double start[STATE_COUNT];
    double transition[STATE_COUNT][STATE_COUNT]; /* From, to. */
};

enum { TABLES_MAX_VALUES = 1 << 13 };

struct tables {
    struct hmm hmm;
    struct alphabet alphabet;
    char version[32];
    char mixed_words[2048]; /* The entries that are not runs, as lines of a user dictionary. */
    uint64_t total;         /* Of the frequencies of all entries. */
    uint32_t value_count;
    uint32_t frequencies[TABLES_MAX_VALUES]; /* By value. */
    struct trie_shape shape;
    uint8_t slots[];
};

__attribute__((visibility("default"))) const struct tables *chinese_tables(void);

static inline struct trie tables_trie(const struct tables *tables)
{
    return (struct trie){tables->slots, tables->shape};
}

#endif
