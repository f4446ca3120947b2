/* What an open device holds. Private to this folder. */
#ifndef UPEND_DEVICE_CONTEXT_H
#define UPEND_DEVICE_CONTEXT_H
#include "device/device.h"
#include "device/opencl.h"
#include <stdatomic.h>
#include <string.h>

/* Time is kept for each of the shape's kernels, by its number, and then for transfers. */
enum { MAX_KERNELS = DEVICE_MAX_TIMINGS - 2, TIMER_UPLOAD = MAX_KERNELS, TIMER_DOWNLOAD };

/* The constants that a shape's kernels are built with. */
struct geometry {
    uint32_t group_size;
    uint32_t tile_tokens; /* What one group of the GPU shape takes. */
    char options[128];
};

/* Only `nanoseconds` changes once the device is open. */
struct device {
    struct upend_device_info info;
    bool shares_memory;
    unsigned threads;
    const struct shape *shape;
    struct geometry geometry;
    cl_device_id id;
    cl_context context;
    cl_command_queue shared_queue; /* NULL where each lane has its own. */
    cl_program program;
    _Atomic uint64_t nanoseconds[DEVICE_MAX_TIMINGS];
    struct upend_error fallback_reason;
};

/* One of the device's limits, whether OpenCL gives it as a size_t or a cl_ulong; 0 if unknown. */
static inline uint64_t device_limit(const struct device *device, cl_device_info name)
{
    uint64_t value = 0;
    (void)clGetDeviceInfo(device->id, name, sizeof value, &value, NULL);
    return value;
}

static inline bool device_is_pocl(const struct device *device)
{
    return strcmp(device->info.platform, "Portable Computing Language") == 0;
}

/* Forgets the time spent so far. */
void device_reset_timings(struct device *device);

#endif
