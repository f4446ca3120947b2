/* At every SIMD level, both analyzers give the terms that ICU gives one character at a time. */
#include "base/numbers.h"
#include "naive/naive.h"
#include "support/scratch.h"
#include "support/simd_levels.h"
#include "text/tokenizer.h"
#include <unicode/utf8.h>

static void append_term(void *terms, const char *term, size_t term_bytes)
{
    if (!term_bytes)
        return;
    buffer_append(terms, term, term_bytes);
    buffer_append_byte(terms, '\n');
}

static void assert_terms(const char *analyzer, struct span text, struct span expected)
{
    struct buffer actual = {0};
    struct upend_error err;
    for (unsigned level = 0; simd_choose(level); level++) {
        actual.size = 0;
        struct upend_analyzer *opened;
        assert_ok(upend_analyzer_open(&(struct upend_analysis){.analyzer = analyzer}, &opened, &err));
        assert_ok(upend_analyze(opened, (const char *)text.data, text.size, append_term, &actual, &err));
        upend_analyzer_close(opened);
        assert_same_text(simd_tunings[level], buffer_span(&actual), expected);
    }
    buffer_free(&actual);
}

static void assert_terms_are_naive(struct span text)
{
    const char *const analyzers[] = {"standard", "whitespace"};
    for (size_t i = 0; i < COUNT_OF(analyzers); i++) {
        struct buffer expected = {0};
        naive_analyze(analyzers[i], (const char *)text.data, text.size, append_term, &expected);
        assert_terms(analyzers[i], text, buffer_span(&expected));
        buffer_free(&expected);
    }
}

/* These answers depend on neither implementation. */
static void known_texts_give_known_terms(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"Well-known x86_64", "well\nknown\nx86\n64\n"},
        {"किताब x", "किताब\nx\n"},
        {"caf\u00e9 CAFE\u0301", "caf\u00e9\ncaf\u00e9\n"},
        {"İZMİR ΟΔΟΣ Straße Ⱥ", "i\u0307zmi\u0307r\nοδοσ\nstrasse\nⱥ\n"},
        {"a漢字b か\u3099\u0301カナ", "a\n漢\n字\nb\n\u304c\n\u0301カナ\n"},
        {"a \u3164 b", "a\nb\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_terms("standard", span_of(cases[i][0]), span_of(cases[i][1]));
        assert_terms_are_naive(span_of(cases[i][0]));
    }
    assert_terms("whitespace", span_of(" A-b\tc\u00a0d\r\n"), span_of("A-b\nc\u00a0d\n"));
}

/* Inside a word and after a Han character, where each class of character acts differently. */
static void every_code_point_is_classified_and_folded(void **state)
{
    (void)state;
    struct buffer text = {0};
    for (UChar32 character = 0; character <= 0x10ffff; character++) {
        if (U_IS_SURROGATE(character))
            continue;
        uint8_t bytes[U8_MAX_LENGTH];
        size_t size = 0;
        U8_APPEND_UNSAFE(bytes, size, character);
        buffer_append_span(&text, SPAN_LITERAL(" Q"));
        buffer_append(&text, bytes, size);
        buffer_append_span(&text, SPAN_LITERAL("漢"));
        buffer_append(&text, bytes, size);
    }
    assert_terms_are_naive(buffer_span(&text));
    buffer_free(&text);
}

/* The piece begins at `offset`, and either ends the text or has more after it. */
static void assert_piece_at(const char *piece, const char *filler, size_t offset)
{
    struct buffer text = {0};
    buffer_printf(&text, "%*s", (int)(offset % strlen(filler)), "");
    while (text.size < offset)
        buffer_append_span(&text, span_of(filler));
    buffer_append_span(&text, span_of(piece));
    assert_terms_are_naive(buffer_span(&text));
    buffer_printf(&text, "z%64sy", "");
    assert_terms_are_naive(buffer_span(&text));
    buffer_free(&text);
}

static void characters_may_lie_across_any_block_or_window_edge(void **state)
{
    (void)state;
    const char *const pieces[] = {
        "",           "Ab c",   "É",    "क\u093f",        "\U00010400",
        "\U0001f600", "\u2028", "漢字", "か\u3099\u0301", "\U00020000\U000e0100\U00020000"};
    const char *const fillers[] = {" ", "X", "x ", "漢", "a漢", "é"};
    for (size_t i = 0; i < COUNT_OF(pieces) * COUNT_OF(fillers); i++) {
        const char *piece = pieces[i / COUNT_OF(fillers)], *filler = fillers[i % COUNT_OF(fillers)];
        for (size_t offset = 0; offset <= 130; offset++)
            assert_piece_at(piece, filler, offset);
        for (size_t offset = WINDOW_BYTES - 13; offset <= WINDOW_BYTES + 2; offset++)
            assert_piece_at(piece, filler, offset);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_texts_give_known_terms),
        cmocka_unit_test(every_code_point_is_classified_and_folded),
        cmocka_unit_test(characters_may_lie_across_any_block_or_window_edge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
