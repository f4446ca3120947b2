/* An in-order command queue with its own kernel objects, which checks and times every command.
 * The first failure sticks: later calls do nothing, and queue_flush or queue_wait reports it
 * once the queue is idle. Not thread-safe. */
#ifndef UPEND_DEVICE_QUEUE_H
#define UPEND_DEVICE_QUEUE_H
#include "base/numbers.h"
#include "device/context.h"

/* Commands between two waits. The GPU shape enqueues 20 for 31-bit terms. */
enum { MAX_COMMANDS = 24 };

struct queue {
    struct device *device;
    cl_command_queue handle;
    cl_kernel kernels[MAX_KERNELS];
    struct command {
        cl_event event;
        unsigned timer;
    } commands[MAX_COMMANDS];
    unsigned command_count;
    uint64_t nanoseconds[DEVICE_MAX_TIMINGS];
    struct {
        cl_int code;
        const char *action, *object;
    } failure;
};

/* `queue` must be zeroed. */
void queue_open(struct queue *queue, struct device *device);

/* Waits for all commands, whatever becomes of them. */
void queue_abandon(struct queue *queue);

/* Adds the queue's time to the device's. Call queue_abandon first. */
void queue_close(struct queue *queue);

/* Records a failure, unless `code` is CL_SUCCESS. Returns whether the queue is still sound. */
bool queue_check(struct queue *queue, cl_int code, const char *action, const char *object);

/* `host` is for CL_MEM_USE_HOST_PTR. `what` is static. NULL on failure. */
cl_mem queue_buffer(struct queue *queue, cl_mem_flags flags, size_t bytes, void *host, const char *what);

/* Accepts NULL. Commands in flight keep the buffer alive. */
void buffer_release(cl_mem buffer);

/* Neither blocks: the host memory is in use until the next wait. */
void queue_upload(struct queue *queue, cl_mem to, const void *from, size_t bytes);
void queue_download(struct queue *queue, cl_mem from, void *to, size_t bytes);

struct argument {
    size_t bytes;
    const void *value;
};

#define BUFFER(buffer) ((struct argument){sizeof(cl_mem), &(cl_mem){buffer}})
#define UINT(number) ((struct argument){sizeof(cl_uint), &(cl_uint){number}})

/* Runs the shape's kernel of that number, with arguments made by BUFFER and UINT. */
#define QUEUE_LAUNCH(queue, kernel, group_count, ...)                                                        \
    queue_launch(queue, kernel, group_count, (const struct argument[]){__VA_ARGS__, {0}})

void queue_launch(struct queue *queue, unsigned kernel, size_t group_count, const struct argument *arguments);

/* Sends the commands to the device. */
UPEND_MUST_CHECK enum upend_status queue_flush(struct queue *queue, struct upend_error *err);

/* Whether queue_wait would return at once. */
bool queue_is_done(const struct queue *queue);

/* Sleeps until all commands have ended, and checks each. */
UPEND_MUST_CHECK enum upend_status queue_wait(struct queue *queue, struct upend_error *err);

#endif
