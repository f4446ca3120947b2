/* The english analyzer: each character becomes a letter for its class, and POSIX's regexec, which
 * takes the longest match, finds the tokens. It ignores the few characters that Unicode moved after 12.1. */
#include "basics.h"
#include "naive.h"
#include <regex.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/ustring.h>

enum { LONGEST_UNITS = 255 };

static int letter_of(UChar32 c)
{
    if (c < 0)
        return ' ';
    UVersionInfo age;
    u_charAge(c, age);
    const bool is_picture = u_hasBinaryProperty(c, UCHAR_EXTENDED_PICTOGRAPHIC);
    if (age[0] < 1 || age[0] > 12)
        return is_picture ? 'p' : ' ';
    const bool is_thai = u_getIntPropertyValue(c, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT;
    const int32_t script = u_getIntPropertyValue(c, UCHAR_SCRIPT);
    // clang-format off
    switch (u_getIntPropertyValue(c, UCHAR_WORD_BREAK)) {
    case U_WB_ALETTER:            return is_picture ? 'L' : 'l';
    case U_WB_HEBREW_LETTER:      return 'h';
    case U_WB_NUMERIC:            return c < 0x80 ? '0' : 'n';
    case U_WB_KATAKANA:           return 'k';
    case U_WB_EXTENDNUMLET:       return '_';
    case U_WB_MIDLETTER:          return ':';
    case U_WB_MIDNUM:             return ',';
    case U_WB_MIDNUMLET:          return 'b';
    case U_WB_SINGLE_QUOTE:       return '\'';
    case U_WB_DOUBLE_QUOTE:       return '"';
    case U_WB_REGIONAL_INDICATOR: return 'r';
    case U_WB_ZWJ:                return 'z';
    case U_WB_FORMAT:
    case U_WB_EXTEND:
        return is_thai ? 'M' : c == 0xfe0e ? 'v' : c == 0xfe0f ? 'V' : c == 0x20e3 ? 'K' : c == 0xe007f ? 'G' :
               c >= 0xe0020 && c < 0xe007f ? 'g' : u_hasBinaryProperty(c, UCHAR_EMOJI_MODIFIER) ? 's' : 'x';
    default:
        return is_thai ? 'T' : is_picture ? 'p' : c == '#' || c == '*' ? '#' :
               script == USCRIPT_HAN || script == USCRIPT_HIRAGANA ? 'i' : ' ';
    }
    // clang-format on
}

// clang-format off
#define WITH_MARKS(letters) "([" letters "][xzMKgGsvV]*)"
#define LINK      WITH_MARKS("_")
#define LETTERS   WITH_MARKS("lLh") "(" WITH_MARKS(":b'") WITH_MARKS("lLh") ")*"
#define NUMBER    WITH_MARKS("0n") "(" WITH_MARKS(",b'") WITH_MARKS("0n") ")*"
#define QUOTED    WITH_MARKS("h") "(" WITH_MARKS("'") "|" WITH_MARKS("\"") WITH_MARKS("h") ")"
#define PART      "(" WITH_MARKS("k") "+|(" LETTERS "|" NUMBER "|" QUOTED ")+)"
#define WORD      LINK "*" PART "(" LINK "+" PART ")*" LINK "*"
#define TRIMMINGS "[xzMKgGs]*"
#define ELEMENT   "(z*[pL]" TRIMMINGS "V?|s" TRIMMINGS ")"
#define EMOJI     ELEMENT "((z" ELEMENT ")*|g+G)|[0#]" TRIMMINGS "V?K" TRIMMINGS "|" WITH_MARKS("r") "{2}"
#define TOKEN     "^(" WORD "|" EMOJI "|" WITH_MARKS("TM") "+|" WITH_MARKS("i") ")"
// clang-format on

static size_t match(const char *letters)
{
    static regex_t token;
    if (!token.re_nsub && regcomp(&token, TOKEN, REG_EXTENDED) != 0)
        abort();
    regmatch_t found;
    return regexec(&token, letters, 1, &found, 0) == 0 ? (size_t)found.rm_eo : 0;
}

static bool is_stop_word(const char *word)
{
    static const char *const words[] = {
        "a",   "an",    "and",  "are",   "as",    "at",   "be",   "but", "by",  "for",  "if",
        "in",  "into",  "is",   "it",    "no",    "not",  "of",   "on",  "or",  "such", "that",
        "the", "their", "then", "there", "these", "they", "this", "to",  "was", "will", "with"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strcmp(word, words[i]) == 0)
            return true;
    return false;
}

static void pass_on(const UChar32 *characters, size_t count, naive_term_fn *receive, void *context)
{
    const UChar32 mark = count >= 2 ? characters[count - 2] : 0;
    if ((mark == '\'' || mark == 0x2019 || mark == 0xff07) && (characters[count - 1] | 0x20) == 's')
        count -= 2;
    UChar word[LONGEST_UNITS + 2];
    int32_t units = 0, bytes = 0;
    for (size_t i = 0; i < count; i++)
        U16_APPEND_UNSAFE(word, units, u_tolower(characters[i]));
    char term[4 * LONGEST_UNITS];
    UErrorCode code = U_ZERO_ERROR;
    if (!is_stop_word(u_strToUTF8(term, sizeof term, NULL, word, units, &code)))
        u_strToUTF8(term, sizeof term, &bytes, word, (int32_t)naive_porter(word, (size_t)units), &code);
    receive(context, term, (size_t)bytes);
}

void naive_english(const char *text, size_t text_bytes, naive_term_fn *receive, void *context)
{
    UChar32 *characters = must_have(calloc(text_bytes + 1, sizeof *characters));
    char *letters = must_have(calloc(text_bytes + 1, 1));
    size_t count = 0;
    for (size_t at = 0; at < text_bytes; count++) {
        U8_NEXT(text, at, text_bytes, characters[count]);
        letters[count] = (char)letter_of(characters[count]);
    }
    for (size_t first = 0; first < count;) {
        char reach[LONGEST_UNITS + 1];
        size_t size = 0;
        for (size_t units = 0; first + size < count && letters[first + size] != ' '; size++) {
            units += U16_LENGTH(characters[first + size]);
            if (units > LONGEST_UNITS)
                break;
            reach[size] = letters[first + size];
        }
        reach[size] = '\0';
        size = size ? match(reach) : 0;
        if (size)
            pass_on(characters + first, size, receive, context);
        first += size ? size : 1;
    }
    free(characters);
    free(letters);
}
