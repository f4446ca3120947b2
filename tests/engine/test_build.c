/* Random corpora give the naive indexer's index, however the work is divided. */
#include "base/numbers.h"
#include "support/scratch.h"
#include "support/test.h"
#include "trial.h"

static const unsigned thread_counts[] = {1, 2, 7};
static const char *const analyzers[] = {"standard", "whitespace", "english"};
static uint64_t seed;

static struct corpus_recipe messy_recipe(unsigned form, size_t analyzer)
{
    return (struct corpus_recipe){.form = form,
                                  .analyzer = analyzers[analyzer % COUNT_OF(analyzers)],
                                  .is_full = random_below(&seed, 2),
                                  .document_count = 150,
                                  .max_words = 60,
                                  .vocabulary = 3000,
                                  .invalid_one_in = 20,
                                  .bad_record_one_in = 10};
}

/* Each form meets each thread count, and each of those meets each analyzer. Returns the fewest runs. */
static uint64_t assert_every_form_builds(const char *tuning)
{
    uint64_t fewest_runs = UINT64_MAX;
    for (unsigned form = 0; form < CORPUS_FORM_COUNT; form++) {
        for (size_t i = 0; i < COUNT_OF(thread_counts); i++) {
            struct corpus corpus;
            corpus_generate(&corpus, messy_recipe(form, form + i), random_next(&seed));
            fewest_runs = min_u64(fewest_runs, assert_builds(&corpus, thread_counts[i], tuning));
            corpus_free(&corpus);
        }
    }
    return fewest_runs;
}

static void the_default_tuning_is_right(void **state)
{
    (void)state;
    assert_int_equal(assert_every_form_builds(""), 1);
}

static void tiny_batches_are_right(void **state)
{
    (void)state;
    assert_every_form_builds("batch_tokens=37");
}

static void tiny_splits_and_blocks_are_right(void **state)
{
    (void)state;
    assert_every_form_builds("split_bytes=211,block_bytes=13");
}

static void forced_spills_are_right(void **state)
{
    (void)state;
    assert_true(assert_every_form_builds("split_bytes=1500,run_bytes=1") > 1);
}

static void a_weak_hash_merges_no_terms_and_no_ids(void **state)
{
    (void)state;
    assert_every_form_builds("weak_hash=1,split_bytes=4000");
}

static void the_gpu_shape_is_right(void **state)
{
    (void)state;
    assert_every_form_builds("gpu_shape=1,batch_tokens=3000,split_bytes=20000");
}

static void every_simd_level_is_right(void **state)
{
    (void)state;
    for (size_t analyzer = 0; analyzer < COUNT_OF(analyzers); analyzer++) {
        struct corpus corpus;
        corpus_generate(&corpus, messy_recipe(CORPUS_JSONL, analyzer), random_next(&seed));
        assert_builds(&corpus, 2, "simd=0");
        assert_builds(&corpus, 2, "simd=1");
        assert_builds(&corpus, 2, "simd=2");
        corpus_free(&corpus);
    }
}

static void sizes_of_one_are_right(void **state)
{
    (void)state;
    for (unsigned form = 0; form < CORPUS_FORM_COUNT; form++) {
        struct corpus_recipe recipe = messy_recipe(form, form);
        recipe.document_count = 12;
        recipe.max_words = 10;
        recipe.invalid_one_in = 3;
        struct corpus corpus;
        corpus_generate(&corpus, recipe, random_next(&seed));
        assert_builds(&corpus, 2, "batch_tokens=1,split_bytes=1,block_bytes=1");
        corpus_free(&corpus);
    }
}

static void a_pipe_is_right(void **state)
{
    (void)state;
    for (unsigned form = CORPUS_LINES; form < CORPUS_FORM_COUNT; form++) {
        struct corpus_recipe recipe = messy_recipe(form, form);
        recipe.is_piped = true;
        struct corpus corpus;
        corpus_generate(&corpus, recipe, random_next(&seed));
        assert_builds(&corpus, 1, "");
        assert_builds(&corpus, 2, "split_bytes=211,block_bytes=13");
        assert_builds(&corpus, 7, "split_bytes=1500,run_bytes=1");
        corpus_free(&corpus);
    }
}

static void invalid_bytes_may_separate_words(void **state)
{
    (void)state;
    for (unsigned i = 0; i < COUNT_OF(analyzers) * CORPUS_FORM_COUNT; i++) {
        struct corpus_recipe recipe = messy_recipe(i % CORPUS_FORM_COUNT, i / CORPUS_FORM_COUNT);
        recipe.separates_invalid_bytes = true;
        recipe.invalid_one_in = 2;
        struct corpus corpus;
        corpus_generate(&corpus, recipe, random_next(&seed));
        assert_builds(&corpus, 2, "split_bytes=97,block_bytes=5");
        corpus_free(&corpus);
    }
}

static void big_files_span_splits_and_runs(void **state)
{
    (void)state;
    for (unsigned i = 0; i < 2 * COUNT_OF(analyzers); i++) {
        const struct corpus_recipe recipe = {.form = CORPUS_FOLDER,
                                             .analyzer = analyzers[i / 2],
                                             .separates_invalid_bytes = i % 2,
                                             .is_full = i != 1,
                                             .document_count = 8,
                                             .max_words = 8000,
                                             .vocabulary = 20000,
                                             .long_token_one_in = 3,
                                             .invalid_one_in = 3};
        struct corpus corpus;
        corpus_generate(&corpus, recipe, random_next(&seed));
        assert_builds(&corpus, 7, "split_bytes=5003,block_bytes=1009");
        assert_true(assert_builds(&corpus, 2, "split_bytes=30011,batch_tokens=999,run_bytes=1") > 1);
        corpus_free(&corpus);
    }
}

static void records_with_long_tokens_span_splits(void **state)
{
    (void)state;
    for (unsigned form = CORPUS_LINES; form < CORPUS_FORM_COUNT; form++) {
        struct corpus_recipe recipe = messy_recipe(form, 0);
        recipe.long_token_one_in = 30;
        recipe.is_piped = form == CORPUS_TSV;
        struct corpus corpus;
        corpus_generate(&corpus, recipe, random_next(&seed));
        assert_builds(&corpus, 7, "split_bytes=5003,block_bytes=1009");
        corpus_free(&corpus);
    }
}

int main(void)
{
    seed = random_seed();
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_default_tuning_is_right),
        SCRATCH_TEST(tiny_batches_are_right),
        SCRATCH_TEST(tiny_splits_and_blocks_are_right),
        SCRATCH_TEST(forced_spills_are_right),
        SCRATCH_TEST(a_weak_hash_merges_no_terms_and_no_ids),
        SCRATCH_TEST(the_gpu_shape_is_right),
        SCRATCH_TEST(every_simd_level_is_right),
        SCRATCH_TEST(sizes_of_one_are_right),
        SCRATCH_TEST(a_pipe_is_right),
        SCRATCH_TEST(invalid_bytes_may_separate_words),
        SCRATCH_TEST(big_files_span_splits_and_runs),
        SCRATCH_TEST(records_with_long_tokens_span_splits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
