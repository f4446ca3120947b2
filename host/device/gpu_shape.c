/* Feeds kernels/gpu/. Each lane has its own queue and pinned staging, so one lane's transfers
 * overlap with another's kernels and with the host's work. */
#include "base/tuning.h"
#include "device/shape.h"
#include <inttypes.h>
#include <stdio.h>

enum {
    LANE_COUNT = 2, /* One stretch is computed while the one before it is downloaded. */
    DIGIT_BITS = 8,
    RADIX = 1 << DIGIT_BITS,
    BAND_COLUMNS = 8, /* 32 bytes, the least that a GPU reads from its memory. */
    MIN_GROUP_SIZE = 16,
    MAX_GROUP_SIZE = 256,
    /* Odd, so that work-items reading their own runs of a tile meet in no memory bank. */
    DEFAULT_ITEM_TOKENS = 11,
    MAX_ITEM_TOKENS = 31,
    /* The kernels' local memory apart from the tile: digit starts and the scan's sums. */
    LOCAL_BYTES_BESIDE_TILE = 3 << 10,
};

enum {
    LABEL_TOKENS,
    NUMBER_TOKENS,
    TALLY_DIGITS,
    SCAN_COLUMNS,
    SCATTER_PAIRS,
    TALLY_RUNS,
    COUNT_RUNS,
    TAKE_OFFSETS,
    KERNEL_COUNT
};
static const char *const kernel_names[KERNEL_COUNT] = {"label_tokens", "number_tokens", "tally_digits",
                                                       "scan_columns", "scatter_pairs", "tally_runs",
                                                       "count_runs",   "take_offsets"};

extern const char gpu_kernel_source[];

/* Pinned host memory. The terms have left `body` by the time that the pairs arrive in it. */
struct staging {
    uint32_t piece_ends[BATCH_MAX_PIECES];
    uint32_t pair_count, padding[1023]; /* Transfers are quickest from the start of a page. */
    uint64_t body[];                    /* The pairs, and from the lane's capacity on the offsets. */
};

struct gpu_lane {
    struct lane lane;
    cl_mem pinned;
    struct staging *staging; /* `pinned`, mapped for as long as it lives. */
    cl_mem current, spare;   /* Each step reads the one and writes the other. */
    cl_mem terms;            /* Later the offsets. */
    cl_mem piece_ends;
    cl_mem table;  /* A row for each tile, a column for each digit. */
    cl_mem totals; /* Of the table's columns. */
};

static enum upend_status configure(const struct device *device, struct geometry *geometry,
                                   struct upend_error *err)
{
    const uint64_t device_items = device_limit(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    const uint64_t largest = clamp_u64(device_items, MIN_GROUP_SIZE, MAX_GROUP_SIZE);
    const uint64_t group_size = tuning_get("gpu_group_size", UINT64_C(1) << bit_width(largest / 2));
    const uint64_t item_tokens = tuning_get("gpu_item_tokens", DEFAULT_ITEM_TOKENS);
    const uint64_t local_bytes = group_size * item_tokens * sizeof(uint64_t) + LOCAL_BYTES_BESIDE_TILE;
    if (group_size < MIN_GROUP_SIZE || group_size > min_u64(device_items, MAX_GROUP_SIZE) ||
        (group_size & (group_size - 1)) || item_tokens < 1 || item_tokens > MAX_ITEM_TOKENS ||
        local_bytes > device_limit(device, CL_DEVICE_LOCAL_MEM_SIZE))
        return FAIL(
            err, UPEND_ERR_DEVICE,
            "OpenCL device %s cannot run tiles of %" PRIu64 " by %" PRIu64 " tokens; in UPEND_TUNING, "
            "set gpu_group_size to a power of two from %d to %d and gpu_item_tokens to at most %d, "
            "within the device's group size and local memory",
            device->info.name, group_size, item_tokens, MIN_GROUP_SIZE, MAX_GROUP_SIZE, MAX_ITEM_TOKENS);

    geometry->group_size = group_size;
    geometry->tile_tokens = group_size * item_tokens;
    (void)snprintf(geometry->options, sizeof geometry->options,
                   "-DGROUP_SIZE=%" PRIu64 " -DITEM_TOKENS=%" PRIu64 " -DDIGIT_BITS=%d -DBAND_COLUMNS=%d",
                   group_size, item_tokens, DIGIT_BITS, BAND_COLUMNS);
    return UPEND_OK;
}

/* PoCL compiles a kernel once for grids of under 65,535 work-items and once for wider ones.
 * Narrow grids spare a job the second compilation. */
static uint64_t driver_capacity(const struct device *device)
{
    if (!device_is_pocl(device))
        return BATCH_MAX_TOKENS;
    return (uint64_t)(65534 / device->geometry.group_size) * device->geometry.tile_tokens;
}

/* All lanes together take at most half of the device's memory. A token costs its term and two
 * pairs; four pairs also cover the table, and a driver that counts staging as device memory. */
static uint64_t capacity(const struct device *device)
{
    const uint64_t lane_bytes = device->info.memory_bytes / 2 / device->threads / LANE_COUNT;
    const uint64_t buffer_bytes = device_limit(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    return min_u64(min_u64(lane_bytes / 4, buffer_bytes / 2) / sizeof(uint64_t), driver_capacity(device));
}

static uint32_t tiles_for(const struct lane *lane, uint32_t token_count)
{
    return divide_up(token_count, lane->queue.device->geometry.tile_tokens);
}

static void pin_staging(struct gpu_lane *gpu, size_t body_bytes)
{
    struct queue *queue = &gpu->lane.queue;
    const size_t bytes = sizeof(struct staging) + body_bytes;
    gpu->pinned =
        queue_buffer(queue, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, NULL, "pinned memory");
    if (!gpu->pinned)
        return;
    cl_int code;
    gpu->staging = clEnqueueMapBuffer(queue->handle, gpu->pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                      bytes, 0, NULL, NULL, &code);
    if (queue_check(queue, code, "map", "pinned memory")) {
        gpu->lane.pair_count = &gpu->staging->pair_count;
        gpu->lane.pairs = gpu->staging->body;
        gpu->lane.offsets = (const uint16_t *)(gpu->staging->body + gpu->lane.capacity);
    }
}

/* NVIDIA allocates at first use. Writing the buffer makes that now, while the capacity can still
 * shrink. Any bytes will do, so they come from the staging, which is at least as large. */
static cl_mem reserve(struct gpu_lane *gpu, size_t bytes, const char *what)
{
    cl_mem buffer = queue_buffer(&gpu->lane.queue, CL_MEM_READ_WRITE, bytes, NULL, what);
    queue_upload(&gpu->lane.queue, buffer, gpu->staging, bytes);
    return buffer;
}

static void allocate(struct lane *lane)
{
    struct gpu_lane *gpu = (struct gpu_lane *)lane;
    const size_t pair_bytes = lane->capacity * sizeof(uint64_t);
    const size_t table_bytes = tiles_for(lane, lane->capacity) * sizeof(uint32_t[RADIX]);
    pin_staging(gpu, max_u64(pair_bytes + lane->capacity * sizeof(uint16_t), table_bytes));
    gpu->terms = reserve(gpu, lane->capacity * sizeof(uint32_t), "the terms");
    gpu->piece_ends = reserve(gpu, sizeof gpu->staging->piece_ends, "the piece ends");
    gpu->current = reserve(gpu, pair_bytes, "the pairs");
    gpu->spare = reserve(gpu, pair_bytes, "the pairs");
    gpu->table = reserve(gpu, table_bytes, "the digit table");
    gpu->totals = reserve(gpu, sizeof(uint32_t[RADIX]), "the digit totals");
}

static void swap_buffers(struct gpu_lane *gpu)
{
    cl_mem written = gpu->spare;
    gpu->spare = gpu->current;
    gpu->current = written;
}

static void upload(struct queue *queue, cl_mem to, void *staging, const uint32_t *values, size_t count)
{
    memcpy(staging, values, count * sizeof *values);
    queue_upload(queue, to, staging, count * sizeof *values);
}

static void make_pairs(struct gpu_lane *gpu, const struct stretch *stretch)
{
    struct queue *queue = &gpu->lane.queue;
    const uint32_t count = stretch->token_count, tiles = tiles_for(&gpu->lane, count);
    upload(queue, gpu->terms, gpu->staging->body, stretch->terms, count);
    if (stretch->mode != SHUFFLE_SORT) {
        const uint32_t piece_count = stretch->piece_limit - stretch->first_piece;
        upload(queue, gpu->piece_ends, gpu->staging->piece_ends, stretch->piece_ends + stretch->first_piece,
               piece_count);
        QUEUE_LAUNCH(queue, LABEL_TOKENS, tiles, BUFFER(gpu->terms), UINT(stretch->first_token), UINT(count),
                     BUFFER(gpu->piece_ends), UINT(stretch->first_piece), UINT(piece_count),
                     UINT(stretch_piece_start(stretch, stretch->first_piece)), BUFFER(gpu->current));
    } else {
        QUEUE_LAUNCH(queue, NUMBER_TOKENS, tiles, BUFFER(gpu->terms), UINT(stretch->first_token), UINT(count),
                     BUFFER(gpu->current));
    }
}

static void sort_pairs(struct gpu_lane *gpu, uint32_t count, unsigned term_bits)
{
    struct queue *queue = &gpu->lane.queue;
    const uint32_t tiles = tiles_for(&gpu->lane, count);
    for (unsigned low_bit = 0; low_bit < term_bits; low_bit += DIGIT_BITS) {
        const unsigned bits = min_u64(term_bits - low_bit, DIGIT_BITS);
        QUEUE_LAUNCH(queue, TALLY_DIGITS, tiles, BUFFER(gpu->current), UINT(count), UINT(low_bit), UINT(bits),
                     BUFFER(gpu->table));
        QUEUE_LAUNCH(queue, SCAN_COLUMNS, divide_up(1U << bits, BAND_COLUMNS), BUFFER(gpu->table),
                     UINT(1U << bits), UINT(tiles), BUFFER(gpu->totals));
        QUEUE_LAUNCH(queue, SCATTER_PAIRS, tiles, BUFFER(gpu->current), UINT(count), UINT(low_bit),
                     UINT(bits), BUFFER(gpu->table), BUFFER(gpu->totals), BUFFER(gpu->spare));
        swap_buffers(gpu);
    }
}

/* Leaves the number of runs as the first of the totals. */
static void count_runs(struct gpu_lane *gpu, uint32_t count)
{
    struct queue *queue = &gpu->lane.queue;
    const uint32_t tiles = tiles_for(&gpu->lane, count);
    QUEUE_LAUNCH(queue, TALLY_RUNS, tiles, BUFFER(gpu->current), UINT(count), BUFFER(gpu->table));
    QUEUE_LAUNCH(queue, SCAN_COLUMNS, 1, BUFFER(gpu->table), UINT(1), UINT(tiles), BUFFER(gpu->totals));
    QUEUE_LAUNCH(queue, COUNT_RUNS, tiles, BUFFER(gpu->current), UINT(count), BUFFER(gpu->table),
                 BUFFER(gpu->spare));
    swap_buffers(gpu);
}

static void start(struct lane *lane, const struct stretch *stretch)
{
    struct gpu_lane *gpu = (struct gpu_lane *)lane;
    make_pairs(gpu, stretch);
    sort_pairs(gpu, stretch->token_count, stretch_term_bits(stretch));
    if (stretch->mode == SHUFFLE_LOCATE)
        QUEUE_LAUNCH(&lane->queue, TAKE_OFFSETS, tiles_for(lane, stretch->token_count), BUFFER(gpu->current),
                     UINT(stretch->token_count), BUFFER(gpu->terms));
    if (stretch->mode != SHUFFLE_SORT) {
        count_runs(gpu, stretch->token_count);
        queue_download(&lane->queue, gpu->totals, lane->pair_count, sizeof(uint32_t));
    } else {
        *lane->pair_count = stretch->token_count;
    }
}

static void fetch(struct lane *lane, uint32_t pair_count, uint32_t offset_count)
{
    struct gpu_lane *gpu = (struct gpu_lane *)lane;
    queue_download(&lane->queue, gpu->current, gpu->staging->body, pair_count * sizeof(uint64_t));
    if (offset_count)
        queue_download(&lane->queue, gpu->terms, gpu->staging->body + lane->capacity,
                       offset_count * sizeof(uint16_t));
}

static void release(struct lane *lane)
{
    struct gpu_lane *gpu = (struct gpu_lane *)lane;
    if (gpu->staging) {
        (void)clEnqueueUnmapMemObject(lane->queue.handle, gpu->pinned, gpu->staging, 0, NULL, NULL);
        queue_abandon(&lane->queue);
    }
    cl_mem buffers[] = {gpu->pinned, gpu->terms, gpu->piece_ends, gpu->current,
                        gpu->spare,  gpu->table, gpu->totals};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_release(buffers[i]);
}

const struct shape gpu_shape = {
    .source = gpu_kernel_source,
    .kernel_names = kernel_names,
    .kernel_count = KERNEL_COUNT,
    .lane_bytes = sizeof(struct gpu_lane),
    .lane_count = LANE_COUNT,
    .configure = configure,
    .capacity = capacity,
    .allocate = allocate,
    .start = start,
    .fetch = fetch,
    .release = release,
};
