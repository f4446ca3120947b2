#include "prose.h"

#include "base/numbers.h"
#include "support/test.h"

#define PICK(prose, choices) (choices)[random_below(&(prose)->random, COUNT_OF(choices))]

/* A word is its rank written with these for digits, so that many words are prefixes of others. */
static const char *const syllables[] = {
    "a",
    "-",
    "A",
    "b",
    "!",
    "7",
    "--",
    ",",
    "\"",
    "\\",
    "/",
    "\x01",
    "\b",
    "\x7f",
    "ss",
    "kernel",
    "agre", /* The stem of "agreed", but its own is "agr". */
    "ed",
    "'s",
    "_",
    "Internationalization",
    "\u00df",       /* Folds to ss. */
    "\u00e9",       /* Composed, */
    "e\u0301",      /* and decomposed. */
    "\u0301",       /* A mark, which may follow anything. */
    "\u0130",       /* Grows when folded. */
    "\u023a",       /* Grows from two bytes to three. */
    "\u03a3",       /* Has two lower cases. */
    "\uff21",       /* Folds to ASCII. */
    "\ufdfa",       /* Folds to several words. */
    "\u3164",       /* A letter that folds to nothing. */
    "\u0915\u093f", /* A letter with a spacing mark. */
    "\u6f22",       /* Han. */
    "\u304b\u3099", /* Hiragana, composing with its mark. */
    "\u30ab",       /* Katakana, which makes runs. */
    "\U00020000",   /* Han of four bytes. */
    "\U00010400",   /* A capital of four bytes. */
    "\U0001f600",   /* A symbol of four bytes. */
};

void append_repeated(struct buffer *text, const char *piece, size_t count)
{
    while (count--)
        buffer_append_span(text, span_of(piece));
}

static void append_gap(struct prose *prose, struct buffer *text)
{
    static const char *const gaps[] = {" ", " ", " ", " ", " ", "  ", ". ", "\f", "\v", "\u00a0", "\u2028"};
    static const char *const line_breaks[] = {"\n", "\r\n", "\t"};
    if (prose->has_nuls && random_below(&prose->random, 50) == 0)
        buffer_append_byte(text, '\0');
    const bool breaks_line = prose->has_line_breaks && random_below(&prose->random, 8) == 0;
    buffer_append_span(text, span_of(breaks_line ? PICK(prose, line_breaks) : PICK(prose, gaps)));
}

void prose_append(struct prose *prose, size_t word_count, struct buffer *text)
{
    for (size_t i = 0; i < word_count; i++) {
        if (i)
            append_gap(prose, text);
        else
            buffer_append_byte(text, 'a');
        const uint64_t halvings = random_below(&prose->random, bit_width(prose->vocabulary));
        uint64_t rank = random_below(&prose->random, prose->vocabulary >> halvings);
        do
            buffer_append_span(text, span_of(syllables[rank % COUNT_OF(syllables)]));
        while (rank /= COUNT_OF(syllables));
    }
}

void prose_append_long_token(struct prose *prose, struct buffer *text)
{
    static const struct {
        const char *piece;
        size_t count;
    } tokens[] = {{"q", 65534},      {"Q", 65535},      {"q", 65536},      {"q", 200000},
                  {"\u023a", 21845}, {"\u023a", 21846}, {"\uff21", 21845}, {"\uff21", 21846},
                  {"\u0915", 50000}, {"\ufdfa", 2000}};
    const size_t chosen = random_below(&prose->random, COUNT_OF(tokens));
    buffer_append_byte(text, ' ');
    append_repeated(text, tokens[chosen].piece, tokens[chosen].count);
    buffer_append_byte(text, ' ');
}

void prose_append_invalid(struct prose *prose, struct buffer *text)
{
    static const char *const invalid[] = {"\x80",
                                          "\xff",
                                          "\xc3",
                                          "\xe6\xbc",
                                          "\xc0\xaf",
                                          "\xed\xa0\x80",
                                          "\xf0\x9f\x98",
                                          "\xf4\x90\x80\x80",
                                          "\x80\x80\x80\x80\x80\x80"};
    buffer_append_span(text, span_of(PICK(prose, invalid)));
}
