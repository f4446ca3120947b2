/* Checks positions in documents that are known to hold all the words of a phrase. */
#ifndef UPEND_SEARCH_PHRASE_H
#define UPEND_SEARCH_PHRASE_H
#include "search/term_cursor.h"

struct phrase_word {
    uint64_t offset;
    uint32_t document; /* That `walk` is in. */
    struct position_walk walk;
    size_t number;                   /* Of the block that `positions` is in. */
    uint64_t walk_end;               /* Of the document's positions, among those of the block. */
    uint64_t starts[BLOCK_POSTINGS]; /* Of each document's. */
    struct term_cursor cursor;
    struct positions_decoder positions;
};

void phrase_word_open(struct phrase_word *word, struct list_context *context, struct term_list list,
                      uint32_t offset);

/* Drops the candidates without the phrase. They lie beyond those of the call before. It is fastest with the
 * rarest word first. */
void phrase_keep(struct phrase_word *words, size_t word_count, struct matches *candidates);

#endif
