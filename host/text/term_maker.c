#include "text/term_maker.h"

#include "base/utf8.h"
#include "text/porter.h"
#include <libstemmer.h>
#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <unicode/ustring.h>

static void *reserve_anew(struct buffer *buffer, size_t bytes)
{
    buffer->size = 0;
    return buffer_reserve(buffer, bytes);
}

static enum upend_status normalize(struct term_maker *maker, struct span spelling, struct span *folded,
                                   struct upend_error *err)
{
    /* The worst expansion is U+FDFA: 3 bytes to 18 UTF-16 units. A unit takes up to 3 bytes of UTF-8. */
    const int32_t size = (int32_t)spelling.size, max_units = 6 * size + 1, max_bytes = 3 * max_units;
    UChar *wide = reserve_anew(&maker->units, (size + max_units) * sizeof(UChar));
    char *narrow = reserve_anew(&maker->folded, max_bytes);
    if (!wide || !narrow)
        return FAIL_MEMORY(err, "folding a word");

    UErrorCode code = U_ZERO_ERROR;
    int32_t units = 0, bytes = 0;
    const UNormalizer2 *folding = unorm2_getNFKCCasefoldInstance(&code);
    u_strFromUTF8(wide, size, &units, (const char *)spelling.data, size, &code);
    if (U_SUCCESS(code))
        units = unorm2_normalize(folding, wide, units, wide + size, max_units, &code);
    u_strToUTF8(narrow, max_bytes, &bytes, wide + size, units, &code);
    if (U_FAILURE(code))
        return FAIL(err, UPEND_ERR_INPUT, "ICU cannot fold '%.*s': %s", SPAN_FORMAT(spelling),
                    u_errorName(code));
    *folded = (struct span){(const uint8_t *)narrow, (size_t)bytes};
    return UPEND_OK;
}

/* Character by character, as Java does it. Two bytes may become three. */
static enum upend_status lower(struct term_maker *maker, struct span spelling, struct span *folded,
                               struct upend_error *err)
{
    uint8_t *out = reserve_anew(&maker->folded, 2 * spelling.size);
    if (!out)
        return FAIL_MEMORY(err, "folding a word");
    size_t size = 0;
    for (size_t at = 0; at < spelling.size;) {
        const UChar32 character = u_tolower(utf8_next_valid(spelling.data, &at));
        U8_APPEND_UNSAFE(out, size, character);
    }
    *folded = (struct span){out, size};
    return UPEND_OK;
}

/* The tokenizer has folded ASCII. */
static bool is_folded(const struct analyzer *analyzer, struct span spelling)
{
    return analyzer->kind == ANALYZER_WHITESPACE || utf8_is_ascii(spelling);
}

enum upend_status term_fold(struct term_maker *maker, struct span spelling, struct span *folded,
                            struct upend_error *err)
{
    *folded = spelling;
    if (is_folded(maker->analyzer, spelling))
        return UPEND_OK;
    return (maker->analyzer->kind == ANALYZER_ENGLISH ? lower : normalize)(maker, spelling, folded, err);
}

static struct span without_possessive(struct span word)
{
    const struct span endings[] = {SPAN_LITERAL("'s"), SPAN_LITERAL("\u2019s"), SPAN_LITERAL("\uff07s")};
    for (size_t i = 0; word.size && word.data[word.size - 1] == 's' && i < COUNT_OF(endings); i++)
        if (span_ends_with(word, endings[i]))
            return span_head(word, word.size - endings[i].size);
    return word;
}

static bool is_stop_word(const struct analyzer *analyzer, struct span word)
{
    return word.size <= analyzer->stop_word_max_bytes &&
           span_set_find(&analyzer->stop_words, word) != SPAN_SET_ABSENT;
}

static enum upend_status stem_by_snowball(struct term_maker *maker, struct span *word,
                                          struct upend_error *err)
{
    if (!maker->stemmer)
        maker->stemmer = sb_stemmer_new(maker->analyzer->stemmer, NULL);
    const sb_symbol *stem =
        maker->stemmer ? sb_stemmer_stem(maker->stemmer, word->data, (int)word->size) : NULL;
    if (!stem)
        return FAIL_MEMORY(err, "stemming a word");
    maker->stem.size = 0;
    buffer_append(&maker->stem, stem, (size_t)sb_stemmer_length(maker->stemmer));
    if (maker->stem.size) /* Some stemmers leave nothing of a word that looks like an ending. */
        *word = buffer_span(&maker->stem);
    return buffer_check(&maker->stem, "stemming a word", err);
}

enum upend_status term_make(struct term_maker *maker, struct span spelling, struct span *term,
                            struct upend_error *err)
{
    const struct analyzer *analyzer = maker->analyzer;
    const bool is_english = analyzer->kind == ANALYZER_ENGLISH;
    struct span folded;
    TRY(term_fold(maker, spelling, &folded, err));
    *term = is_english ? without_possessive(folded) : folded;
    if (is_stop_word(analyzer, folded) || (term->size < folded.size && is_stop_word(analyzer, *term)))
        term->size = 0;
    if (!term->size || term->size > UPEND_TERM_MAX_BYTES)
        return UPEND_OK;
    if (analyzer->stemmer)
        return stem_by_snowball(maker, term, err);
    if (is_english) {
        uint8_t *stem = reserve_anew(&maker->stem, term->size);
        if (!stem)
            return FAIL_MEMORY(err, "stemming a word");
        *term = (struct span){stem, porter_stem(*term, stem)};
    }
    return UPEND_OK;
}

bool term_is_spelling(const struct analyzer *analyzer, struct span spelling)
{
    /* The english analyzer has stop words. */
    return !analyzer->stemmer && !analyzer->stop_word_max_bytes && is_folded(analyzer, spelling);
}

void term_maker_free(struct term_maker *maker)
{
    if (maker->stemmer) /* The command loads libstemmer at its first call. */
        sb_stemmer_delete(maker->stemmer);
    buffer_free(&maker->units);
    buffer_free(&maker->folded);
    buffer_free(&maker->stem);
}
