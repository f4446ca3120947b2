/* Whatever call of the driver goes wrong, a build publishes the right index or nothing. */
#include "base/numbers.h"
#include "device/injection.h"
#include "trial.h"
#include <glob.h>

static uint64_t seed;

static void generate(struct corpus *corpus, bool is_piped)
{
    const struct corpus_recipe recipe = {
        .form = CORPUS_TSV, .is_piped = is_piped, .document_count = 40, .max_words = 40, .vocabulary = 1000};
    corpus_generate(corpus, recipe, seed);
}

static void assert_nothing_is_left(void)
{
    glob_t found;
    assert_int_equal(glob("*" INDEX_PATH "*", GLOB_PERIOD, NULL, &found), GLOB_NOMATCH);
}

/* Spoils ever later calls of a kind, until the build ends before the call. Returns how many builds failed. */
static unsigned spoil_calls(const struct corpus *corpus, const char *tuning, const char *kind,
                            const char *suffix)
{
    for (unsigned call = 1, failures = 0;; call = 3 * call - 1) {
        inject(kind, call, suffix);
        struct upend_report report;
        struct upend_error err = {""};
        const enum upend_status status = trial_build(corpus, trial_work(2, tuning), &report, &err);
        assert_int_equal(upend_faults_live_objects(), 0);
        if (!fault_struck()) {
            assert_ok(status);
            return failures;
        }
        if (status != UPEND_OK) {
            assert_clear_error(status, &err);
            assert_nothing_is_left();
            failures++;
        }
    }
}

static void every_fault_gives_the_right_index_or_an_error(void **state)
{
    struct corpus corpus;
    generate(&corpus, false);
    const char *const kinds[] = {"context", "alloc", "transfer", "launch", "event", "corrupt"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        assert_true(spoil_calls(&corpus, *state, kinds[i], "") + spoil_calls(&corpus, *state, kinds[i], "+") >
                    0);
    spoil_calls(&corpus, *state, "map", "");
    inject("build", 1, "+");
    struct upend_report report;
    struct upend_error err = {""};
    assert_clear_error(trial_build(&corpus, trial_work(2, *state), &report, &err), &err);
    assert_nothing_is_left();
    corpus_free(&corpus);
}

/* A pipe's size is unknown, so that `auto` tries the GPU. */
static void auto_leaves_a_failing_gpu_and_says_why(void **state)
{
    add_fake_gpu();
    struct corpus corpus;
    generate(&corpus, true);
    struct upend_work work = trial_work(2, *state);
    work.device = UPEND_DEVICE_AUTO;
    struct upend_report report;
    struct upend_error err;
    assert_ok(trial_build(&corpus, work, &report, &err));
    assert_string_equal(report.device, "Fake GPU");
    assert_string_equal(report.device_note, "");

    const char *const kinds[] = {"context", "build", "alloc", "transfer", "launch", "event", "corrupt"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        inject(kinds[i], 1, "+");
        work.device = UPEND_DEVICE_AUTO;
        assert_ok(trial_build(&corpus, work, &report, &err));
        assert_string_not_equal(report.device, "Fake GPU");
        assert_non_null(strstr(report.device_note, "Fake GPU"));

        work.device = UPEND_DEVICE_GPU;
        assert_clear_error(trial_build(&corpus, work, &report, &err), &err);
        assert_nothing_is_left();
    }
    corpus_free(&corpus);
}

int main(void)
{
    seed = random_seed();
    const struct CMUnitTest tests[] = {
        FAULT_TEST(every_fault_gives_the_right_index_or_an_error,
                   "gpu_shape=0,split_bytes=1000,batch_tokens=500"),
        FAULT_TEST(every_fault_gives_the_right_index_or_an_error,
                   "gpu_shape=1,split_bytes=1000,batch_tokens=500"),
        FAULT_TEST(auto_leaves_a_failing_gpu_and_says_why, "batch_tokens=5000"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
