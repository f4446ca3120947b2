/* An LD_PRELOAD library that makes the OpenCL driver misbehave. UPEND_FAULT=KIND:N spoils the
 * Nth call of a kind, counted from 1, and UPEND_FAULT=KIND:N+ every call from the Nth on.
 *
 *   context   clCreateContext fails
 *   build     clBuildProgram fails
 *   alloc     clCreateBuffer fails
 *   map       clEnqueueMapBuffer fails
 *   transfer  an upload or a download is refused
 *   launch    a kernel launch is refused
 *   event     a command that completed reports a failure
 *   corrupt   a download arrives with one bit flipped
 *
 * UPEND_FAULT_LOG=FILE gets a line for each fault, which shows whether N was reached.
 * UPEND_FAKE_GPU=1 lists the first device again, as a GPU with memory of its own. Contexts on
 * other devices are then spared, so that a job can fall back to them. */
#include "faults.h"

#include "device/opencl.h"
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))
#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static atomic_ulong call_count;
static atomic_bool spared;
static atomic_long live_objects;

EXPORT void upend_faults_restart(void)
{
    call_count = 0;
}

EXPORT long upend_faults_live_objects(void)
{
    return live_objects;
}

static cl_int count_event(const cl_event *event, cl_int code)
{
    live_objects += event && code == CL_SUCCESS;
    return code;
}

static bool strikes(const char *kind)
{
    const char *fault = getenv("UPEND_FAULT");
    const size_t kind_bytes = strlen(kind);
    if (spared || !fault || strncmp(fault, kind, kind_bytes) != 0 || fault[kind_bytes] != ':')
        return false;
    char *suffix;
    const unsigned long chosen = strtoul(fault + kind_bytes + 1, &suffix, 10), call = ++call_count;
    if (*suffix == '+' ? call < chosen : call != chosen)
        return false;

    const char *path = getenv("UPEND_FAULT_LOG");
    FILE *log = path ? fopen(path, "ae") : NULL;
    if (log) {
        (void)fprintf(log, "%s:%lu\n", kind, call);
        (void)fclose(log);
    }
    return true;
}

static void *refuse(cl_int *code, cl_int cause)
{
    if (code)
        *code = cause;
    return NULL;
}

/* The fake GPU's id is the address of this variable, which holds the id of the real device. */
static cl_device_id behind_fake_gpu;

static bool is_fake(cl_device_id id)
{
    return id == (cl_device_id)&behind_fake_gpu;
}

static cl_device_id unmask(cl_device_id id)
{
    return is_fake(id) ? behind_fake_gpu : id;
}

EXPORT cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids,
                             cl_uint *count)
{
    const cl_int code = REAL(clGetDeviceIDs)(platform, type, room, ids, count);
    if (code == CL_SUCCESS && getenv("UPEND_FAKE_GPU") && ids && count && *count < room &&
        (!behind_fake_gpu || behind_fake_gpu == ids[0])) {
        behind_fake_gpu = ids[0];
        ids[(*count)++] = (cl_device_id)&behind_fake_gpu;
    }
    return code;
}

EXPORT cl_int clGetDeviceInfo(cl_device_id id, cl_device_info name, size_t room, void *value, size_t *bytes)
{
    const cl_int code = REAL(clGetDeviceInfo)(unmask(id), name, room, value, bytes);
    if (code != CL_SUCCESS || !is_fake(id) || !value)
        return code;
    if (name == CL_DEVICE_TYPE)
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (name == CL_DEVICE_HOST_UNIFIED_MEMORY)
        *(cl_bool *)value = CL_FALSE;
    if (name == CL_DEVICE_NAME)
        (void)snprintf(value, room, "Fake GPU");
    return code;
}

EXPORT cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                                  const cl_device_id *ids,
                                  void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *),
                                  void *data, cl_int *code)
{
    spared = getenv("UPEND_FAKE_GPU") && !is_fake(ids[0]);
    if (strikes("context"))
        return refuse(code, CL_DEVICE_NOT_AVAILABLE);
    return REAL(clCreateContext)(properties, count, is_fake(ids[0]) ? &behind_fake_gpu : ids, notify, data,
                                 code);
}

EXPORT cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id id,
                                             cl_command_queue_properties properties, cl_int *code)
{
    return REAL(clCreateCommandQueue)(context, unmask(id), properties, code);
}

EXPORT cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *ids, const char *options,
                             void(CL_CALLBACK *notify)(cl_program, void *), void *data)
{
    if (strikes("build"))
        return CL_BUILD_PROGRAM_FAILURE;
    return REAL(clBuildProgram)(program, count, ids && is_fake(ids[0]) ? &behind_fake_gpu : ids, options,
                                notify, data);
}

EXPORT cl_int clGetProgramBuildInfo(cl_program program, cl_device_id id, cl_program_build_info name,
                                    size_t room, void *value, size_t *bytes)
{
    return REAL(clGetProgramBuildInfo)(program, unmask(id), name, room, value, bytes);
}

EXPORT cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host, cl_int *code)
{
    if (strikes("alloc"))
        return refuse(code, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    cl_mem buffer = REAL(clCreateBuffer)(context, flags, bytes, host, code);
    live_objects += buffer != NULL;
    return buffer;
}

EXPORT cl_int clReleaseMemObject(cl_mem buffer)
{
    live_objects--;
    return REAL(clReleaseMemObject)(buffer);
}

EXPORT void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                                size_t offset, size_t bytes, cl_uint wait_count, const cl_event *waits,
                                cl_event *event, cl_int *code)
{
    if (strikes("map"))
        return refuse(code, CL_MAP_FAILURE);
    return REAL(clEnqueueMapBuffer)(queue, buffer, blocking, flags, offset, bytes, wait_count, waits, event,
                                    code);
}

EXPORT cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                                   size_t bytes, const void *from, cl_uint wait_count, const cl_event *waits,
                                   cl_event *event)
{
    if (strikes("transfer"))
        return CL_OUT_OF_RESOURCES;
    return count_event(event, REAL(clEnqueueWriteBuffer)(queue, buffer, blocking, offset, bytes, from,
                                                         wait_count, waits, event));
}

EXPORT cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                                  size_t bytes, void *to, cl_uint wait_count, const cl_event *waits,
                                  cl_event *event)
{
    if (strikes("transfer"))
        return CL_OUT_OF_RESOURCES;
    const bool corrupt = strikes("corrupt");
    const cl_int code = REAL(clEnqueueReadBuffer)(queue, buffer, blocking || corrupt, offset, bytes, to,
                                                  wait_count, waits, event);
    if (corrupt && code == CL_SUCCESS) {
        /* Near the start, which is always in use; the bit varies with N. */
        const size_t bit = call_count * 11 % (8 * (bytes < sizeof(uint64_t) ? bytes : sizeof(uint64_t)));
        ((uint8_t *)to)[bit / 8] ^= 1U << bit % 8;
    }
    return count_event(event, code);
}

EXPORT cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                     const size_t *offset, const size_t *items, const size_t *group,
                                     cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    if (strikes("launch"))
        return CL_OUT_OF_RESOURCES;
    return count_event(event, REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, items, group,
                                                           wait_count, waits, event));
}

/* A failed event stays failed until it is released. */
static _Thread_local cl_event failed_event;

EXPORT cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t room, void *value, size_t *bytes)
{
    const cl_int code = REAL(clGetEventInfo)(event, name, room, value, bytes);
    cl_int *status = value;
    if (code == CL_SUCCESS && name == CL_EVENT_COMMAND_EXECUTION_STATUS && status && *status == CL_COMPLETE &&
        (event == failed_event || strikes("event"))) {
        failed_event = event;
        *status = CL_OUT_OF_RESOURCES;
    }
    return code;
}

EXPORT cl_int clReleaseEvent(cl_event event)
{
    if (event == failed_event)
        failed_event = NULL;
    live_objects--;
    return REAL(clReleaseEvent)(event);
}
