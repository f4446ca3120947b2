/* A shape is one way to run the shuffle: its kernels, and the host code that feeds them.
 * shuffler.c drives either shape through this interface. */
#ifndef UPEND_DEVICE_SHAPE_H
#define UPEND_DEVICE_SHAPE_H
#include "device/queue.h"
#include "device/stretch.h"

/* A queue with the memory for one stretch in flight. A shape embeds it as the first member of a
 * larger, zeroed struct. */
struct lane {
    struct queue queue;
    uint32_t capacity;       /* In tokens. */
    uint32_t *pair_count;    /* Host memory, valid once the commands of `start` have finished. */
    const uint64_t *pairs;   /* Host memory, valid once those of `fetch` have too. */
    const uint16_t *offsets; /* Likewise. */
};

/* The functions that take a lane leave their failures in its queue. */
struct shape {
    const char *source;
    const char *const *kernel_names;
    unsigned kernel_count;
    size_t lane_bytes; /* The size of the struct that embeds a lane. */
    /* The stretches that a shuffler keeps in flight. With one, the shuffler waits for each, and
     * so the kernels may read the batch where it lies. */
    unsigned lane_count;

    enum upend_status (*configure)(const struct device *device, struct geometry *geometry,
                                   struct upend_error *err);
    /* The most tokens that a lane should try to hold. */
    uint64_t (*capacity)(const struct device *device);
    void (*allocate)(struct lane *lane);
    /* Enqueues everything up to the download of the pair count. */
    void (*start)(struct lane *lane, const struct stretch *stretch);
    /* Enqueues the download of the result. NULL if `start` leaves it in host memory. */
    void (*fetch)(struct lane *lane, uint32_t pair_count, uint32_t offset_count);
    /* The queue is idle, and `allocate` may have failed part of the way. */
    void (*release)(struct lane *lane);
};

extern const struct shape cpu_shape, gpu_shape;

#endif
