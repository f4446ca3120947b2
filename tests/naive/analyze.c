/* The analyzers' rules, one character at a time. */
#include "basics.h"
#include "naive.h"
#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <unicode/uscript.h>
#include <unicode/ustring.h>

enum { LONGEST_BYTES = 65535 };

enum kind { SEPARATOR, LETTER, MARK, IDEOGRAPH };

static enum kind kind_of(UChar32 character, bool is_standard)
{
    if (character < 0 || character == ' ' || (character >= '\t' && character <= '\r'))
        return SEPARATOR;
    if (!is_standard)
        return LETTER;
    if (U_GET_GC_MASK(character) & U_GC_M_MASK)
        return MARK;
    const int32_t script = u_getIntPropertyValue(character, UCHAR_SCRIPT);
    if (script == USCRIPT_HAN || script == USCRIPT_HIRAGANA)
        return IDEOGRAPH;
    return U_GET_GC_MASK(character) & (U_GC_L_MASK | U_GC_N_MASK) ? LETTER : SEPARATOR;
}

/* Steps over the character at *at. The end of the text is a separator. */
static enum kind next_kind(const char *text, size_t text_bytes, size_t *at, bool is_standard)
{
    UChar32 character = U_SENTINEL;
    if (*at < text_bytes)
        U8_NEXT(text, *at, text_bytes, character);
    return kind_of(character, is_standard);
}

/* Returns a term that lasts until the next call. */
static const char *fold(const char *token, size_t *bytes)
{
    /* NFKC makes at most 18 UTF-16 units of one, and a unit takes at most 3 bytes. */
    static UChar wide[LONGEST_BYTES], folded[18 * LONGEST_BYTES];
    static char term[3 * 18 * LONGEST_BYTES];
    UErrorCode code = U_ZERO_ERROR;
    const UNormalizer2 *folding = unorm2_getNFKCCasefoldInstance(&code);
    int32_t units = 0, term_bytes = 0;
    u_strFromUTF8(wide, LONGEST_BYTES, &units, token, (int32_t)*bytes, &code);
    units = unorm2_normalize(folding, wide, units, folded, 18 * LONGEST_BYTES, &code);
    u_strToUTF8(term, sizeof term, &term_bytes, folded, units, &code);
    if (U_FAILURE(code))
        abort();
    *bytes = (size_t)term_bytes;
    return term;
}

uint64_t naive_analyze(const char *analyzer, const char *text, size_t text_bytes, naive_term_fn *receive,
                       void *context)
{
    if (strcmp(analyzer, "english") == 0) {
        naive_english(text, text_bytes, receive, context);
        return 0;
    }
    const bool is_standard = strcmp(analyzer, "standard") == 0;
    uint64_t long_token_count = 0;
    for (size_t start = 0, end = 0; start < text_bytes; start = end) {
        const enum kind first = next_kind(text, text_bytes, &end, is_standard);
        if (first == SEPARATOR)
            continue;
        size_t ahead = end;
        enum kind next = next_kind(text, text_bytes, &ahead, is_standard);
        if (first == IDEOGRAPH && next == MARK)
            end = ahead;
        while (first != IDEOGRAPH && (next == LETTER || next == MARK)) {
            end = ahead;
            next = next_kind(text, text_bytes, &ahead, is_standard);
        }

        const char *term = text + start;
        size_t term_bytes = end - start;
        if (is_standard && term_bytes <= LONGEST_BYTES)
            term = fold(term, &term_bytes);
        long_token_count += term_bytes > LONGEST_BYTES;
        receive(context, term, term_bytes > LONGEST_BYTES ? 0 : term_bytes);
    }
    return long_token_count;
}
