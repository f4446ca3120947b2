/* The characters of runs as small numbers, called letters. The commonest come first, so that what
 * is looked up most lies together. */
#ifndef UPEND_CHINESE_ALPHABET_H
#define UPEND_CHINESE_ALPHABET_H
#include "chinese/chinese.h"

enum {
    HAN_BYTES = 3,
    HAN_COUNT = CHINESE_LAST_CHARACTER - CHINESE_FIRST_CHARACTER + 1,
    LETTER_BREAK = 0, /* Stands for whatever follows a run. */
    LETTER_COUNT = HAN_COUNT + 1,
    WORD_MAX_CHARACTERS = 255, /* In a dictionary. A word's length fits a byte. */
};

struct alphabet {
    uint16_t letters[HAN_COUNT];
};

/* The character whose three bytes of UTF-8 are here. */
static inline int32_t han_decode(const uint8_t *text)
{
    return (text[0] & 0x0f) << 12 | (text[1] & 0x3f) << 6 | (text[2] & 0x3f);
}

static inline bool han_begins(const uint8_t *text)
{
    return (text[0] & 0xf0) == 0xe0 && chinese_is_in_run(han_decode(text));
}

/* The size of the run that opens valid UTF-8. */
static inline size_t han_run_bytes(struct span text)
{
    size_t size = 0;
    while (size < text.size && han_begins(text.data + size))
        size += HAN_BYTES;
    return size;
}

/* `text` points at a character of a run. */
static inline uint16_t alphabet_letter(const struct alphabet *alphabet, const uint8_t *text)
{
    return alphabet->letters[han_decode(text) - CHINESE_FIRST_CHARACTER];
}

#endif
