/* The english analyzer's tokens, one character at a time: the reference for the tokenizer's masks,
 * and what it turns to outside ASCII. */
#ifndef UPEND_TEXT_WORD_RULES_H
#define UPEND_TEXT_WORD_RULES_H
#include "base/span.h"

/* A token is the longest match within this many UTF-16 units. What follows it is read afresh. */
enum { WORD_MAX_UNITS = 255 };

/* The first token of *text, which is valid UTF-8 and is left with what follows. Empty if there is none. */
struct span word_rules_next(struct span *text);

/* Whether no token holds both this character and the one before it. */
bool word_rules_cut_before(int32_t character);

#endif
