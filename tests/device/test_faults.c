/* Whatever call of the driver goes wrong, a job ends with the right pairs or a clear error. */
#include "base/error.h"
#include "base/numbers.h"
#include "injection.h"
#include "rig.h"

enum { MAX_TOKENS = 20000 };

static uint64_t seed;
static struct upend_error err;

static enum upend_status run_job(struct device *device, uint32_t token_count, size_t *call_count)
{
    struct rig rig;
    enum upend_status status = rig_open(&rig, device, MAX_TOKENS, seed, &err);
    for (unsigned round = 0; round < 2 && status == UPEND_OK; round++) {
        rig_fill(&rig, token_count, 1000, 0, 50);
        status = rig_check(&rig, &err);
    }
    *call_count = rig.call_count;
    rig_close(&rig);
    assert_int_equal(upend_faults_live_objects(), 0);
    return status;
}

/* Spoils each call of a kind in turn. Returns how many of those jobs failed. */
static unsigned spoil_each_call(struct device *device, const char *kind, const char *suffix)
{
    for (unsigned call = 1, failures = 0;; call++) {
        inject(kind, call, suffix);
        err.message[0] = '\0';
        size_t call_count;
        const enum upend_status status = run_job(device, 300, &call_count);
        if (!fault_struck()) {
            assert_ok(status);
            return failures;
        }
        if (status != UPEND_OK) {
            assert_clear_error(status, &err);
            failures++;
        }
    }
}

static void every_fault_in_a_job_gives_right_pairs_or_an_error(void **state)
{
    const char *const kinds[] = {"alloc", "transfer", "launch", "event", "corrupt"};
    struct device *device;
    assert_ok(rig_open_device(*state, 1, &device, &err));
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        spoil_each_call(device, kinds[i], "");
        assert_true(spoil_each_call(device, kinds[i], "+") > 0);
    }
    spoil_each_call(device, "map", "");
    device_close(device);
}

static void a_failed_allocation_halves_the_capacity(void **state)
{
    struct device *device;
    assert_ok(rig_open_device(*state, 1, &device, &err));
    inject("alloc", 2, "");
    size_t call_count;
    assert_ok(run_job(device, MAX_TOKENS, &call_count));
    assert_int_equal(call_count, 2 * 3 * 2);
    device_close(device);
}

static void a_faulty_device_does_not_open(void **state)
{
    (void)state;
    const char *const kinds[] = {"context", "build", "alloc", "transfer", "launch", "event", "corrupt"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        inject(kinds[i], 1, "+");
        struct device *device;
        assert_clear_error(rig_open_device("", 1, &device, &err), &err);
        assert_null(device);
    }
}

static void a_cached_program_that_fails_is_compiled_again(void **state)
{
    (void)state;
    const char *const kinds[] = {"none", "build", "corrupt"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        inject(kinds[i], 1, "");
        struct device *device;
        assert_ok(rig_open_device("gpu_shape=0", 1, &device, &err));
        device_close(device);
    }
}

static struct device *open_beside_fake_gpu(int choice, uint64_t input_bytes)
{
    add_fake_gpu();
    unsetenv("UPEND_TUNING");
    struct device *device;
    assert_ok(device_open(&(struct device_request){choice, input_bytes, 1}, &device, &err));
    return device;
}

static void auto_falls_back_from_a_faulty_gpu_and_says_why(void **state)
{
    (void)state;
    const char *const kinds[] = {"context", "build", "corrupt"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        inject(kinds[i], 1, "+");
        struct device *device = open_beside_fake_gpu(UPEND_DEVICE_AUTO, UINT64_MAX);
        assert_string_not_equal(device_name(device), "Fake GPU");
        assert_non_null(strstr(device_fallback_reason(device), "Fake GPU"));
        device_close(device);

        assert_clear_error(device_open(&(struct device_request){UPEND_DEVICE_GPU, 0, 1}, &device, &err),
                           &err);
    }
}

/* A GPU is waited for through callbacks, which no CPU device is. */
static void a_gpu_runs_jobs_and_reports_failed_events(void **state)
{
    (void)state;
    struct device *device = open_beside_fake_gpu(UPEND_DEVICE_AUTO, UINT64_MAX);
    assert_string_equal(device_name(device), "Fake GPU");
    assert_string_equal(device_fallback_reason(device), "");
    assert_true(spoil_each_call(device, "event", "") > 0);
    device_close(device);
}

int main(void)
{
    seed = random_seed();
    const struct CMUnitTest tests[] = {
        FAULT_TEST(every_fault_in_a_job_gives_right_pairs_or_an_error, "gpu_shape=0"),
        FAULT_TEST(every_fault_in_a_job_gives_right_pairs_or_an_error, "gpu_shape=1"),
        FAULT_TEST(a_failed_allocation_halves_the_capacity, "gpu_shape=0"),
        FAULT_TEST(a_failed_allocation_halves_the_capacity, "gpu_shape=1"),
        FAULT_TEST(a_faulty_device_does_not_open, ""),
        FAULT_TEST(a_cached_program_that_fails_is_compiled_again, ""),
        FAULT_TEST(auto_falls_back_from_a_faulty_gpu_and_says_why, ""),
        FAULT_TEST(a_gpu_runs_jobs_and_reports_failed_events, ""),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
