/* Reads a user dictionary as jieba's load_userdict does. Words that are not runs never match, but
 * they count: each frequency adds to the total, on which every word's probability depends. */
#ifndef UPEND_CHINESE_USER_WORDS_H
#define UPEND_CHINESE_USER_WORDS_H
#include "base/span_set.h"
#include "chinese/tables.h"

struct user_entry {
    uint64_t frequency;
    bool is_word;   /* Otherwise it only begins one. */
    bool is_banned; /* Its frequency was 0 on some line. */
};

struct user_words {
    const struct tables *tables;
    struct span_set spellings; /* The words and their prefixes. */
    struct buffer entries;     /* A struct user_entry for each. */
    size_t word_count;
    uint64_t total; /* jieba's own words included. */
    bool has_bans;
};

/* Borrows `text`. Call user_words_free after a failure too. */
UPEND_MUST_CHECK enum upend_status user_words_read(struct user_words *user, const struct tables *tables,
                                                   struct span text, const char *name,
                                                   struct upend_error *err);
void user_words_free(struct user_words *user);

#endif
