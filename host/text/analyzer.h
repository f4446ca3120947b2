/* The rules of an analyzer: where tokens end, and which term a token's spelling stands for. */
#ifndef UPEND_TEXT_ANALYZER_H
#define UPEND_TEXT_ANALYZER_H
#include "base/buffer.h"
#include "upend/analyzer.h"

enum analyzer_kind { ANALYZER_STANDARD, ANALYZER_WHITESPACE };

/* Immutable, so threads share it. */
struct analyzer {
    enum analyzer_kind kind;
    const char *name;
    const char *unicode_version; /* Of the tables that it uses; "" if it uses none. */
};

/* NULL names the default. */
UPEND_MUST_CHECK enum upend_status analyzer_find(const char *name, const struct analyzer **out,
                                                 struct upend_error *err);

enum character_class {
    CHARACTER_BREAK,
    CHARACTER_WORD,  /* A letter or a number. */
    CHARACTER_MARK,  /* Part of a word too. */
    CHARACTER_ALONE, /* Han or Hiragana: a token by itself, with one mark if one follows. */
};

/* For the standard analyzer. */
enum character_class character_class(int32_t character);

/* The first position at or after `from` where text can be cut without changing its tokens, or
 * the size. It depends on no byte before `from`, which may be inside a character. */
size_t analyzer_next_cut(const struct analyzer *analyzer, struct span text, size_t from);

/* Sets *term to the term for a spelling from the tokenizer: the spelling itself, or padded bytes
 * in `scratch`. It is empty if the token leaves no term, and may pass UPEND_TERM_MAX_BYTES.
 * A term, spelled as it is, stands for itself. */
UPEND_MUST_CHECK enum upend_status analyzer_term(const struct analyzer *analyzer, struct span spelling,
                                                 struct buffer *scratch, struct span *term,
                                                 struct upend_error *err);

#endif
