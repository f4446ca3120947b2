/* One thread's way into the dictionary. Spellings are queued and then resolved together, so
 * that their cache misses overlap. The analyzer sees each distinct spelling once. */
#ifndef UPEND_TEXT_LOOKUP_H
#define UPEND_TEXT_LOOKUP_H
#include "text/dictionary.h"
#include "text/term_maker.h"
#include "text/tokenizer.h"

/* Starts zeroed. */
struct lookup {
    struct dictionary *dictionary;
    struct dictionary_seat *seat;
    struct term_maker maker;
    void (*resolve_quickly)(const struct term_table *table, const struct term_key *keys, size_t count,
                            uint32_t *homes, uint32_t *ids, uint8_t *missed);
    struct buffer long_spellings; /* Of the queued keys. */
    struct buffer term;
    size_t count;
    struct term_key keys[LOOKUP_MAX_KEYS];
};

/* Without an analyzer, every spelling of any size is its own term. */
void lookup_attach(struct lookup *lookup, struct dictionary *dictionary, unsigned seat,
                   const struct analyzer *analyzer);
void lookup_free(struct lookup *lookup);

/* These copy the spellings, which must be padded. The caller keeps `count` within LOOKUP_MAX_KEYS. */
void lookup_queue(struct lookup *lookup, struct span spelling);
void lookup_queue_tokens(struct lookup *lookup, const struct tokenizer *tokenizer, size_t first, size_t end);

enum { LOOKUP_SPARE_IDS = 7 };

/* Writes an id for each queued spelling, and may overwrite LOOKUP_SPARE_IDS more. Empties the queue. */
UPEND_MUST_CHECK enum upend_status lookup_resolve(struct lookup *lookup, uint32_t *ids,
                                                  struct upend_error *err);

#endif
