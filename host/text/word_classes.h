/* What each character is to the english analyzer: its properties in Unicode 12.1, whose tables
 * Lucene 10's tokenizer holds. */
#ifndef UPEND_TEXT_WORD_CLASSES_H
#define UPEND_TEXT_WORD_CLASSES_H
#include <stdatomic.h>
#include <stdint.h>

#define WORD_CLASSES_UNICODE_VERSION "12.1"

/* Word_Break, with what is not a word in UAX #29 but makes a token. */
enum word_class {
    WORD_OTHER,
    WORD_LETTER,
    WORD_HEBREW,
    WORD_DIGIT,
    WORD_KATAKANA,
    WORD_CONNECTOR,  /* _ */
    WORD_MID_LETTER, /* : */
    WORD_MID_NUMBER, /* , */
    WORD_MID_BOTH,   /* . */
    WORD_APOSTROPHE,
    WORD_QUOTE,
    WORD_EXTEND,    /* Marks, joiners and format characters go with what precedes them. */
    WORD_THAI,      /* Or of another script of South-East Asia that is written without spaces. */
    WORD_THAI_MARK, /* Extends too. */
    WORD_IDEOGRAPH, /* Han or Hiragana. */
    WORD_CLASS_COUNT
};

/* The same characters as parts of the emoji sequences of UTS #51. */
enum emoji_class {
    EMOJI_OTHER,
    EMOJI_PICTURE,
    EMOJI_KEY, /* 0 to 9, # and *. */
    EMOJI_FLAG_HALF,
    EMOJI_AS_TEXT, /* The two presentation selectors. */
    EMOJI_AS_PICTURE,
    EMOJI_EXTEND, /* So do all that follow. */
    EMOJI_JOINER,
    EMOJI_SKIN_TONE,
    EMOJI_KEYCAP,
    EMOJI_TAG,
    EMOJI_TAG_END,
    EMOJI_CLASS_COUNT
};

struct word_classes {
    enum word_class word;
    enum emoji_class emoji;
};

/* Both classes and one, filled on first use. Threads that race store the same value. */
extern _Atomic uint8_t word_classes_known[];
uint8_t word_classes_learn(int32_t character);

static inline struct word_classes word_classes_of(int32_t character)
{
    unsigned entry = atomic_load_explicit(&word_classes_known[character], memory_order_relaxed);
    if (__builtin_expect(!entry, 0))
        entry = word_classes_learn(character);
    return (struct word_classes){(entry - 1) % 16, (entry - 1) / 16};
}

#endif
