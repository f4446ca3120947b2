/* The terms of a text one by one, without a dictionary. */
#ifndef UPEND_TEXT_TERMS_H
#define UPEND_TEXT_TERMS_H
#include "base/arena.h"
#include "text/term_maker.h"
#include "text/tokenizer.h"

struct term_reader {
    struct tokenizer tokenizer;
    struct term_maker maker;
    struct span text; /* What is left. */
    const uint8_t *window;
    size_t next_token;
    uint64_t long_tokens; /* Left out so far. */

    /* Spellings that were met, and for each its term. All are forgotten when they grow too many. */
    struct span_set spellings;
    struct buffer terms;
    struct arena arena;
};

void term_reader_init(struct term_reader *reader, const struct analyzer *analyzer);

/* `text` is as tokenizer_next needs it. */
void term_reader_begin(struct term_reader *reader, struct span text);

/* *term is padded and lasts until the next call. It is absent at the end. */
UPEND_MUST_CHECK enum upend_status term_reader_next(struct term_reader *reader, struct span *term,
                                                    struct upend_error *err);

/* Every token takes a position, also one that leaves no term. */
struct token {
    struct span source;   /* In the text. Absent at the end. */
    struct span spelling; /* This and the term are as term_reader_next gives a term. */
    struct span term;     /* Empty for a stop word or a token that is too long. */
};

UPEND_MUST_CHECK enum upend_status term_reader_next_token(struct term_reader *reader, struct token *token,
                                                          struct upend_error *err);

void term_reader_free(struct term_reader *reader);

/* As upend_analyzer_open, from what an index records. `settings` must outlive the analyzer. */
UPEND_MUST_CHECK enum upend_status terms_open_recorded(const struct analyzer_settings *settings,
                                                       struct upend_analyzer **out, struct upend_error *err);

#endif
