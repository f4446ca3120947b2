#include "text/word_classes.h"

#include "base/numbers.h"
#include <stdbool.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>

_Atomic uint8_t word_classes_known[UCHAR_MAX_VALUE + 1];

/* Characters whose properties changed between Unicode 12.1 and 15.0, as they were. */
static const struct {
    int32_t first, last;
    struct word_classes classes;
} changed[] = {
    {0x2e5, 0x2eb, {WORD_OTHER, EMOJI_OTHER}},       {0x55a, 0x55a, {WORD_OTHER, EMOJI_OTHER}},
    {0x55f, 0x55f, {WORD_OTHER, EMOJI_OTHER}},       {0x58a, 0x58a, {WORD_OTHER, EMOJI_OTHER}},
    {0xa708, 0xa716, {WORD_OTHER, EMOJI_OTHER}},     {0x16fe2, 0x16fe2, {WORD_OTHER, EMOJI_OTHER}},
    {0x1fb00, 0x1fbff, {WORD_OTHER, EMOJI_PICTURE}},
};

static enum word_class look_up_word_class(int32_t character)
{
    static const uint8_t by_property[] = {[U_WB_ALETTER] = WORD_LETTER,
                                          [U_WB_HEBREW_LETTER] = WORD_HEBREW,
                                          [U_WB_NUMERIC] = WORD_DIGIT,
                                          [U_WB_KATAKANA] = WORD_KATAKANA,
                                          [U_WB_EXTENDNUMLET] = WORD_CONNECTOR,
                                          [U_WB_MIDLETTER] = WORD_MID_LETTER,
                                          [U_WB_MIDNUM] = WORD_MID_NUMBER,
                                          [U_WB_MIDNUMLET] = WORD_MID_BOTH,
                                          [U_WB_SINGLE_QUOTE] = WORD_APOSTROPHE,
                                          [U_WB_DOUBLE_QUOTE] = WORD_QUOTE,
                                          [U_WB_EXTEND] = WORD_EXTEND,
                                          [U_WB_FORMAT] = WORD_EXTEND,
                                          [U_WB_ZWJ] = WORD_EXTEND};
    UVersionInfo age;
    u_charAge(character, age);
    if (!age[0] || age[0] > 12)
        return WORD_OTHER;
    const size_t property = (size_t)u_getIntPropertyValue(character, UCHAR_WORD_BREAK);
    const enum word_class class = property < COUNT_OF(by_property) ? by_property[property] : WORD_OTHER;
    if (u_getIntPropertyValue(character, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT)
        return class == WORD_EXTEND ? WORD_THAI_MARK : WORD_THAI;
    const int32_t script = u_getIntPropertyValue(character, UCHAR_SCRIPT);
    return class == WORD_OTHER && (script == USCRIPT_HAN || script == USCRIPT_HIRAGANA) ? WORD_IDEOGRAPH
                                                                                        : class;
}

static enum emoji_class look_up_emoji_class(int32_t character, enum word_class class)
{
    static const struct {
        int32_t first, last;
        enum emoji_class class;
    } parts[] = {{'#', '#', EMOJI_KEY},
                 {'*', '*', EMOJI_KEY},
                 {'0', '9', EMOJI_KEY},
                 {0x200d, 0x200d, EMOJI_JOINER},
                 {0x20e3, 0x20e3, EMOJI_KEYCAP},
                 {0xfe0e, 0xfe0e, EMOJI_AS_TEXT},
                 {0xfe0f, 0xfe0f, EMOJI_AS_PICTURE},
                 {0x1f1e6, 0x1f1ff, EMOJI_FLAG_HALF},
                 {0x1f3fb, 0x1f3ff, EMOJI_SKIN_TONE},
                 {0xe0020, 0xe007e, EMOJI_TAG},
                 {0xe007f, 0xe007f, EMOJI_TAG_END}};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (character >= parts[i].first && character <= parts[i].last)
            return parts[i].class;
    if (class == WORD_EXTEND || class == WORD_THAI_MARK)
        return EMOJI_EXTEND;
    /* This property covers the places that are set aside for later emoji, whatever their age. */
    return u_hasBinaryProperty(character, UCHAR_EXTENDED_PICTOGRAPHIC) ? EMOJI_PICTURE : EMOJI_OTHER;
}

uint8_t word_classes_learn(int32_t character)
{
    const enum word_class class = look_up_word_class(character);
    struct word_classes classes = {class, look_up_emoji_class(character, class)};
    for (size_t i = 0; i < COUNT_OF(changed); i++)
        if (character >= changed[i].first && character <= changed[i].last)
            classes = changed[i].classes;
    const uint8_t entry = (uint8_t)(16 * classes.emoji + classes.word + 1);
    atomic_store_explicit(&word_classes_known[character], entry, memory_order_relaxed);
    return entry;
}
