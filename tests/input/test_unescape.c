/* JSON escapes: the portable routine against known answers, and every SIMD level against it. CSV quotes:
 * every level against the text that was quoted. */
#include "base/numbers.h"
#include "input/csv.h"
#include "input/unescape.h"
#include "support/scratch.h"
#include "support/simd_levels.h"

#define INVALID "(invalid)"

static const char *const cases[][2] = {
    {"\\\"\\\\\\/\\b\\f\\n\\r\\t", "\"\\/\b\f\n\r\t"},
    {"\\\\", "\\"},
    {"\\\\\\\\n", "\\\\n"},
    {"\\\\u0041", "\\u0041"},
    {"\\u0041\\u00e9\\u6F22", "A\u00e9\u6f22"},
    {"\\ud83d\\uDE00", "\U0001f600"},
    {"\\ud83dx\\ude00", " x "},
    {"\\ud83d\\ud83d\\ude00", " \U0001f600"},
    {"\\ud83d\\n", " \n"},
    {"\u00e9", "\u00e9"},
    {"\\q", INVALID},
    {"\\\xee", INVALID},
    {"\\u12g4", INVALID},
    {"\\u123", INVALID},
};

/* `padding` fills the bytes after the text, which must not matter. */
static void unescape(unsigned level, struct buffer *text, uint8_t padding, struct buffer *out)
{
    assert_true(simd_choose(level));
    memset(buffer_reserve(text, 0), padding, PADDING_BYTES);
    out->size = 0;
    const uint8_t *end = unescape_select()(buffer_span(text), buffer_reserve(out, text->size));
    if (end)
        buffer_commit(out, end);
    else
        buffer_printf(out, INVALID);
}

static void assert_levels_agree(struct buffer *text)
{
    struct buffer expected = {0}, actual = {0};
    unescape(SIMD_PORTABLE, text, '"', &expected);
    for (unsigned level = 0; simd_choose(level); level++) {
        for (const char *padding = "\"\\0"; *padding; padding++) {
            unescape(level, text, (uint8_t)*padding, &actual);
            assert_same_text(simd_tunings[level], buffer_span(&actual), buffer_span(&expected));
        }
    }
    buffer_free(&expected);
    buffer_free(&actual);
}

static void each_escape_is_right_at_every_offset(void **state)
{
    (void)state;
    struct buffer text = {0}, actual = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text.size = 0;
        buffer_printf(&text, "%s", cases[i][0]);
        unescape(SIMD_PORTABLE, &text, '0', &actual);
        assert_same_text(cases[i][0], buffer_span(&actual), span_of(cases[i][1]));
        for (int offset = 0; offset <= 130; offset++) {
            text.size = 0;
            buffer_printf(&text, "%*s%s", offset, "", cases[i][0]);
            assert_levels_agree(&text);
            buffer_printf(&text, "%70s", "n");
            assert_levels_agree(&text);
        }
    }
    buffer_free(&text);
    buffer_free(&actual);
}

static void any_byte_may_follow_a_backslash(void **state)
{
    (void)state;
    struct buffer text = {0};
    for (int i = 0; i < 256 * 4; i++) {
        text.size = 0;
        buffer_printf(&text, "%*s\\%c ", (int[]){0, 31, 62, 63}[i / 256], "", i % 256);
        assert_levels_agree(&text);
    }
    buffer_free(&text);
}

static void random_rows_of_escapes_agree(void **state)
{
    (void)state;
    const char *const pieces[] = {"\\\\", "\\\\",   "n",       "u",       "\\n",
                                  "\\\"", "\u00e9", "\\u0041", "\\ud83d", "\\ude00"};
    uint64_t seed = random_seed();
    struct buffer text = {0};
    for (unsigned round = 0; round < 5000; round++) {
        const size_t kinds = 1 + round % COUNT_OF(pieces);
        text.size = 0;
        for (size_t left = random_below(&seed, 150); left; left--)
            buffer_append_span(&text, span_of(pieces[random_below(&seed, kinds)]));
        assert_levels_agree(&text);
    }
    buffer_free(&text);
}

static void quoted_cells_come_back_and_spare_the_next(void **state)
{
    (void)state;
    const struct span next = SPAN_LITERAL("\"a cell that must stay as it is, though it is \"\"near\"\"\"");
    uint64_t seed = random_seed();
    struct buffer text = {0}, row = {0};
    for (unsigned round = 0; round < 3000; round++) {
        for (unsigned level = 0; simd_choose(level); level++) {
            text.size = row.size = 0;
            buffer_append_byte(&row, '"');
            for (size_t left = round % 300; left; left--) {
                const bool is_quote = !random_below(&seed, 1 + round / 300);
                const uint8_t byte = is_quote ? '"' : (uint8_t)('a' + left % 26);
                buffer_append_byte(&text, byte);
                buffer_append(&row, (uint8_t[]){byte, byte}, 1 + is_quote);
            }
            buffer_printf(&row, "\",%.*s", SPAN_FORMAT(next));
            struct span rest = buffer_span(&row);
            const struct span cell = csv_split_unquoted(&rest, ',', undouble_select());
            assert_same_text(simd_tunings[level], cell, buffer_span(&text));
            assert_same_text(simd_tunings[level], rest, next);
        }
    }
    buffer_free(&text);
    buffer_free(&row);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_escape_is_right_at_every_offset),
        cmocka_unit_test(any_byte_may_follow_a_backslash),
        cmocka_unit_test(random_rows_of_escapes_agree),
        cmocka_unit_test(quoted_cells_come_back_and_spare_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
