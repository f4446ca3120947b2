/* string_sort orders as qsort does, and loses no item. */
#include "base/buffer.h"
#include "base/string_sort.h"
#include "support/test.h"

/* Strings are a prefix of `shared_bytes` and then up to `max_bytes` of the alphabet. */
struct strings {
    struct span alphabet;
    size_t shared_bytes, max_bytes;
};

static uint64_t seed;

static int compare_items(const void *left, const void *right)
{
    uint8_t rooms[2][SORT_HELD_MAX_BYTES];
    return span_compare(sort_item_spell(left, rooms[0]), sort_item_spell(right, rooms[1]));
}

static void assert_sorts(struct strings strings, size_t count, unsigned threads)
{
    struct buffer bytes = {0}, items = {0}, expected = {0}, seen = {0};
    assert_non_null(buffer_reserve(&bytes, count * (strings.shared_bytes + strings.max_bytes)));
    for (size_t i = 0; i < count; i++) {
        const size_t start = bytes.size, own_bytes = random_below(&seed, strings.max_bytes + 1);
        for (size_t at = 0; at < strings.shared_bytes + own_bytes; at++) {
            const size_t letter = at < strings.shared_bytes ? 0 : random_below(&seed, strings.alphabet.size);
            buffer_append_byte(&bytes, strings.alphabet.data[letter]);
        }
        const struct span text = span_after(buffer_span(&bytes), start);
        const struct sort_item borrowing = sort_item_make(text, (uint32_t)i),
                               item = random_below(&seed, 2) ? borrowing : sort_item_hold(text, (uint32_t)i);
        buffer_append(&items, &item, sizeof item);
        buffer_append(&expected, &borrowing, sizeof borrowing);
        buffer_append_byte(&seen, false);
    }
    if (count)
        qsort(expected.data, count, sizeof(struct sort_item), compare_items);

    struct upend_error err;
    assert_ok(string_sort(&(struct crew){.threads = threads}, BUFFER_ITEMS(&items, struct sort_item), NULL,
                          count, &err));
    for (size_t i = 0; i < count; i++) {
        const struct sort_item *item = BUFFER_ITEMS(&items, struct sort_item) + i;
        assert_int_equal(compare_items(item, BUFFER_ITEMS(&expected, struct sort_item) + i), 0);
        assert_int_equal(seen.data[item->value]++, 0);
    }
    buffer_free(&bytes);
    buffer_free(&items);
    buffer_free(&expected);
    buffer_free(&seen);
}

/* The counts lie on both sides of where the radix sort begins and of where a second bucket does. */
static void assert_sorts_any_count(struct strings strings)
{
    const size_t counts[] = {0, 1, 2, 15, 16, 96, 97, 1000, 8191, 8192, 40000};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        assert_sorts(strings, counts[i], 1 + i % 7);
}

static void bytes_are_unsigned(void **state)
{
    (void)state;
    assert_sorts_any_count((struct strings){SPAN_LITERAL("az\x01\x7f\x80\xff"), 0, 12});
}

static void nuls_differ_from_the_end_of_a_string(void **state)
{
    (void)state;
    assert_sorts_any_count((struct strings){SPAN_LITERAL("\0"), 0, 40});
    assert_sorts_any_count((struct strings){SPAN_LITERAL("\0\0\0\0\0\0\1"), 0, 20});
}

static void long_shared_prefixes_are_passed(void **state)
{
    (void)state;
    const size_t shared[] = {7, 8, 9, 15, 150};
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        assert_sorts_any_count((struct strings){SPAN_LITERAL("kab"), shared[i], 10});
    assert_sorts((struct strings){SPAN_LITERAL("kab"), 65530, 5}, 100, 2);
}

static void equal_strings_all_stay(void **state)
{
    (void)state;
    assert_sorts_any_count((struct strings){SPAN_LITERAL("k"), 0, 0});
    assert_sorts_any_count((struct strings){SPAN_LITERAL("k"), 16, 0});
}

int main(void)
{
    seed = random_seed();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_are_unsigned),
        cmocka_unit_test(nuls_differ_from_the_end_of_a_string),
        cmocka_unit_test(long_shared_prefixes_are_passed),
        cmocka_unit_test(equal_strings_all_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
