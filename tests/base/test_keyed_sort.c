/* keyed_sort is qsort by key and then by position. */
#include "base/keyed_sort.h"
#include "base/numbers.h"
#include "support/test.h"

enum { MAX_ITEMS = 5000 };

static int compare_items(const void *left, const void *right)
{
    const struct keyed *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

static void any_bytes_of_the_keys_may_differ_and_ties_keep_their_order(void **state)
{
    (void)state;
    static struct keyed expected[MAX_ITEMS];
    const uint64_t masks[] = {0, 1, 0xff00, 0x0101, 0x030303, 0x1ffe0, 0x8000000000000001, UINT64_MAX};
    const size_t counts[] = {0, 1, 2, 32, 33, 600, MAX_ITEMS};
    uint64_t seed = random_seed();
    for (size_t i = 0; i < COUNT_OF(masks) * COUNT_OF(counts); i++) {
        const uint64_t mask = masks[i / COUNT_OF(counts)];
        const size_t count = counts[i % COUNT_OF(counts)];
        struct buffer items = {0};
        for (size_t at = 0; at < count; at++) {
            expected[at] = (struct keyed){random_next(&seed) | ~mask, at};
            keyed_append(&items, expected[at].key, at);
        }
        qsort(expected, count, sizeof *expected, compare_items);
        keyed_sort(&items);
        assert_int_equal(items.size, count * sizeof *expected);
        assert_memory_equal(buffer_span(&items).data, expected, items.size);
        buffer_free(&items);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_bytes_of_the_keys_may_differ_and_ties_keep_their_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
