/* Explains why a device is missing or cannot build kernels. */
#ifndef UPEND_DEVICE_ADVICE_H
#define UPEND_DEVICE_ADVICE_H
#include "upend/devices.h"

/* What this machine has of a GPU's software. */
struct gpu_evidence {
    bool nvidia_listed; /* OpenCL lists an NVIDIA device. */
    bool gpu_listed;    /* OpenCL lists a GPU of any make. */
    bool nvidia_kernel_driver;
    bool nvidia_opencl_library;
    bool nvidia_compiler_library;
    bool nvidia_icd_file;
    bool amd_kernel_driver;
};

/* Looks for drivers' files. It may load NVIDIA's libraries, so keep it off a job's usual path. */
struct gpu_evidence advice_gather(const struct upend_device_list *list);

/* A static sentence without a full stop; "" when nothing seems wrong. */
const char *advice_for_gpu(const struct gpu_evidence *evidence);

extern const char advice_for_missing_compiler[];

#endif
