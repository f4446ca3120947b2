/* What each character is to the standard and chinese analyzers. */
#ifndef UPEND_TEXT_CHARACTERS_H
#define UPEND_TEXT_CHARACTERS_H
#include <stdint.h>

enum character_class {
    CHARACTER_BREAK,
    CHARACTER_WORD,  /* A letter or a number. */
    CHARACTER_MARK,  /* Part of a word too. */
    CHARACTER_ALONE, /* Han or Hiragana: a token by itself, with one mark if one follows. */
};

enum character_class character_class(int32_t character);

/* Bit c % 64 of word c / 64 says that character c, of two bytes, is part of words. None stands alone. */
enum { TWO_BYTE_WORDS = 0x800 / 64 };
const uint64_t *characters_of_two_bytes(void);

#endif
