/* Which device a request gets, and what advice a machine gets, on made-up machines. */
#include "device/advice.h"
#include "device/catalog.h"
#include "support/test.h"
#include <string.h>

static struct upend_error err;

/* A letter for each device: c is a CPU, g a GPU card, i an integrated GPU, a an accelerator. */
static enum upend_status choose(const char *machine, int wanted, uint64_t input_bytes,
                                struct device_choice *choice)
{
    static struct catalog catalog;
    catalog.list.count = strlen(machine);
    for (size_t i = 0; machine[i]; i++) {
        catalog.list.devices[i].is_gpu = machine[i] == 'g' || machine[i] == 'i';
        catalog.is_cpu[i] = machine[i] == 'c';
        catalog.shares_memory[i] = machine[i] == 'c' || machine[i] == 'i';
    }
    return catalog_choose(&catalog, &(struct device_request){wanted, input_bytes, 1}, choice, &err);
}

static void assert_choice(const char *machine, int wanted, uint64_t input_bytes, int first, int fallback)
{
    struct device_choice choice;
    assert_ok(choose(machine, wanted, input_bytes, &choice));
    assert_int_equal(choice.first, first);
    assert_int_equal(choice.fallback, fallback);
}

static void assert_refused(const char *machine, int wanted, const char *message)
{
    struct device_choice choice;
    assert_int_equal(choose(machine, wanted, 0, &choice), UPEND_ERR_DEVICE);
    assert_non_null(strstr(err.message, message));
}

static void auto_takes_the_gpu_for_large_or_unknown_input(void **state)
{
    (void)state;
    assert_choice("cg", UPEND_DEVICE_AUTO, UPEND_GPU_INPUT_BYTES, 0, 1);
    assert_choice("cg", UPEND_DEVICE_AUTO, UPEND_GPU_INPUT_BYTES + 1, 1, 0);
    assert_choice("cg", UPEND_DEVICE_AUTO, UINT64_MAX, 1, 0);
}

static void auto_takes_the_only_device(void **state)
{
    (void)state;
    assert_choice("g", UPEND_DEVICE_AUTO, 0, 0, NO_DEVICE);
    assert_choice("c", UPEND_DEVICE_AUTO, UINT64_MAX, 0, NO_DEVICE);
    assert_choice("a", UPEND_DEVICE_AUTO, 0, 0, NO_DEVICE);
}

static void the_first_card_goes_before_an_integrated_gpu(void **state)
{
    (void)state;
    assert_choice("icgg", UPEND_DEVICE_GPU, 0, 2, NO_DEVICE);
    assert_choice("ci", UPEND_DEVICE_GPU, 0, 1, NO_DEVICE);
}

static void a_named_device_is_taken_or_refused(void **state)
{
    (void)state;
    assert_choice("gc", UPEND_DEVICE_CPU, UINT64_MAX, 1, NO_DEVICE);
    assert_choice("gcg", 2, 0, 2, NO_DEVICE);
    assert_refused("c", UPEND_DEVICE_GPU, "no OpenCL GPU");
    assert_refused("g", UPEND_DEVICE_CPU, "pocl-opencl-icd");
    assert_refused("gc", 2, "upend devices");
}

#define ADVICE(...) advice_for_gpu(&(struct gpu_evidence){__VA_ARGS__})

static void advice_names_the_missing_part(void **state)
{
    (void)state;
    assert_non_null(strstr(ADVICE(.nvidia_kernel_driver = true), "libnvidia-opencl.so.1 is not"));
    assert_non_null(strstr(ADVICE(.nvidia_opencl_library = true), "nvidia.icd"));
    assert_non_null(strstr(ADVICE(.nvidia_opencl_library = true, .nvidia_icd_file = true), "nvidia-smi"));
    assert_non_null(strstr(ADVICE(.nvidia_listed = true), "libnvidia-nvvm"));
    assert_non_null(strstr(ADVICE(.amd_kernel_driver = true), "ROCm"));
}

static void a_sound_machine_gets_no_advice(void **state)
{
    (void)state;
    assert_string_equal(ADVICE(0), "");
    assert_string_equal(ADVICE(.nvidia_listed = true, .nvidia_compiler_library = true), "");
    assert_string_equal(ADVICE(.amd_kernel_driver = true, .gpu_listed = true), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(auto_takes_the_gpu_for_large_or_unknown_input),
        cmocka_unit_test(auto_takes_the_only_device),
        cmocka_unit_test(the_first_card_goes_before_an_integrated_gpu),
        cmocka_unit_test(a_named_device_is_taken_or_refused),
        cmocka_unit_test(advice_names_the_missing_part),
        cmocka_unit_test(a_sound_machine_gets_no_advice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
