/* The OpenCL API at the version that upend needs, and its error codes as messages. */
#ifndef UPEND_DEVICE_OPENCL_H
#define UPEND_DEVICE_OPENCL_H
#include "base/error.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

void opencl_format_error(struct upend_error *err, cl_int code, const char *device_name, const char *action,
                         const char *object);

/* CL_OUT_OF_RESOURCES is left out: drivers also give it for a kernel that faulted. */
static inline enum upend_status opencl_status(cl_int code)
{
    return code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY ? UPEND_ERR_MEMORY
                                                                                     : UPEND_ERR_DEVICE;
}

/* "OpenCL device NAME cannot ACTION OBJECT: cause; advice", and the status that goes with `code`. */
#define FAIL_OPENCL(err, code, device_name, action, object)                                                  \
    (opencl_format_error(err, code, device_name, action, object), opencl_status(code))

#define DEVICE_ADVICE "check the driver with `upend devices --test`, or choose another device with --device"

#endif
