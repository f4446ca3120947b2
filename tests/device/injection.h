/* Chooses faults for a test that is linked with faults.c ahead of OpenCL, which has the effect of
 * LD_PRELOAD. Each test runs in a scratch folder. */
#ifndef UPEND_TESTS_DEVICE_INJECTION_H
#define UPEND_TESTS_DEVICE_INJECTION_H
#include "faults.h"
#include "support/scratch.h"
#include "support/test.h"
#include <stdio.h>
#include <unistd.h>

#define FAULT_LOG_PATH "faults.log"

/* `suffix` is "+" to spoil the later calls too, or "". */
static inline void inject(const char *kind, unsigned call, const char *suffix)
{
    char fault[64];
    (void)snprintf(fault, sizeof fault, "%s:%u%s", kind, call, suffix);
    setenv("UPEND_FAULT", fault, true);
    setenv("UPEND_FAULT_LOG", FAULT_LOG_PATH, true);
    (void)unlink(FAULT_LOG_PATH);
    upend_faults_restart();
}

static inline bool fault_struck(void)
{
    return access(FAULT_LOG_PATH, F_OK) == 0;
}

/* Skips the test on a real GPU, which would be chosen ahead of the fake one. */
static inline void add_fake_gpu(void)
{
    if (getenv("UPEND_TEST_GPU"))
        skip();
    setenv("UPEND_FAKE_GPU", "1", true);
}

static inline void assert_clear_error(enum upend_status status, const struct upend_error *err)
{
    if (status != UPEND_ERR_DEVICE && status != UPEND_ERR_MEMORY)
        fail_msg("under %s the status is %d: %s", getenv("UPEND_FAULT"), status, err->message);
    assert_non_null(strstr(err->message, "OpenCL device"));
    assert_non_null(strstr(err->message, "--device"));
}

static inline int clear_faults(void **state)
{
    unsetenv("UPEND_FAULT");
    unsetenv("UPEND_FAKE_GPU");
    return scratch_leave(state);
}

/* The test's state is `tuning`. */
#define FAULT_TEST(name, tuning)                                                                             \
    {                                                                                                        \
#name " " tuning, name, scratch_enter, clear_faults, tuning                                          \
    }

#endif
