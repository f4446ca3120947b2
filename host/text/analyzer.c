#include "text/analyzer.h"

#include "base/numbers.h"
#include "base/utf8.h"
#include <stdatomic.h>
#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <unicode/uscript.h>
#include <unicode/ustring.h>

static const struct analyzer analyzers[] = {
    {ANALYZER_STANDARD, "standard", U_UNICODE_VERSION},
    {ANALYZER_WHITESPACE, "whitespace", ""},
};

enum upend_status analyzer_find(const char *name, const struct analyzer **out, struct upend_error *err)
{
    for (size_t i = 0; i < COUNT_OF(analyzers); i++) {
        if (!name || strcmp(name, analyzers[i].name) == 0) {
            *out = &analyzers[i];
            return UPEND_OK;
        }
    }
    return FAIL(err, UPEND_ERR_USAGE, "unknown analyzer '%s'; --analyzer takes standard or whitespace", name);
}

static enum character_class look_up_class(int32_t character)
{
    const uint32_t category = U_GET_GC_MASK(character);
    if (category & U_GC_M_MASK)
        return CHARACTER_MARK;
    UErrorCode code = U_ZERO_ERROR;
    const UScriptCode script = uscript_getScript(character, &code);
    if (script == USCRIPT_HAN || script == USCRIPT_HIRAGANA)
        return CHARACTER_ALONE;
    return category & (U_GC_L_MASK | U_GC_N_MASK) ? CHARACTER_WORD : CHARACTER_BREAK;
}

enum character_class character_class(int32_t character)
{
    /* Each character's class plus one, filled on first use. Threads that race store the same value. */
    static _Atomic uint8_t known[UCHAR_MAX_VALUE + 1];
    uint8_t entry = atomic_load_explicit(&known[character], memory_order_relaxed);
    if (__builtin_expect(!entry, 0)) {
        entry = (uint8_t)(look_up_class(character) + 1);
        atomic_store_explicit(&known[character], entry, memory_order_relaxed);
    }
    return (enum character_class)(entry - 1);
}

static bool cuts_before(const struct analyzer *analyzer, int32_t character)
{
    if (character < 0) /* Invalid bytes are word breaks wherever they are tolerated. */
        return true;
    if (analyzer->kind == ANALYZER_WHITESPACE)
        return character < 0x80 && is_ascii_space((uint8_t)character);
    const enum character_class class = character_class(character);
    return class == CHARACTER_BREAK || class == CHARACTER_ALONE;
}

size_t analyzer_next_cut(const struct analyzer *analyzer, struct span text, size_t from)
{
    for (size_t at = utf8_align(text, from), next = at; at < text.size; at = next)
        if (cuts_before(analyzer, utf8_next(text, &next)))
            return at;
    return text.size;
}

enum upend_status analyzer_term(const struct analyzer *analyzer, struct span spelling, struct buffer *scratch,
                                struct span *term, struct upend_error *err)
{
    *term = spelling;
    if (analyzer->kind == ANALYZER_WHITESPACE ||
        utf8_is_ascii(spelling)) /* The tokenizer has folded ASCII. */
        return UPEND_OK;

    /* The worst expansion is U+FDFA: 3 bytes to 18 UTF-16 units. A unit takes up to 3 bytes of UTF-8. */
    const int32_t size = (int32_t)spelling.size, max_units = 6 * size + 1, max_bytes = 3 * max_units;
    scratch->size = 0;
    UChar *wide = (UChar *)(void *)buffer_reserve(scratch, (size + max_units) * sizeof(UChar) + max_bytes);
    if (!wide)
        return FAIL_MEMORY(err, "folding a word");
    UChar *folded = wide + size;
    char *narrow = (char *)(folded + max_units);

    UErrorCode code = U_ZERO_ERROR;
    int32_t units = 0, bytes = 0;
    const UNormalizer2 *folding = unorm2_getNFKCCasefoldInstance(&code);
    u_strFromUTF8(wide, size, &units, (const char *)spelling.data, size, &code);
    if (U_SUCCESS(code))
        units = unorm2_normalize(folding, wide, units, folded, max_units, &code);
    u_strToUTF8(narrow, max_bytes, &bytes, folded, units, &code);
    if (U_FAILURE(code))
        return FAIL(err, UPEND_ERR_INPUT, "ICU cannot fold '%.*s': %s", SPAN_FORMAT(spelling),
                    u_errorName(code));
    *term = (struct span){(const uint8_t *)narrow, (size_t)bytes};
    return UPEND_OK;
}
