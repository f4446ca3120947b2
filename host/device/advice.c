#include "device/advice.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char advice_for_missing_compiler[] = "NVIDIA's OpenCL compiler, libnvidia-nvvm.so.4, seems to be "
                                           "missing: install the driver's package for it, "
                                           "or in a container mount it from the host and add its folder to "
                                           "LD_LIBRARY_PATH";

/* Drivers are not written to be unloaded, so a library that is found stays. */
static bool library_loads(const char *name)
{
    return dlopen(name, RTLD_LAZY | RTLD_LOCAL) != NULL;
}

static bool file_names_nvidia(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char line[PATH_MAX];
    const bool found = fgets(line, sizeof line, file) && strstr(line, "libnvidia-opencl");
    (void)fclose(file);
    return found;
}

static bool nvidia_icd_exists(void)
{
    const char *folder = getenv("OCL_ICD_VENDORS");
    char pattern[PATH_MAX];
    (void)snprintf(pattern, sizeof pattern, "%s/*.icd", folder && *folder ? folder : "/etc/OpenCL/vendors");
    glob_t files;
    if (glob(pattern, 0, NULL, &files) != 0)
        return false;
    bool found = false;
    for (size_t i = 0; i < files.gl_pathc && !found; i++)
        found = file_names_nvidia(files.gl_pathv[i]);
    globfree(&files);
    return found;
}

struct gpu_evidence advice_gather(const struct upend_device_list *list)
{
    struct gpu_evidence evidence = {
        .nvidia_kernel_driver = access("/dev/nvidiactl", F_OK) == 0,
        .nvidia_opencl_library = library_loads("libnvidia-opencl.so.1"),
        .nvidia_compiler_library = library_loads("libnvidia-nvvm.so.4"),
        .nvidia_icd_file = nvidia_icd_exists(),
        .amd_kernel_driver = access("/dev/kfd", F_OK) == 0,
    };
    for (size_t i = 0; i < list->count; i++) {
        evidence.gpu_listed |= list->devices[i].is_gpu;
        evidence.nvidia_listed |= strstr(list->devices[i].platform, "NVIDIA") != NULL;
    }
    return evidence;
}

const char *advice_for_gpu(const struct gpu_evidence *evidence)
{
    if (evidence->nvidia_listed)
        return evidence->nvidia_compiler_library ? "" : advice_for_missing_compiler;
    if (evidence->nvidia_opencl_library && !evidence->nvidia_icd_file)
        return "NVIDIA's OpenCL library is installed, but no .icd file names it: write the line "
               "libnvidia-opencl.so.1 to /etc/OpenCL/vendors/nvidia.icd, or to a nvidia.icd in another "
               "folder that OCL_ICD_VENDORS names";
    if (evidence->nvidia_opencl_library)
        return "NVIDIA's OpenCL driver is installed but lists no device: check that nvidia-smi shows one and "
               "that CUDA_VISIBLE_DEVICES does not hide it";
    if (evidence->nvidia_kernel_driver)
        return "an NVIDIA GPU is present, but libnvidia-opencl.so.1 is not on the library path: install "
               "nvidia-opencl-icd, or in a container set NVIDIA_DRIVER_CAPABILITIES=compute,utility and add "
               "the driver's folder to LD_LIBRARY_PATH";
    if (evidence->amd_kernel_driver && !evidence->gpu_listed)
        return "an AMD GPU is present, but no OpenCL driver lists it: install ROCm's OpenCL runtime and join "
               "the group that owns /dev/kfd";
    return "";
}
