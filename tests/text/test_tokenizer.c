/* At every SIMD level, the analyzers give the terms that ICU gives one character at a time. */
#include "base/numbers.h"
#include "base/utf8.h"
#include "terms_check.h"
#include <unicode/uchar.h>

static uint64_t seed;

static void assert_terms_are_naive(struct span text)
{
    assert_naive_terms("standard", text);
    assert_naive_terms("whitespace", text);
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

static const char *const scripts[] = {
    "a",          "Z ",         " ",      "\u042f", "\u0436", "\u03ac", "\u0387", "\u00d7", "\u00a0",
    "\u0301",     "\u05d0",     "\u07ff", "\u0915", "\u093f", "\u3002", "\u304b", "\u3007", "\u9fd6",
    "\U00020000", "\U000e0100", "北京",   "大学",   "的",     "杭",     "研"};

static void mixtures_of_scripts_are_right(void **state)
{
    (void)state;
    struct buffer text = {0};
    for (size_t i = 0; i < 1000; i++)
        append_mixture(&text, scripts, COUNT_OF(scripts), random_below(&seed, 100), &seed);
    assert_terms_are_naive(buffer_span(&text));
    buffer_free(&text);
}

static void append_bytes(void *terms, const char *term, size_t term_bytes)
{
    buffer_append(terms, term, term_bytes);
}

/* The size of the run of Han characters, or of other ones, that opens the text. */
static size_t stretch_bytes(struct span text, bool is_han)
{
    size_t size = 0;
    for (size_t next = 0; size < text.size && chinese_is_in_run(utf8_next(text, &next)) == is_han;)
        size = next;
    return size;
}

/* The segmenter sees each run by itself, and the naive analyzer all the rest. */
static void append_chinese_terms(const struct chinese *chinese, struct span text, struct buffer *terms)
{
    struct chinese_cutter cutter = {0};
    while (text.size) {
        const size_t other_bytes = stretch_bytes(text, false);
        naive_analyze("standard", (const char *)text.data, other_bytes, append_term, terms);
        text = span_after(text, other_bytes);
        const size_t run_bytes = stretch_bytes(text, true);
        const struct chinese_block *blocks = chinese_cut(chinese, &cutter, span_head(text, run_bytes));
        size_t start = 0, marked_bytes = run_bytes;
        if (run_bytes == text.size || !(U_MASK(u_charType(utf8_next(text, &marked_bytes))) & U_GC_M_MASK))
            marked_bytes = run_bytes;
        for (size_t at = 1; at <= run_bytes; at++) {
            if (blocks[at / 64].edges >> at % 64 & 1) {
                naive_analyze("standard", (const char *)text.data + start,
                              (at == run_bytes ? marked_bytes : at) - start, append_bytes, terms);
                buffer_append_byte(terms, '\n');
                start = at;
            }
        }
        text = span_after(text, marked_bytes);
    }
    chinese_cutter_free(&cutter);
}

static void chinese_is_standard_with_its_runs_cut(void **state)
{
    (void)state;
    struct buffer text = {0}, expected = {0};
    for (size_t i = 0; i < 1000; i++)
        append_mixture(&text, scripts, COUNT_OF(scripts), random_below(&seed, 100), &seed);
    for (size_t i = 0; i < 3 * WINDOW_BYTES; i++)
        buffer_append_span(&text, span_of(i < WINDOW_BYTES ? "北京大学的" : "a的"));
    struct chinese *chinese;
    struct upend_error err;
    assert_ok(chinese_open((struct span){0}, "", &chinese, &err));
    append_chinese_terms(chinese, buffer_span(&text), &expected);
    assert_terms("chinese", buffer_span(&text), buffer_span(&expected));
    chinese_close(chinese);
    buffer_free(&text);
    buffer_free(&expected);
}

int main(void)
{
    seed = random_seed();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_texts_give_known_terms),
        cmocka_unit_test(every_code_point_is_classified_and_folded),
        cmocka_unit_test(characters_may_lie_across_any_block_or_window_edge),
        cmocka_unit_test(mixtures_of_scripts_are_right),
        cmocka_unit_test(chinese_is_standard_with_its_runs_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
