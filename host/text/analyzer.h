/* An analyzer with its lists: made from a job's options, or again from what an index records. */
#ifndef UPEND_TEXT_ANALYZER_H
#define UPEND_TEXT_ANALYZER_H
#include "base/span_set.h"
#include "upend/analyzer.h"

enum analyzer_kind { ANALYZER_STANDARD, ANALYZER_WHITESPACE, ANALYZER_ENGLISH, ANALYZER_CHINESE };

/* All that decides which terms a text gives. What does not apply is empty. */
struct analyzer_settings {
    struct span name, stemmer;
    struct span unicode_version, dictionary_version;
    struct span stop_words; /* Folded, sorted and distinct, each followed by LF. Without built-in ones. */
    struct span user_words; /* The entries of the user dictionary, each followed by LF. */
};

/* Immutable once open, so threads share it. Zeroed, it tokenizes as the standard analyzer. */
struct analyzer {
    enum analyzer_kind kind;
    struct analyzer_settings settings;
    const char *stemmer; /* Snowball's name for it, or NULL. */
    struct span_set stop_words;
    size_t stop_word_max_bytes;
    struct chinese *chinese;
    struct buffer stop_list, user_list;
};

/* Both fill a zeroed analyzer, which must be closed on failure too. `settings` must outlive it. */
UPEND_MUST_CHECK enum upend_status
analyzer_open(struct analyzer *analyzer, const struct upend_analysis *analysis, struct upend_error *err);
UPEND_MUST_CHECK enum upend_status analyzer_restore(struct analyzer *analyzer,
                                                    const struct analyzer_settings *settings,
                                                    struct upend_error *err);

void analyzer_close(struct analyzer *analyzer);

/* The first position at or after `from` where text can be cut without changing its tokens, or
 * the size. It depends on no byte before `from`, which may be inside a character. */
size_t analyzer_next_cut(const struct analyzer *analyzer, struct span text, size_t from);

/* Text that goes on for longer than this without a cut is one token, which is left out. SIZE_MAX
 * where such text may hold many tokens, so that it must be read whole. */
size_t analyzer_uncut_max_bytes(const struct analyzer *analyzer);

#endif
