/* Which term a token's spelling stands for: folding, stop words and stemming. */
#ifndef UPEND_TEXT_TERM_MAKER_H
#define UPEND_TEXT_TERM_MAKER_H
#include "text/analyzer.h"

/* One per thread. Set the analyzer and zero the rest. */
struct term_maker {
    const struct analyzer *analyzer;
    struct sb_stemmer *stemmer;
    struct buffer units, folded, stem;
};

/* Both take a spelling as the tokenizer gives it, of at most UPEND_TERM_MAX_BYTES. Their result is
 * padded, and is a part of the spelling or lasts until the next call. It may pass that limit. */

/* The first step alone: the form in which stop words are compared. */
UPEND_MUST_CHECK enum upend_status term_fold(struct term_maker *maker, struct span spelling,
                                             struct span *folded, struct upend_error *err);

/* The term is empty if the token leaves none. */
UPEND_MUST_CHECK enum upend_status term_make(struct term_maker *maker, struct span spelling,
                                             struct span *term, struct upend_error *err);

/* Then a term, taken as a spelling, may give another term or none. Otherwise it gives itself. */
static inline bool term_maker_stems(const struct term_maker *maker)
{
    return maker->analyzer->stemmer || maker->analyzer->kind == ANALYZER_ENGLISH;
}

/* A quick test, which may miss some: the spelling is its own term. */
bool term_is_spelling(const struct analyzer *analyzer, struct span spelling);

void term_maker_free(struct term_maker *maker);

#endif
