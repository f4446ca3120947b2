#include "chinese/user_words.h"
#include "support/test.h"

static enum upend_status read_words(const char *text, struct buffer *padded, struct user_words *user,
                                    struct upend_error *err)
{
    buffer_printf(padded, "%s", text);
    return user_words_read(user, chinese_tables(), buffer_span(padded), "words.txt", err);
}

/* Checks what the lines add to the total, and that they define `word`, if that is not NULL. */
static void assert_adds(const char *text, uint64_t expected, const char *word)
{
    struct buffer padded = {0};
    struct user_words user;
    struct upend_error err;
    assert_ok(read_words(text, &padded, &user, &err));
    if (user.total != 60101967 + expected)
        fail_msg("'%s' makes the total %" PRIu64, text, user.total);
    if (word) {
        const size_t number = span_set_find(&user.spellings, span_of(word));
        assert_true(number != SPAN_SET_ABSENT &&
                    BUFFER_ITEMS(&user.entries, struct user_entry)[number].is_word);
    }
    user_words_free(&user);
    buffer_free(&padded);
}

/* The figures are from Python's jieba 0.42.1. */
static void frequencies_are_those_that_jieba_reads_or_suggests(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        uint64_t added;
    } cases[] = {
        {"云计算 5", 5},
        {"云计算 5 n", 5},
        {"云计算", 1},
        {"云计算 nz", 1},
        {"大学", 20026},
        {"的了", 4688},
        {"的 0\n的了", 1},
        {"的 90000000\n的了", 90529821},
        {"大学 7\n大学", 49},
        {"大学\n大学", 40053},
        {"鿕", 1},
        {"丂", 2},
        {"阿Q", 4},
        {"AT&T", 4},
        {"a 40000000\nb 50000000\nab", 90000002},
        {"a 40000000\n大 50000000\na大", 103324276},
        {"a 40000000\n/ 50000000\na/a", 93550727},
        {"Edu Trust认证 2000", 2000},
        {"苹果 14 Pro 100 nz", 100},
        {"苹果 iPhone", 1},
        {"5", 1},
        {"5 5", 5},
        {"n n", 1},
        {"一不做，二不休", 1},
        {"大学 007", 7},
        {"江南S", 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_adds(cases[i].text, cases[i].added, NULL);
}

static void the_way_a_line_is_saved_does_not_matter(void **state)
{
    (void)state;
    const char *const texts[] = {
        "云计算 5 n\r\n",  "  云计算 5 \t\n\n", "云计算\t5\tn",     "云计算 \t 5",
        "云计算  5 n",     "云计算 5  n",       "云计算\u30005",    "云计算\u00a05",
        ",,\n云计算,5,\n", "云计算;5;n",        "\"云计算\",\"5\"",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_adds(texts[i], 5, "云计算");
}

static void a_bad_line_is_named(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"大学\r\n\r\n\xd4\xc6\xbc\xc6\xcb\xe3 5", "words.txt:3: not valid UTF-8"},
        {"大学\n云计算 5.5", "words.txt:2: a word may be followed by a whole number"},
        {"云计算 -5 n", "words.txt:1: a word may be followed"},
        {"云计算 1,000", "words.txt:1: a word may be followed"},
        {"云计算 5 NR", "words.txt:1: a word may be followed"},
        {"云计算 n 5", "words.txt:1: a word may be followed"},
        {"云计算 18446744073709551621", "words.txt:1: the frequencies must add up"},
        {"云 600000000000000000\n计 600000000000000000", "words.txt:2: the frequencies must add up"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer padded = {0};
        struct user_words user;
        struct upend_error err;
        assert_int_equal(read_words(cases[i][0], &padded, &user, &err), UPEND_ERR_INPUT);
        assert_memory_equal(err.message, cases[i][1], strlen(cases[i][1]));
        user_words_free(&user);
        buffer_free(&padded);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frequencies_are_those_that_jieba_reads_or_suggests),
        cmocka_unit_test(the_way_a_line_is_saved_does_not_matter),
        cmocka_unit_test(a_bad_line_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
