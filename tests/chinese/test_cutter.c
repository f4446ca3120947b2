/* The expected cuts are those of Python's jieba 0.42.1. tests/cli/test_chinese.py compares at length. */
#include "base/utf8.h"
#include "chinese/chinese.h"
#include "support/simd_levels.h"

static int open_chinese(void **state)
{
    struct upend_error err;
    assert_ok(chinese_open((struct span){0}, NULL, (struct chinese **)state, &err));
    return 0;
}

static int close_chinese(void **state)
{
    chinese_close(*state);
    return 0;
}

/* `expected` is the text with a slash at each edge. */
static void assert_cut(const struct chinese *chinese, const char *expected)
{
    struct buffer text = {0}, cut = {0};
    for (const char *at = expected; *at; at++)
        if (*at != '/')
            buffer_append_byte(&text, (uint8_t)*at);
    const size_t size = text.size;
    buffer_append_span(&text, SPAN_LITERAL("国人民")); /* What lies in the padding must not count. */

    for (unsigned level = 0; simd_choose(level); level++) {
        struct chinese_cutter cutter = {0};
        const struct chinese_block *blocks = chinese_cut(chinese, &cutter, (struct span){text.data, size});
        assert_non_null(blocks);
        cut.size = 0;
        for (size_t at = 0, next = 0, in_run = false; at < (size / 64 + 1) * 64; at++) {
            if (at == next)
                in_run = at < size && chinese_is_in_run(utf8_next_valid(text.data, &next));
            assert_int_equal(blocks[at / 64].words >> at % 64 & 1, in_run);
            if (blocks[at / 64].edges >> at % 64 & 1)
                buffer_append_byte(&cut, '/');
            if (at < size)
                buffer_append_byte(&cut, text.data[at]);
        }
        buffer_append_byte(&cut, 0);
        assert_string_equal((char *)cut.data, expected);
        chinese_cutter_free(&cutter);
    }
    buffer_free(&text);
    buffer_free(&cut);
}

static void runs_may_lie_across_any_edge(void **state)
{
    const char *const pieces[] = {"", "/中/", "/中华人民共和国/", "/他/来到/了/网易/杭研/大厦/",
                                  "/小明/〇/硕士/𠀀é"};
    /* Blocks count bytes. Chunks count letters, from the end. */
    const char *const fillers[] = {" ", "/的/ ", " /大学/ "};
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(pieces) * COUNT_OF(fillers); i++) {
        const char *piece = pieces[i / COUNT_OF(fillers)], *filler = fillers[i % COUNT_OF(fillers)];
        for (size_t count = 0; count <= 260; count++) {
            text.size = 0;
            for (size_t left = count; left; left--)
                buffer_append_span(&text, span_of(filler));
            buffer_printf(&text, "%s", piece);
            assert_cut(*state, (char *)text.data);

            text.size = 0;
            buffer_printf(&text, "%s ", piece);
            for (size_t left = count; left; left--)
                buffer_printf(&text, "%s", filler);
            assert_cut(*state, (char *)text.data);
        }
    }
    buffer_free(&text);
}

static void only_jiebas_range_of_characters_makes_runs(void **state)
{
    struct buffer text = {0};
    for (int32_t character = '0'; character < 0x21000; character++) {
        uint8_t bytes[U8_MAX_LENGTH + 1] = {0};
        size_t size = 0;
        U8_APPEND_UNSAFE(bytes, size, character);
        if (!U_IS_SURROGATE(character))
            buffer_printf(&text, character >= 0x4e00 && character <= 0x9fd5 ? "/%s/ " : "%s", (char *)bytes);
    }
    assert_cut(*state, (char *)text.data);
    buffer_free(&text);
}

static void a_user_word_may_be_as_long_as_the_limit(void **state)
{
    (void)state;
    struct buffer word = {0}, text = {0};
    for (size_t i = 0; i < 255; i++)
        buffer_printf(&word, "哈");
    buffer_printf(&text, "/%s/%s/%s/大学/", (char *)word.data, (char *)word.data, (char *)word.data);
    struct chinese *chinese;
    struct upend_error err;
    assert_ok(chinese_open(buffer_span(&word), "words", &chinese, &err));
    assert_cut(chinese, (char *)text.data);
    chinese_close(chinese);

    buffer_printf(&word, "哈");
    assert_int_equal(chinese_open(buffer_span(&word), "words", &chinese, &err), UPEND_ERR_INPUT);
    assert_non_null(strstr(err.message, "words:1: a word has at most 255 characters"));
    assert_null(chinese);
    buffer_free(&word);
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_may_lie_across_any_edge),
        cmocka_unit_test(only_jiebas_range_of_characters_makes_runs),
        cmocka_unit_test(a_user_word_may_be_as_long_as_the_limit),
    };
    return cmocka_run_group_tests(tests, open_chinese, close_chinese);
}
