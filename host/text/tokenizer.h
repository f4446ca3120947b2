/* Finds the tokens of a text, a few thousand bytes at a time. */
#ifndef UPEND_TEXT_TOKENIZER_H
#define UPEND_TEXT_TOKENIZER_H
#include "text/analyzer.h"

enum {
    /* A window's text, tokens and keys all stay in the first-level cache. */
    WINDOW_BYTES = 2048,
    /* A token and its break take two bytes. The window ends at the first cut after WINDOW_BYTES. */
    WINDOW_MAX_TOKENS = WINDOW_BYTES / 2 + 4,
};

/* One per thread. After tokenizer_next, token i is spelled text[starts[i], ends[i]), which is
 * padded. The standard analyzer's ASCII letters are in lower case there. */
struct tokenizer {
    const struct analyzer *analyzer;
    void (*scan)(struct tokenizer *tokenizer, struct span window);
    struct buffer folded;

    const uint8_t *text;
    size_t count;
    uint32_t starts[WINDOW_MAX_TOKENS + 32]; /* The leaves write whole vectors. */
    uint32_t ends[WINDOW_MAX_TOKENS + 32];
};

void tokenizer_init(struct tokenizer *tokenizer, const struct analyzer *analyzer);
void tokenizer_free(struct tokenizer *tokenizer);

/* Takes a window off the front of *text, which is valid, padded UTF-8 under 4 GiB. */
UPEND_MUST_CHECK enum upend_status tokenizer_next(struct tokenizer *tokenizer, struct span *text,
                                                  struct upend_error *err);

static inline struct span tokenizer_spelling(const struct tokenizer *tokenizer, size_t i)
{
    return (struct span){tokenizer->text + tokenizer->starts[i], tokenizer->ends[i] - tokenizer->starts[i]};
}

#endif
