/* At every SIMD level, the english analyzer gives the naive one's terms, and Unicode's words. */
#include "base/numbers.h"
#include "terms_check.h"
#include <unicode/uchar.h>
#include <unicode/utf8.h>

static uint64_t seed;

/* These are Lucene's answers. */
static void known_texts_give_known_terms(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"The dog's well-known runners", "dog\nwell\nknown\nrunner\n"},
        {"IT'S John\u2019s, it\uff07s", "john\n"},
        {"U.S.A. 3.14 1,000;2 a:b 1:2 a,b a..b", "u.s.a\n3.14\n1,000;2\na:b\n1\n2\nb\nb\n"},
        {"x86_64 __init__ ___ _", "x86_64\n__init__\n"},
        {"possibly analogies us agreed agree", "possibl\nanalog\nus\nagre\nagre\n"},
        {"İZMİR ΟΔΟΣ Straße Ⱥ", "izmir\nοδοσ\nstraße\nⱥ\n"},
        {"漢字かなカナ ภาษาไทย 한글", "漢\n字\nか\nな\nカナ\nภาษาไทย\n한글\n"},
        {"x\U0001f44d\U0001f3fdy #\ufe0f\u20e3 \u00a9",
         "x\n\U0001f44d\U0001f3fd\ny\n#\ufe0f\u20e3\n\u00a9\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_terms("english", span_of(cases[i][0]), span_of(cases[i][1]));
        assert_naive_terms("english", span_of(cases[i][0]));
    }
}

static void assert_mixtures_are_naive(const char *const *pieces, size_t piece_count, size_t most_pieces)
{
    struct buffer text = {0};
    for (size_t round = 0; round < 300; round++) {
        text.size = 0;
        for (size_t i = 0, count = 1 + random_below(&seed, 12); i < count; i++)
            append_mixture(&text, pieces, piece_count, random_below(&seed, most_pieces), &seed);
        assert_naive_terms("english", buffer_span(&text));
    }
    buffer_free(&text);
}

/* Most of these texts never leave the masks. */
static void ascii_mixtures_are_right(void **state)
{
    (void)state;
    const char *const pieces[] = {"b",  "Z", "ab", "0", "9", "12", ".", ",", ":", ";", "'", " ", " ", "_x",
                                  "\"", "#", "/",  "@", "[", "`",  "{", "&", "(", "+", "-", "<", "^"};
    assert_mixtures_are_naive(pieces, COUNT_OF(pieces), 100);
}

/* One character or more of each class. */
static void mixtures_of_all_classes_are_right(void **state)
{
    (void)state;
    const char *const pieces[] = {
        "b",          "S",          "7",          "_",          ".",          ",",      ":",      "'",
        "\"",         "#",          " ",          "\u00c9",     "\U00010400", "\u05d0", "\u05d1", "\u0663",
        "\u30ab",     "\u203f",     "\u00b7",     "\u066c",     "\u2019",     "\u0301", "\u00ad", "\u200d",
        "\u200d",     "\u0e01",     "\u0e31",     "\u6f22",     "\u304b",     "\u3005", "\u2139", "\u2764",
        "\U0001f44d", "\U0001f3fd", "\U0001f1e9", "\U000e0067", "\U000e007f", "\u20e3", "\ufe0e", "\ufe0f",
        "\ufe0f",     "\u2014",     "\U00030000", "\U0001fae0"};
    assert_mixtures_are_naive(pieces, COUNT_OF(pieces), 150);
}

static void mixtures_of_suffixes_get_porters_stems(void **state)
{
    (void)state;
    char all[] =
        "sses ies s eed ed ing at bl iz y y ational tional enci anci izer bli alli entli eli ousli ization "
        "ation ator alism iveness fulness ousness aliti iviti biliti logi icate ative alize iciti ical ful "
        "ness al ance ence er ic able ible ant ement ment ent ion ou ism ate iti ous ive ize e l a o b t w "
        "x z tt \u0436 \u0436\u0436 \U00010428 's";
    const char *pieces[sizeof all];
    size_t piece_count = 0;
    for (char *rest = all; rest;)
        pieces[piece_count++] = strsep(&rest, " ");
    struct buffer text = {0};
    for (size_t i = 0; i < 30000; i++) {
        append_mixture(&text, pieces, piece_count, 1 + random_below(&seed, 5), &seed);
        buffer_append_byte(&text, ' ');
    }
    assert_naive_terms("english", buffer_span(&text));
    buffer_free(&text);
}

static void a_token_ends_after_255_units(void **state)
{
    (void)state;
    const char *const fillers[] = {"q", "_", "1,", "\u00e9", "\U00010400", "\u0e01", "\u200d"};
    const char *const ends[] = {"", "x", ".x", "\U00010400x", "\u2764"};
    const size_t counts[] = {1, 64, 127, 128, 253, 254, 255, 256, 511};
    for (size_t i = 0; i < COUNT_OF(fillers) * COUNT_OF(ends) * COUNT_OF(counts); i++) {
        struct buffer text = {0};
        buffer_printf(&text, "%*s", (int)random_below(&seed, 64), "");
        for (size_t k = 0; k < counts[i % COUNT_OF(counts)]; k++)
            buffer_append_span(&text, span_of(fillers[i / COUNT_OF(counts) % COUNT_OF(fillers)]));
        buffer_append_span(&text, span_of(ends[i / COUNT_OF(counts) / COUNT_OF(fillers)]));
        assert_naive_terms("english", buffer_span(&text));
        buffer_free(&text);
    }
}

static void a_window_without_a_cut_holds_any_number_of_tokens(void **state)
{
    (void)state;
    const char *const pieces[] = {"b,", "b\u00a9"};
    for (size_t i = 0; i < 4 * COUNT_OF(pieces); i++) {
        struct buffer text = {0};
        while (text.size < WINDOW_BYTES * (i / 2 + 1) - 3)
            buffer_append_span(&text, span_of(pieces[i % 2]));
        assert_naive_terms("english", buffer_span(&text));
        buffer_free(&text);
    }
}

static bool makes_token(UChar32 character)
{
    const int32_t class = u_getIntPropertyValue(character, UCHAR_WORD_BREAK);
    return class == U_WB_ALETTER || class == U_WB_HEBREW_LETTER || class == U_WB_NUMERIC ||
           class == U_WB_KATAKANA || u_hasBinaryProperty(character, UCHAR_EXTENDED_PICTOGRAPHIC);
}

/* Reads "÷ 0061 × 0308 ÷ 0020 ÷". Of its segments, words, emoji and whole flags are tokens. */
static void read_case(char *line, struct buffer *text, struct buffer *expected)
{
    size_t start = 0;
    unsigned weight = 0;
    for (char *field; (field = strsep(&line, " \t")) && *field && *field != '#';) {
        if (strcmp(field, "÷") == 0) {
            if (weight >= 2)
                append_term(expected, (const char *)text->data + start, text->size - start);
            start = text->size;
            weight = 0;
        } else if (strcmp(field, "×") != 0) {
            const UChar32 character = (UChar32)strtol(field, NULL, 16);
            weight += 2 * makes_token(character) + u_hasBinaryProperty(character, UCHAR_REGIONAL_INDICATOR);
            assert_non_null(buffer_reserve(text, U8_MAX_LENGTH));
            U8_APPEND_UNSAFE(text->data, text->size, character < 0x80 ? u_tolower(character) : character);
        }
    }
}

static bool breaks_as_stated(char *line, struct tokenizer *tokenizer)
{
    struct buffer text = {0}, expected = {0}, actual = {0};
    struct upend_error err;
    read_case(line, &text, &expected);
    assert_ok(tokenizer_next(tokenizer, &(struct span){buffer_span(&text).data, text.size}, &err));
    for (size_t i = 0; i < tokenizer->count; i++)
        append_term(&actual, (const char *)tokenizer_spelling(tokenizer, i).data,
                    tokenizer_spelling(tokenizer, i).size);
    const bool is_same = span_equal(buffer_span(&actual), buffer_span(&expected));
    buffer_free(&text);
    buffer_free(&expected);
    buffer_free(&actual);
    return is_same;
}

static void words_are_those_of_unicodes_test_file(void **state)
{
    (void)state;
    static const char differing[] =
        /* Unicode 15.1 made U+06DD a digit and U+070F a letter. Before, both were format characters. */
        "÷ 0671 × 0644 × 0631 × 064E × 0651 × 062D × 0650 × 064A × 0645 × 0650 ÷ 0020 ÷ 06DD × 0661 ÷\n"
        "÷ 0721 × 0719 × 0721 × 0718 × 072A × 0710 ÷ 0020 ÷ 070F × 071D × 0717 ÷\n"
        /* Lucene has emoji sequences in place of rule WB3c, so no joiner ties a picture to a word. */
        "÷ 0061 × 200D × 1F6D1 ÷\n"
        "÷ 0061 × 200D × 2701 ÷\n";
    const char *collections = getenv("UPEND_COLLECTIONS");
    if (!collections)
        skip();
    struct buffer file = {0}, failed = {0};
    buffer_printf(&failed, "%s/unicode/WordBreakTest.txt", collections);
    scratch_read((const char *)failed.data, &file);
    buffer_append_byte(&file, '\0');
    failed.size = 0;
    struct tokenizer tokenizer;
    const struct analyzer analyzer = {.kind = ANALYZER_ENGLISH};
    tokenizer_init(&tokenizer, &analyzer);
    size_t case_count = 0;
    for (char *rest = (char *)file.data, *line; (line = strsep(&rest, "\n"));) {
        const size_t size = failed.size;
        case_count += *line && *line != '#';
        buffer_printf(&failed, "%.*s\n", (int)strcspn(line, "\t"), line);
        if (breaks_as_stated(line, &tokenizer))
            failed.size = size;
    }
    assert_true(case_count > 1800);
    assert_same_text("the lines that differ", buffer_span(&failed), span_of(differing));
    tokenizer_free(&tokenizer);
    buffer_free(&file);
    buffer_free(&failed);
}

int main(void)
{
    seed = random_seed();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_texts_give_known_terms),
        cmocka_unit_test(ascii_mixtures_are_right),
        cmocka_unit_test(mixtures_of_all_classes_are_right),
        cmocka_unit_test(mixtures_of_suffixes_get_porters_stems),
        cmocka_unit_test(a_token_ends_after_255_units),
        cmocka_unit_test(a_window_without_a_cut_holds_any_number_of_tokens),
        cmocka_unit_test(words_are_those_of_unicodes_test_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
