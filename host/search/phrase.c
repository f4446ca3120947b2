#include "search/phrase.h"

void phrase_word_open(struct phrase_word *word, struct list_context *context, struct term_list list,
                      uint32_t offset)
{
    term_cursor_open(&word->cursor, context, list);
    word->offset = offset;
    word->document = NO_DOCUMENT;
    word->number = SIZE_MAX;
}

/* False on damage. */
static bool enter_document(struct phrase_word *word, uint32_t document)
{
    struct term_cursor *cursor = &word->cursor;
    const struct posting_block *block = &cursor->block;
    if (!term_cursor_seek(cursor, document))
        return false;
    if (word->number != cursor->number) {
        if (!term_cursor_positions(cursor, &word->positions))
            return false;
        word->number = cursor->number;
        word->walk_end = word->walk.left = 0;
        for (uint64_t i = 0, start = 0, count = block->count; i < count; start += block->counts[i++])
            word->starts[i] = start;
    }
    const size_t slot = cursor->context->loops->rank(block, document);
    const uint64_t passed = word->starts[slot] - word->walk_end + word->walk.left;
    word->document = document;
    word->walk = (struct position_walk){0, block->counts[slot]};
    word->walk_end = word->starts[slot] + block->counts[slot];
    return positions_skip(&word->positions, passed) || context_fail(cursor->context, "positions");
}

/* A word's positions are only opened once all words before it agree on a start. */
static bool has_phrase(struct phrase_word *words, size_t word_count, uint32_t document)
{
    uint64_t start = 0;
    for (size_t i = 0; i < word_count;) {
        struct phrase_word *word = &words[i];
        if (word->document != document && !enter_document(word, document))
            return false;
        if (!positions_advance(&word->positions, &word->walk, start + word->offset))
            return word->positions.cursor.failed && context_fail(word->cursor.context, "positions");
        const uint64_t own_start = word->walk.next - 1 - word->offset;
        if (own_start < start) /* Positions near 2^64 wrapped. */
            return false;
        i = own_start == start || i == 0 ? i + 1 : 0;
        start = own_start;
    }
    return true;
}

void phrase_keep(struct phrase_word *words, size_t word_count, struct matches *candidates)
{
    size_t kept = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        const uint32_t document = candidates->documents[i];
        candidates->documents[kept] = document;
        candidates->scores[kept] = candidates->scores[i];
        kept += has_phrase(words, word_count, document);
    }
    candidates->count = kept;
}
