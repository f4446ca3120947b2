#include "device/opencl.h"

static const char *cause_of(cl_int code)
{
    switch (code) {
    case CL_DEVICE_NOT_AVAILABLE:
        return "the device is busy or lost";
    case CL_COMPILER_NOT_AVAILABLE:
        return "the driver has no compiler";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
        return "out of device memory";
    case CL_OUT_OF_RESOURCES:
        return "the device is out of resources or has faulted";
    case CL_OUT_OF_HOST_MEMORY:
        return "the driver is out of host memory";
    case CL_BUILD_PROGRAM_FAILURE:
        return "the compiler failed";
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
        return "an earlier command failed";
    case CL_INVALID_WORK_GROUP_SIZE:
        return "the work-group is too large";
    case CL_INVALID_BUFFER_SIZE:
        return "the buffer is too large";
    default:
        return "the driver refused";
    }
}

void opencl_format_error(struct upend_error *err, cl_int code, const char *device_name, const char *action,
                         const char *object)
{
    error_format(err, "OpenCL device %s cannot %s %s: %s (error %d); %s", device_name, action, object,
                 cause_of(code), code,
                 opencl_status(code) == UPEND_ERR_MEMORY
                     ? "try fewer --threads, or choose another device with --device"
                     : DEVICE_ADVICE);
}
