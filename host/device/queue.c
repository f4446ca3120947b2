#include "device/queue.h"

#include "device/event.h"
#include "device/shape.h"
#include <assert.h>

static bool is_sound(const struct queue *queue)
{
    return queue->failure.code == CL_SUCCESS;
}

bool queue_check(struct queue *queue, cl_int code, const char *action, const char *object)
{
    if (is_sound(queue)) {
        queue->failure.code = code;
        queue->failure.action = action;
        queue->failure.object = object;
    }
    return is_sound(queue);
}

static bool check_command(struct queue *queue, cl_int code, unsigned timer)
{
    if (timer == TIMER_UPLOAD)
        return queue_check(queue, code, "upload", "a batch");
    if (timer == TIMER_DOWNLOAD)
        return queue_check(queue, code, "download", "a result");
    return queue_check(queue, code, "run the kernel", queue->device->shape->kernel_names[timer]);
}

static enum upend_status report(const struct queue *queue, struct upend_error *err)
{
    if (is_sound(queue))
        return UPEND_OK;
    return FAIL_OPENCL(err, queue->failure.code, queue->device->info.name, queue->failure.action,
                       queue->failure.object);
}

void queue_open(struct queue *queue, struct device *device)
{
    cl_int code = CL_SUCCESS;
    queue->device = device;
    queue->handle = device->shared_queue;
    if (!queue->handle)
        queue->handle = clCreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &code);
    queue_check(queue, code, "create", "a command queue");
    for (unsigned i = 0; i < device->shape->kernel_count && is_sound(queue); i++) {
        queue->kernels[i] = clCreateKernel(device->program, device->shape->kernel_names[i], &code);
        queue_check(queue, code, "load the kernel", device->shape->kernel_names[i]);
    }
}

void queue_close(struct queue *queue)
{
    for (unsigned i = 0; i < DEVICE_MAX_TIMINGS; i++)
        queue->device->nanoseconds[i] += queue->nanoseconds[i];
    for (unsigned i = 0; i < MAX_KERNELS && queue->kernels[i]; i++)
        (void)clReleaseKernel(queue->kernels[i]);
    if (queue->handle && queue->handle != queue->device->shared_queue)
        (void)clReleaseCommandQueue(queue->handle);
}

cl_mem queue_buffer(struct queue *queue, cl_mem_flags flags, size_t bytes, void *host, const char *what)
{
    if (!is_sound(queue))
        return NULL;
    cl_int code;
    cl_mem buffer = clCreateBuffer(queue->device->context, flags, bytes, host, &code);
    queue_check(queue, code, "allocate", what);
    return buffer;
}

void buffer_release(cl_mem buffer)
{
    if (buffer)
        (void)clReleaseMemObject(buffer);
}

/* Where the next command's event goes; `record` keeps it if the command was accepted. */
static cl_event *next_event(struct queue *queue)
{
    assert(queue->command_count < MAX_COMMANDS);
    return &queue->commands[queue->command_count].event;
}

static void record(struct queue *queue, unsigned timer, cl_int code)
{
    if (check_command(queue, code, timer))
        queue->commands[queue->command_count++].timer = timer;
}

void queue_upload(struct queue *queue, cl_mem to, const void *from, size_t bytes)
{
    if (is_sound(queue))
        record(queue, TIMER_UPLOAD,
               clEnqueueWriteBuffer(queue->handle, to, CL_FALSE, 0, bytes, from, 0, NULL, next_event(queue)));
}

void queue_download(struct queue *queue, cl_mem from, void *to, size_t bytes)
{
    if (is_sound(queue))
        record(queue, TIMER_DOWNLOAD,
               clEnqueueReadBuffer(queue->handle, from, CL_FALSE, 0, bytes, to, 0, NULL, next_event(queue)));
}

void queue_launch(struct queue *queue, unsigned kernel, size_t group_count, const struct argument *arguments)
{
    cl_kernel handle = queue->kernels[kernel];
    for (cl_uint i = 0; arguments[i].bytes && is_sound(queue); i++)
        check_command(queue, clSetKernelArg(handle, i, arguments[i].bytes, arguments[i].value), kernel);

    /* Always the same group size: PoCL compiles again for each. */
    const size_t group_size = queue->device->geometry.group_size, item_count = group_count * group_size;
    if (is_sound(queue))
        record(queue, kernel,
               clEnqueueNDRangeKernel(queue->handle, handle, 1, NULL, &item_count, &group_size, 0, NULL,
                                      next_event(queue)));
}

enum upend_status queue_flush(struct queue *queue, struct upend_error *err)
{
    if (is_sound(queue))
        queue_check(queue, clFlush(queue->handle), "start", "its commands");
    if (!is_sound(queue)) /* A kernel that did start may be reading the caller's memory. */
        queue_abandon(queue);
    return report(queue, err);
}

bool queue_is_done(const struct queue *queue)
{
    return queue->command_count == 0 ||
           event_status(queue->commands[queue->command_count - 1].event) <= CL_COMPLETE;
}

static void retire_commands(struct queue *queue)
{
    for (unsigned i = 0; i < queue->command_count; i++) {
        const struct command *command = &queue->commands[i];
        /* In an in-order queue, a command that has not ended by now was dropped. */
        const cl_int status = event_status(command->event);
        if (check_command(queue, status > CL_COMPLETE ? CL_DEVICE_NOT_AVAILABLE : status, command->timer))
            queue->nanoseconds[command->timer] += event_nanoseconds(command->event);
        (void)clReleaseEvent(command->event);
    }
    queue->command_count = 0;
}

enum upend_status queue_wait(struct queue *queue, struct upend_error *err)
{
    TRY(queue_flush(queue, err));
    if (queue->command_count > 0 && queue->device->info.is_gpu)
        event_sleep(queue->commands[queue->command_count - 1].event);
    const cl_int code = clFinish(queue->handle);
    retire_commands(queue); /* First, because a failed command makes the better message. */
    queue_check(queue, code, "finish", "its commands");
    return report(queue, err);
}

void queue_abandon(struct queue *queue)
{
    if (queue->handle)
        (void)clFinish(queue->handle);
    retire_commands(queue);
}
