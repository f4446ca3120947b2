/* Two automata, for words and for emoji. Where both match, the longer token is taken. */
#include "text/word_rules.h"

#include "base/utf8.h"
#include "text/word_classes.h"

enum state {
    DEAD,
    WORD_START,
    LEADING_CONNECTOR,
    AWAITS_LETTER,
    AWAITS_HEBREW,
    AWAITS_DIGIT,
    EMOJI_START,
    AWAITS_ELEMENT, /* After a presentation selector and a joiner. */
    FIRST_JOINERS,
    LATER_JOINERS,
    AWAITS_KEYCAP,
    AWAITS_KEYCAP_NOW,
    AWAITS_FLAG_HALF,
    AWAITS_TAG_END,

    FIRST_ACCEPTING, /* A token may end in the states from here on. */
    IN_LETTERS = FIRST_ACCEPTING,
    IN_HEBREW,
    IN_DIGITS,
    IN_KATAKANA,
    AFTER_CONNECTOR,
    AFTER_HEBREW_QUOTE, /* No punctuation may follow. */
    IN_THAI,
    AFTER_IDEOGRAPH,

    /* An emoji is elements with joiners between them. An element is a picture or a lone skin tone.
     * Tags may follow a presentation selector only in the first. */
    FIRST_PICTURE,
    FIRST_PICTURE_JOINER,
    FIRST_SELECTOR,
    LATER_PICTURE,
    LATER_PICTURE_JOINER,
    LATER_SELECTOR,
    SKIN_TONE,
    SKIN_TONE_JOINER,
    KEYCAP,
    KEYCAP_SELECTED,
    FLAG,
    AFTER_TAG_END,
    STATE_COUNT
};

// clang-format off
#define EXTENDS(state) [WORD_EXTEND] = (state), [WORD_THAI_MARK] = (state)
#define ALPHANUMERIC [WORD_LETTER] = IN_LETTERS, [WORD_HEBREW] = IN_HEBREW, [WORD_DIGIT] = IN_DIGITS
#define GOES_ON ALPHANUMERIC, [WORD_CONNECTOR] = AFTER_CONNECTOR
#define BEGINS ALPHANUMERIC, [WORD_KATAKANA] = IN_KATAKANA, [WORD_CONNECTOR] = LEADING_CONNECTOR

static const uint8_t word_steps[STATE_COUNT][16] = {
    [WORD_START]         = {BEGINS, [WORD_THAI] = IN_THAI, [WORD_THAI_MARK] = IN_THAI,
                            [WORD_IDEOGRAPH] = AFTER_IDEOGRAPH},
    [LEADING_CONNECTOR]  = {EXTENDS(LEADING_CONNECTOR), BEGINS},
    [AFTER_CONNECTOR]    = {EXTENDS(AFTER_CONNECTOR), GOES_ON, [WORD_KATAKANA] = IN_KATAKANA},
    [IN_LETTERS]         = {EXTENDS(IN_LETTERS), GOES_ON, [WORD_MID_LETTER] = AWAITS_LETTER,
                            [WORD_MID_BOTH] = AWAITS_LETTER, [WORD_APOSTROPHE] = AWAITS_LETTER},
    [AWAITS_LETTER]      = {EXTENDS(AWAITS_LETTER), [WORD_LETTER] = IN_LETTERS, [WORD_HEBREW] = IN_LETTERS},
    [IN_HEBREW]          = {EXTENDS(IN_HEBREW), GOES_ON, [WORD_MID_LETTER] = AWAITS_LETTER,
                            [WORD_MID_BOTH] = AWAITS_LETTER, [WORD_APOSTROPHE] = AFTER_HEBREW_QUOTE,
                            [WORD_QUOTE] = AWAITS_HEBREW},
    [AWAITS_HEBREW]      = {EXTENDS(AWAITS_HEBREW), [WORD_HEBREW] = AFTER_HEBREW_QUOTE},
    [AFTER_HEBREW_QUOTE] = {EXTENDS(AFTER_HEBREW_QUOTE), GOES_ON},
    [IN_DIGITS]          = {EXTENDS(IN_DIGITS), GOES_ON, [WORD_MID_NUMBER] = AWAITS_DIGIT,
                            [WORD_MID_BOTH] = AWAITS_DIGIT, [WORD_APOSTROPHE] = AWAITS_DIGIT},
    [AWAITS_DIGIT]       = {EXTENDS(AWAITS_DIGIT), [WORD_DIGIT] = IN_DIGITS},
    [IN_KATAKANA]        = {EXTENDS(IN_KATAKANA), [WORD_KATAKANA] = IN_KATAKANA,
                            [WORD_CONNECTOR] = AFTER_CONNECTOR},
    [IN_THAI]            = {EXTENDS(IN_THAI), [WORD_THAI] = IN_THAI},
    [AFTER_IDEOGRAPH]    = {EXTENDS(AFTER_IDEOGRAPH)},
};

#define EMOJI_EXTENDS(state, after_joiner, after_keycap)                                                     \
    [EMOJI_EXTEND] = (state), [EMOJI_SKIN_TONE] = (state), [EMOJI_TAG] = (state), [EMOJI_TAG_END] = (state), \
    [EMOJI_JOINER] = (after_joiner), [EMOJI_KEYCAP] = (after_keycap)
#define ELEMENT(state) EMOJI_EXTENDS(state, state##_JOINER, state)
#define ANY_EXTENDS(state) EMOJI_EXTENDS(state, state, state), [EMOJI_AS_TEXT] = (state), [EMOJI_AS_PICTURE] = (state)

static const uint8_t emoji_steps[STATE_COUNT][16] = {
    [EMOJI_START]          = {[EMOJI_PICTURE] = FIRST_PICTURE, [EMOJI_SKIN_TONE] = SKIN_TONE,
                              [EMOJI_JOINER] = FIRST_JOINERS, [EMOJI_KEY] = AWAITS_KEYCAP,
                              [EMOJI_FLAG_HALF] = AWAITS_FLAG_HALF},
    [FIRST_JOINERS]        = {[EMOJI_PICTURE] = FIRST_PICTURE, [EMOJI_JOINER] = FIRST_JOINERS},
    [FIRST_PICTURE]        = {ELEMENT(FIRST_PICTURE), [EMOJI_AS_PICTURE] = FIRST_SELECTOR},
    [FIRST_PICTURE_JOINER] = {ELEMENT(FIRST_PICTURE), [EMOJI_AS_PICTURE] = FIRST_SELECTOR,
                              [EMOJI_PICTURE] = LATER_PICTURE},
    [FIRST_SELECTOR]       = {[EMOJI_JOINER] = AWAITS_ELEMENT, [EMOJI_TAG] = AWAITS_TAG_END},
    [AWAITS_TAG_END]       = {[EMOJI_TAG] = AWAITS_TAG_END, [EMOJI_TAG_END] = AFTER_TAG_END},
    [AWAITS_ELEMENT]       = {[EMOJI_PICTURE] = LATER_PICTURE, [EMOJI_SKIN_TONE] = SKIN_TONE,
                              [EMOJI_JOINER] = LATER_JOINERS},
    [LATER_JOINERS]        = {[EMOJI_PICTURE] = LATER_PICTURE, [EMOJI_JOINER] = LATER_JOINERS},
    [LATER_PICTURE]        = {ELEMENT(LATER_PICTURE), [EMOJI_AS_PICTURE] = LATER_SELECTOR},
    [LATER_PICTURE_JOINER] = {ELEMENT(LATER_PICTURE), [EMOJI_AS_PICTURE] = LATER_SELECTOR,
                              [EMOJI_PICTURE] = LATER_PICTURE},
    [LATER_SELECTOR]       = {[EMOJI_JOINER] = AWAITS_ELEMENT},
    [SKIN_TONE]            = {ELEMENT(SKIN_TONE)},
    [SKIN_TONE_JOINER]     = {ELEMENT(SKIN_TONE), [EMOJI_PICTURE] = LATER_PICTURE},
    [AWAITS_KEYCAP]        = {EMOJI_EXTENDS(AWAITS_KEYCAP, AWAITS_KEYCAP, KEYCAP),
                              [EMOJI_AS_PICTURE] = AWAITS_KEYCAP_NOW},
    [KEYCAP]               = {EMOJI_EXTENDS(KEYCAP, KEYCAP, KEYCAP), [EMOJI_AS_PICTURE] = AWAITS_KEYCAP_NOW},
    [AWAITS_KEYCAP_NOW]    = {[EMOJI_KEYCAP] = KEYCAP_SELECTED},
    [KEYCAP_SELECTED]      = {EMOJI_EXTENDS(KEYCAP_SELECTED, KEYCAP_SELECTED, KEYCAP_SELECTED)},
    [AWAITS_FLAG_HALF]     = {ANY_EXTENDS(AWAITS_FLAG_HALF), [EMOJI_FLAG_HALF] = FLAG},
    [FLAG]                 = {ANY_EXTENDS(FLAG)},
};
// clang-format on

/* The size of the token that opens the text, or 0. */
static size_t longest_match(struct span text)
{
    unsigned word = WORD_START, emoji = EMOJI_START, units = 0;
    size_t longest = 0;
    for (size_t at = 0; at < text.size && (word | emoji) != DEAD;) {
        const int32_t character = utf8_next_valid(text.data, &at);
        units += 1 + (character > 0xffff);
        if (units > WORD_MAX_UNITS)
            break;
        const struct word_classes classes = word_classes_of(character);
        word = word_steps[word][classes.word];
        emoji = emoji_steps[emoji][classes.emoji];
        if (word >= FIRST_ACCEPTING || emoji >= FIRST_ACCEPTING)
            longest = at;
    }
    return longest;
}

/* How far to go on where no token begins. A token may yet begin in a line of underscores, but only
 * if its end is within reach. */
static size_t skipped_bytes(struct span text)
{
    size_t size = 0;
    while (size < text.size && text.data[size] == '_')
        size++;
    if (size >= WORD_MAX_UNITS)
        return size - (WORD_MAX_UNITS - 1);
    if (size && (size == text.size || text.data[size] < 0x80))
        return size;
    return U8_COUNT_TRAIL_BYTES_UNSAFE(text.data[0]) + 1U;
}

struct span word_rules_next(struct span *text)
{
    size_t size = 0;
    while (text->size && !(size = longest_match(*text)))
        *text = span_after(*text, skipped_bytes(*text));
    const struct span token = span_head(*text, size);
    *text = span_after(*text, size);
    return token;
}

bool word_rules_cut_before(int32_t character)
{
    const struct word_classes classes = word_classes_of(character);
    return (classes.word == WORD_OTHER || classes.word == WORD_IDEOGRAPH) &&
           (classes.emoji == EMOJI_OTHER || classes.emoji == EMOJI_KEY);
}
