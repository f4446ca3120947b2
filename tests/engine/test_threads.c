/* Jobs on 16 threads, for ThreadSanitizer above all. */
#include "support/scratch.h"
#include "support/test.h"
#include "trial.h"

enum { THREADS = 16 };

static uint64_t seed;

/* The dictionary starts with room for 36 terms for each square root of the input's bytes. */
static void the_dictionary_grows_while_all_threads_add_to_it(void **state)
{
    (void)state;
    struct corpus corpus;
    struct buffer text = {0};
    corpus_begin(&corpus, (struct corpus_recipe){.form = CORPUS_LINES}, seed);
    for (unsigned word = 0; word < 200000; word++) {
        buffer_printf(&text, word % 16 ? "%x " : "%x \u00c9%u ", word, word % 4096);
        if (word % 100 == 99)
            corpus_add(&corpus, &text);
    }
    corpus_end(&corpus);
    assert_int_equal(assert_builds(&corpus, THREADS, "split_bytes=20000"), 1);
    corpus_free(&corpus);
    buffer_free(&text);
}

static void every_stage_is_right(void **state)
{
    (void)state;
    const char *const tunings[] = {"split_bytes=3000,run_bytes=1", "split_bytes=3000,batch_tokens=200",
                                   "split_bytes=20000,gpu_shape=1", "split_bytes=3000,run_bytes=1"};
    for (unsigned form = 0; form < CORPUS_FORM_COUNT; form++) {
        const struct corpus_recipe recipe = {.form = form,
                                             .is_piped = form == CORPUS_LINES,
                                             .document_count = form == CORPUS_FOLDER ? 30 : 600,
                                             .max_words = form == CORPUS_FOLDER ? 2000 : 100,
                                             .vocabulary = 50000,
                                             .invalid_one_in = 20,
                                             .bad_record_one_in = 20};
        struct corpus corpus;
        corpus_generate(&corpus, recipe, random_next(&seed));
        assert_builds(&corpus, THREADS, tunings[form]);
        const struct upend_work work = trial_work(THREADS, "text_bytes=1000");
        const struct upend_text_output output = {.folder = "dump", .order = UPEND_ORDER_NAME, .parts = 3};
        assert_dumps(&corpus, form % 2 ? UPEND_STAGE_COUNTS : UPEND_STAGE_POSTINGS, &output, &work);
        corpus_free(&corpus);
    }
}

int main(void)
{
    seed = random_seed();
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_dictionary_grows_while_all_threads_add_to_it),
        SCRATCH_TEST(every_stage_is_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
