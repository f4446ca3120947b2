/* Streams and archives on 16 threads, for ThreadSanitizer above all. */
#include "engine/trial.h"
#include "support/scratch.h"
#include "support/test.h"

static void run(const char *command)
{
    assert_int_equal(system(command), 0); // NOLINT(cert-env33-c)
}

static struct upend_report invert(const char *folder, unsigned threads, const char *tuning)
{
    const struct upend_input input = {.paths = {&(const char *){"in"}, 1}};
    const struct upend_work work = trial_work(threads, tuning);
    struct upend_report report;
    struct upend_error err;
    assert_int_equal(upend_invert(&input, NULL, &(struct upend_text_output){.folder = folder, .parts = 1},
                                  NULL, &work, &report, &err),
                     UPEND_OK);
    return report;
}

static void many_threads_give_the_result_of_one(void **state)
{
    (void)state;
    struct corpus corpus;
    const struct corpus_recipe recipe = {
        .form = CORPUS_FOLDER, .document_count = 12, .max_words = 2000, .vocabulary = 3000};
    corpus_generate(&corpus, recipe, random_seed());
    corpus_free(&corpus);
    run("mkdir in && yes 'ant bee cow' | head -c 1300000 >" CORPUS_PATH "/large && "
        "tar -czf in/a.tgz " CORPUS_PATH
        " && head -c -8 in/a.tgz >in/b.tgz && printf 'no sum..' >>in/b.tgz && "
        "gzip -r " CORPUS_PATH " && tar -cf in/c.tar " CORPUS_PATH " in/a.tgz && mv " CORPUS_PATH " in");
    assert_int_equal(invert("alone", 1, "").rejected, 1);
    assert_true(invert("crowd", 16, "split_bytes=200000,run_bytes=3000000").runs > 1);
    run("diff -r alone crowd");
}

int main(void)
{
    const struct CMUnitTest tests[] = {SCRATCH_TEST(many_threads_give_the_result_of_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
