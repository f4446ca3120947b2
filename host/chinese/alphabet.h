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
    uint16_t letters[HAN_COUNT + 1]; /* By han_number. The last is LETTER_BREAK. */
};

/* Numbers the characters of runs from 0, and gives HAN_COUNT for any other. Takes the first three
 * bytes of the UTF-8, from the lowest up. */
static inline uint32_t han_number(uint32_t bytes)
{
    /* A first byte that opens no three-byte character leaves bits above the lowest 16. */
    const uint32_t character = ((bytes ^ 0xe0) & 0xff) << 12 | (bytes >> 2 & 0xfc0) | (bytes >> 16 & 0x3f);
    const uint32_t number = character - CHINESE_FIRST_CHARACTER;
    return number < HAN_COUNT ? number : HAN_COUNT;
}

/* Reads three bytes. */
static inline uint32_t han_number_at(const uint8_t *text)
{
    return han_number(text[0] | text[1] << 8 | text[2] << 16);
}

static inline bool han_begins(const uint8_t *text)
{
    return han_number_at(text) < HAN_COUNT;
}

/* The size of the run that opens valid, padded UTF-8. */
static inline size_t han_run_bytes(struct span text)
{
    size_t size = 0;
    while (size < text.size && han_begins(text.data + size))
        size += HAN_BYTES;
    return size;
}

static inline uint16_t alphabet_letter(const struct alphabet *alphabet, const uint8_t *text)
{
    return alphabet->letters[han_number_at(text)];
}

#endif
