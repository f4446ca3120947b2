/* usage: test_shuffler TUNING [small]
 * The shuffler's contract, under the tuning that picks the shape. `small` keeps to what a
 * simulator can run. */
#include "base/error.h"
#include "base/numbers.h"
#include "base/tuning.h"
#include "rig.h"
#include "support/test.h"
#include <pthread.h>

enum { THREADS = 16, LARGE_TOKENS = 800 * 1000, CUT_TOKENS = 4096 };

static const char *tuning;
static bool small;
static uint64_t seed;
static uint32_t tile_tokens;
static struct device *device;
static struct rig rig;
static struct upend_error err;

static int open_device(void **state)
{
    (void)state;
    seed = random_seed();
    assert_ok(rig_open_device(tuning, THREADS, &device, &err));
    tile_tokens = tuning_get("gpu_group_size", 256) * tuning_get("gpu_item_tokens", 11);
    return 0;
}

static int close_device(void **state)
{
    (void)state;
    device_close(device);
    return 0;
}

static int open_rig(void **state)
{
    (void)state;
    assert_ok(rig_open(&rig, device, small ? 4 * CUT_TOKENS : LARGE_TOKENS, seed, &err));
    return 0;
}

static int close_rig(void **state)
{
    (void)state;
    rig_close(&rig);
    return 0;
}

static void an_empty_batch_gets_no_call(void **state)
{
    (void)state;
    rig_fill(&rig, 0, 0, 1, 1);
    assert_ok(rig_check(&rig, &err));
    assert_int_equal(rig.call_count, 0);
}

static void sizes_on_both_sides_of_a_tile_edge_are_right(void **state)
{
    (void)state;
    const uint32_t edges[] = {2, tile_tokens, 256, 2 * tile_tokens};
    for (size_t i = 0; i < (small ? 2 : COUNT_OF(edges)); i++)
        for (uint32_t tokens = edges[i] - 1; tokens <= edges[i] + 1; tokens++) {
            rig_fill(&rig, tokens, small ? 200 : 5000, 0, 90);
            assert_ok(rig_check(&rig, &err));
        }
}

static void term_limits_on_both_sides_of_every_bit_are_right(void **state)
{
    (void)state;
    for (unsigned bits = 0; bits <= (small ? 8 : 31); bits += small ? 8 : 1)
        for (uint32_t beyond = 0; beyond <= (bits < 31); beyond++) {
            rig_fill(&rig, small ? 100 : 3000, (UINT32_C(1) << bits) + beyond, 0, 200);
            assert_ok(rig_check(&rig, &err));
        }
}

static void equal_terms_keep_their_order_across_tiles(void **state)
{
    (void)state;
    rig_fill(&rig, 2 * tile_tokens + 5, 256, PIECE_MAX_TOKENS, PIECE_MAX_TOKENS);
    for (uint32_t i = 0; i < rig.batch.token_count; i++)
        rig.terms[i] = 255; /* All ones, like the pairs that fill up a tile. */
    assert_ok(rig_check(&rig, &err));
}

static void empty_pieces_may_come_first_last_and_in_rows(void **state)
{
    (void)state;
    const uint32_t ends[] = {0, 0, 1, 1, 1, 1, 7, 8, 8, 20, 20, 20};
    rig_fill(&rig, 20, 4, 1, 1);
    memcpy(rig.piece_ends, ends, sizeof ends);
    rig.batch.piece_count = COUNT_OF(ends);
    assert_ok(rig_check(&rig, &err));
}

static void a_batch_beyond_the_capacity_is_cut(void **state)
{
    (void)state;
    struct rig narrow;
    setenv("UPEND_TUNING", "device_tokens=4096", true);
    assert_ok(rig_open(&narrow, device, 4 * CUT_TOKENS, seed, &err));
    setenv("UPEND_TUNING", tuning, true);

    const uint32_t sizes[] = {CUT_TOKENS + 1, CUT_TOKENS, CUT_TOKENS - 1, 3 * CUT_TOKENS + 9, 4 * CUT_TOKENS};
    const uint32_t pieces[][2] = {{0, 3000}, {CUT_TOKENS, CUT_TOKENS}, {0, 2}, {20000, 20000}};
    for (size_t i = 0; i < (small ? 1 : COUNT_OF(sizes) * COUNT_OF(pieces)); i++) {
        const uint32_t tokens = sizes[i % COUNT_OF(sizes)], *lengths = pieces[i / COUNT_OF(sizes)];
        narrow.call_count = 0;
        rig_fill(&narrow, tokens, 16, lengths[0], lengths[1]);
        assert_ok(rig_check(&narrow, &err));
        assert_int_equal(narrow.call_count, 3 * divide_up(tokens, CUT_TOKENS));
    }
    rig_close(&narrow);
}

static void batches_in_flight_arrive_in_order_while_their_arrays_are_reused(void **state)
{
    (void)state;
    for (unsigned i = 0; i < (small ? 4 : RIG_MAX_BATCHES); i++) {
        rig_fill(&rig, random_below(&rig.random, small ? 100 : 20000), 100 << i, 0, 100);
        assert_ok(rig_submit(&rig, i % 3, &err));
    }
    assert_ok(rig_verify(&rig, &err));
}

static void work_in_flight_may_be_discarded(void **state)
{
    (void)state;
    rig_fill(&rig, 100, 100, 0, 10);
    assert_ok(rig_submit(&rig, SHUFFLE_COUNT, &err));
}

static void a_full_batch_of_one_huge_document_is_right(void **state)
{
    (void)state;
    rig_fill(&rig, rig.max_tokens, 1 << 20, PIECE_MAX_TOKENS, PIECE_MAX_TOKENS);
    assert_ok(rig_check(&rig, &err));
}

static void the_largest_count_does_not_wrap(void **state)
{
    (void)state;
    const uint32_t terms[] = {0, 1 << 26};
    for (size_t t = 0; t < COUNT_OF(terms); t++) {
        rig_fill(&rig, 2 * PIECE_MAX_TOKENS + 1, terms[t] + 1, PIECE_MAX_TOKENS, PIECE_MAX_TOKENS);
        for (uint32_t i = 0; i < rig.batch.token_count; i++)
            rig.terms[i] = terms[t];
        assert_ok(rig_check(&rig, &err));
    }
}

static void the_most_pieces_of_tiny_documents_are_right(void **state)
{
    (void)state;
    for (uint32_t length = 1; length <= 2; length++) {
        rig_fill(&rig, length * BATCH_MAX_PIECES, 1 << 18, length, length);
        assert_int_equal(rig.batch.piece_count, BATCH_MAX_PIECES);
        assert_ok(rig_check(&rig, &err));
    }
}

static enum upend_status cancel(void *context, const struct delivery *delivery, struct upend_error *reason)
{
    (void)context, (void)delivery;
    return FAIL(reason, UPEND_ERR_CANCELLED, "enough");
}

static void a_failed_delivery_reaches_the_caller(void **state)
{
    (void)state;
    struct shuffler *shuffler;
    assert_ok(shuffler_create(device, 10, cancel, NULL, &shuffler, &err));
    rig_fill(&rig, 10, 10, 1, 5);
    enum upend_status status = shuffler_submit(shuffler, &rig.batch, &err);
    if (status == UPEND_OK)
        status = shuffler_drain(shuffler, &err);
    assert_int_equal(status, UPEND_ERR_CANCELLED);
    assert_string_equal(err.message, "enough");
    shuffler_destroy(shuffler);
}

struct worker {
    pthread_t thread;
    uint64_t seed;
    enum upend_status status;
    struct upend_error err;
};

static void *work(void *context)
{
    struct worker *worker = context;
    struct rig own;
    worker->status = rig_open(&own, device, 10000, worker->seed, &worker->err);
    for (unsigned round = 0; round < 8 && worker->status == UPEND_OK; round++) {
        rig_fill(&own, random_below(&own.random, own.max_tokens), 1 << 18, 0, 100);
        worker->status = rig_check(&own, &worker->err);
    }
    rig_close(&own);
    return NULL;
}

static void shufflers_on_many_threads_share_a_device(void **state)
{
    (void)state;
    struct worker workers[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        workers[i].seed = random_next(&rig.random);
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (unsigned i = 0; i < THREADS; i++)
        assert_int_equal(pthread_join(workers[i].thread, NULL), 0);
    for (unsigned i = 0; i < THREADS; i++) {
        err = workers[i].err;
        assert_ok(workers[i].status);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_rig, close_rig)

int main(int argc, char **argv)
{
    tuning = argc > 1 ? argv[1] : "";
    small = argc > 2;
    const struct CMUnitTest small_tests[] = {
        TEST(an_empty_batch_gets_no_call),
        TEST(sizes_on_both_sides_of_a_tile_edge_are_right),
        TEST(term_limits_on_both_sides_of_every_bit_are_right),
        TEST(equal_terms_keep_their_order_across_tiles),
        TEST(empty_pieces_may_come_first_last_and_in_rows),
        TEST(a_batch_beyond_the_capacity_is_cut),
        TEST(batches_in_flight_arrive_in_order_while_their_arrays_are_reused),
        TEST(work_in_flight_may_be_discarded),
        TEST(a_failed_delivery_reaches_the_caller),
    };
    const struct CMUnitTest large_tests[] = {
        TEST(a_full_batch_of_one_huge_document_is_right),
        TEST(the_largest_count_does_not_wrap),
        TEST(the_most_pieces_of_tiny_documents_are_right),
        TEST(shufflers_on_many_threads_share_a_device),
    };
    return cmocka_run_group_tests(small_tests, open_device, close_device) ||
           (!small && cmocka_run_group_tests(large_tests, open_device, close_device));
}
