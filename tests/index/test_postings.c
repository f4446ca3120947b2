/* The postings codec gives back what it was given, and stays in bounds on anything else. */
#include "base/numbers.h"
#include "index/postings.h"
#include "support/test.h"

enum { MAX_POSTINGS = 3 * BLOCK_POSTINGS + 1 };

static const size_t sizes[] = {1, 2, 7, 8, 9, 63, 64, 127, 128, 129, 135, 136, 255, 256, 257, MAX_POSTINGS};

struct list {
    size_t size;
    uint32_t documents[MAX_POSTINGS];
    uint64_t counts[MAX_POSTINGS];
};

static struct postings_encoder encoder;
static uint64_t seed;

/* With outliers, most values are small and a few have all the bits. */
static uint64_t random_bits(unsigned bits, bool has_outliers)
{
    bits = has_outliers && random_below(&seed, 20) ? bits / 8 : bits;
    return bits ? random_next(&seed) >> (64 - bits) : 0;
}

static struct list random_list(size_t size, unsigned gap_bits, unsigned count_bits, bool has_outliers)
{
    struct list list = {.size = size};
    for (uint64_t i = 0, next = 0; i < size; i++) {
        next = min_u64(next + random_bits(gap_bits, has_outliers), NO_DOCUMENT - (size - i));
        list.documents[i] = (uint32_t)next++;
        list.counts[i] = 1 + random_bits(count_bits, has_outliers);
    }
    return list;
}

/* Adds some counts in two parts. */
static struct span encode(const struct list *list)
{
    for (size_t i = 0; i < list->size; i++) {
        const uint64_t part = i % 3 ? list->counts[i] / 2 : 0;
        postings_add(&encoder, list->documents[i], list->counts[i] - part);
        if (part)
            postings_add(&encoder, list->documents[i], part);
    }
    struct span bytes;
    assert_int_equal(postings_finish(&encoder, &bytes), list->size);
    return bytes;
}

/* Decodes a copy that has just the promised padding. False on damage. */
static bool decode(struct span bytes, uint64_t document_limit, struct list *list)
{
    uint8_t *copy = test_calloc(bytes.size + PADDING_BYTES, 1);
    memcpy(copy, bytes.data, bytes.size);
    struct postings_decoder decoder;
    postings_begin(&decoder, (struct span){copy, bytes.size}, document_limit);
    *list = (struct list){0};
    for (struct posting_block block; postings_next(&decoder, &block);) {
        assert_in_range(list->size + block.count, 1, MAX_POSTINGS);
        for (size_t i = 0; i < block.count; i++, list->size++) {
            assert_true(block.documents[i] < document_limit);
            list->documents[list->size] = block.documents[i];
            list->counts[list->size] = block.counts[i];
        }
    }
    test_free(copy);
    return !decoder.cursor.failed;
}

static void assert_round_trip(const struct list *list)
{
    struct list decoded;
    const struct span bytes = encode(list);
    const uint32_t last = list->documents[list->size - 1];
    assert_true(decode(bytes, last + UINT64_C(1), &decoded));
    assert_int_equal(decoded.size, list->size);
    assert_memory_equal(decoded.documents, list->documents, sizeof list->documents);
    assert_memory_equal(decoded.counts, list->counts, sizeof list->counts);
    assert_false(decode(bytes, last, &decoded));
}

static void lists_of_every_width_survive_on_both_sides_of_each_block_edge(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        for (unsigned bits = 0; bits < 64; bits++) {
            const struct list list = random_list(sizes[i / 2], bits % 33, bits, i % 2);
            assert_round_trip(&list);
        }
    }
}

static void counts_around_2_to_the_32_are_exact(void **state)
{
    (void)state;
    const uint64_t counts[] = {UINT32_MAX, UINT32_MAX + UINT64_C(1), UINT32_MAX + UINT64_C(2), UINT64_MAX};
    for (size_t i = 0; i < COUNT_OF(sizes) * COUNT_OF(counts); i++) {
        struct list list = random_list(sizes[i / COUNT_OF(counts)], 3, 2, false);
        list.counts[random_below(&seed, list.size)] = counts[i % COUNT_OF(counts)];
        list.documents[list.size - 1] = NO_DOCUMENT - 1;
        assert_round_trip(&list);
    }
}

static void a_list_cut_anywhere_is_damage(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct list list = random_list(sizes[i], 12, 9, true);
        const struct span bytes = encode(&list);
        for (size_t size = 0; size < bytes.size; size++)
            assert_false(decode(span_head(bytes, size), NO_DOCUMENT, &list));
    }
}

static int free_encoder(void **state)
{
    (void)state;
    buffer_free(&encoder.blocks);
    return 0;
}

int main(void)
{
    seed = random_seed();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_of_every_width_survive_on_both_sides_of_each_block_edge),
        cmocka_unit_test(counts_around_2_to_the_32_are_exact),
        cmocka_unit_test(a_list_cut_anywhere_is_damage),
    };
    return cmocka_run_group_tests(tests, NULL, free_encoder);
}
