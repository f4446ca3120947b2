/* The command that lists and tests OpenCL devices. */
#include "commands.h"
#include "console.h"
#include <inttypes.h>

static void print_device(size_t position, const struct upend_device_info *device)
{
    printf("%c %zu  %s  %s (%s %s, %u compute units, %" PRIu64 " MiB)\n", device->is_default ? '*' : ' ',
           position, device->is_gpu ? "gpu" : "cpu", device->name, device->platform, device->driver,
           device->compute_units, device->memory_bytes >> 20);
}

static void print_rates(const struct upend_device_rates *rates)
{
    printf("       passed: count %.0f M tokens/s, sort %.0f M keys/s, ", rates->count_tokens_per_second / 1e6,
           rates->sort_keys_per_second / 1e6);
    if (rates->upload_bytes_per_second > 0)
        printf("upload %.1f GB/s, download %.1f GB/s\n", rates->upload_bytes_per_second / 1e9,
               rates->download_bytes_per_second / 1e9);
    else
        printf("no transfers (shared memory)\n");
}

enum exit_status run_devices(struct options *options)
{
    static struct upend_device_list list;
    struct upend_error err;
    const enum upend_status status = upend_devices_list(&list, &err);
    if (status != UPEND_OK)
        return console_outcome(status, &err);

    enum exit_status exit_status = EXIT_DONE;
    for (size_t i = 0; i < list.count; i++) {
        print_device(i, &list.devices[i]);
        (void)fflush(stdout);
        struct upend_device_rates rates;
        if (!options->test)
            continue;
        if (upend_device_test((int)i, &rates, &err) == UPEND_OK) {
            print_rates(&rates);
        } else {
            console_error("device %zu failed: %s", i, err.message);
            exit_status = EXIT_FAILED;
        }
    }
    if (!options->quiet)
        console_note("* is the default. Input up to %" PRIu64 " MiB goes to a CPU device, if there is one.",
                     UPEND_GPU_INPUT_BYTES >> 20);
    if (*list.advice)
        console_error("%s", list.advice);
    return exit_status;
}
