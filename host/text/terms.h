/* The terms of a text one by one, without a dictionary. */
#ifndef UPEND_TEXT_TERMS_H
#define UPEND_TEXT_TERMS_H
#include "text/tokenizer.h"

/* Initialize the tokenizer, and zero the rest. */
struct term_reader {
    struct tokenizer tokenizer;
    struct buffer scratch;
    struct span text; /* What is left. */
    size_t next_token;
    uint64_t long_tokens; /* Left out so far. */
};

/* `text` is as tokenizer_next needs it. */
void term_reader_begin(struct term_reader *reader, struct span text);

/* *term is padded and lasts until the next call. It is absent at the end. */
UPEND_MUST_CHECK enum upend_status term_reader_next(struct term_reader *reader, struct span *term,
                                                    struct upend_error *err);

void term_reader_free(struct term_reader *reader);

#endif
