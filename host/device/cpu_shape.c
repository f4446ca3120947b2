/* Feeds kernels/cpu/. The device shares the host's memory, so nothing is copied. */
#include "base/pages.h"
#include "device/shape.h"
#include <stdio.h>

enum {
    /* 8 MiB of counters, of which only those of terms in use are ever touched. */
    TALLY_TERMS = 1 << 22,
    /* Two passes for any tallied term. Wider digits write to more lines than the caches hold. */
    MAX_DIGIT_BITS = 11,
    /* Smaller batches mean that memory is short, and a huge page that is only begun would matter. */
    ROOMY_TOKENS = 128 << 10,
};

enum { COUNT_TOKENS, NUMBER_TOKENS, SORT_PAIRS, LOCATE_TOKENS, KERNEL_COUNT };
static const char *const kernel_names[KERNEL_COUNT] = {"count_tokens", "number_tokens", "sort_pairs",
                                                       "locate_tokens"};

extern const char cpu_kernel_source[];

/* Zeroed pages that the device uses in place. */
struct shared {
    cl_mem buffer;
    void *pages;
    size_t bytes;
};

struct cpu_lane {
    struct lane lane;
    struct shared pairs[2], pair_count, tally, seen, next, offsets;
};

static enum upend_status configure(const struct device *device, struct geometry *geometry,
                                   struct upend_error *err)
{
    (void)device, (void)err;
    geometry->group_size = 1;
    (void)snprintf(geometry->options, sizeof geometry->options,
                   "-DGROUP_SIZE=1 -DTALLY_TERMS=%d -DMAX_DIGIT_BITS=%d", TALLY_TERMS, MAX_DIGIT_BITS);
    return UPEND_OK;
}

static uint64_t capacity(const struct device *device)
{
    return device_limit(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE) / sizeof(uint64_t);
}

static struct shared shared_alloc(struct queue *queue, size_t bytes, const char *what)
{
    struct shared shared = {.pages = pages_alloc(bytes), .bytes = bytes};
    queue_check(queue, shared.pages ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "allocate", what);
    shared.buffer = queue_buffer(queue, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, shared.pages, what);
    return shared;
}

static void shared_free(const struct shared *shared)
{
    buffer_release(shared->buffer);
    pages_free(shared->pages, shared->bytes);
}

static void allocate(struct lane *lane)
{
    struct cpu_lane *cpu = (struct cpu_lane *)lane;
    struct queue *queue = &lane->queue;
    for (unsigned i = 0; i < 2; i++)
        cpu->pairs[i] = shared_alloc(queue, lane->capacity * sizeof(uint64_t), "the pairs");
    cpu->pair_count = shared_alloc(queue, sizeof(uint32_t), "the pair count");
    cpu->tally = shared_alloc(queue, TALLY_TERMS * sizeof(uint16_t), "the tally");
    cpu->seen = shared_alloc(queue, PIECE_MAX_TOKENS * sizeof(uint32_t), "a piece's terms");
    cpu->next = shared_alloc(queue, TALLY_TERMS * sizeof(uint32_t), "the terms' places");
    cpu->offsets = shared_alloc(queue, lane->capacity * sizeof(uint16_t), "the positions");
    if (lane->capacity < ROOMY_TOKENS) {
        pages_keep_small(cpu->tally.pages, cpu->tally.bytes);
        pages_keep_small(cpu->next.pages, cpu->next.bytes);
    }
    lane->pair_count = cpu->pair_count.pages;
    lane->offsets = cpu->offsets.pages;
}

uint64_t shuffler_terms_bytes(const struct device *device, enum shuffle_mode mode, uint32_t term_limit)
{
    static const size_t term_bytes[] = {[SHUFFLE_COUNT] = sizeof(uint16_t),
                                        [SHUFFLE_LOCATE] = sizeof(uint16_t) + sizeof(uint32_t),
                                        [SHUFFLE_SORT] = 0};
    return device && device->shape != &cpu_shape ? 0 : min_u64(term_limit, TALLY_TERMS) * term_bytes[mode];
}

static cl_mem borrow(struct queue *queue, const uint32_t *values, size_t count)
{
    return queue_buffer(queue, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, count * sizeof *values, (void *)values,
                        "a view of the batch");
}

static void start(struct lane *lane, const struct stretch *stretch)
{
    struct cpu_lane *cpu = (struct cpu_lane *)lane;
    struct queue *queue = &lane->queue;
    const bool counts = stretch->mode != SHUFFLE_SORT;
    cl_mem terms = borrow(queue, stretch->terms, stretch->token_count);
    cl_mem piece_ends = counts ? borrow(queue, stretch->piece_ends, stretch->piece_limit) : NULL;
    if (counts)
        QUEUE_LAUNCH(queue, COUNT_TOKENS, 1, BUFFER(terms), UINT(stretch->first_token),
                     UINT(stretch->token_count), BUFFER(piece_ends), UINT(stretch->first_piece),
                     BUFFER(cpu->tally.buffer), BUFFER(cpu->seen.buffer), BUFFER(cpu->pairs[0].buffer),
                     BUFFER(cpu->pair_count.buffer));
    else
        QUEUE_LAUNCH(queue, NUMBER_TOKENS, 1, BUFFER(terms), UINT(stretch->first_token),
                     UINT(stretch->token_count), BUFFER(cpu->pairs[0].buffer),
                     BUFFER(cpu->pair_count.buffer));

    const unsigned term_bits = stretch_term_bits(stretch);
    const unsigned pass_count = divide_up(term_bits, MAX_DIGIT_BITS);
    const unsigned digit_bits = pass_count ? divide_up(term_bits, pass_count) : 0;
    QUEUE_LAUNCH(queue, SORT_PAIRS, 1, BUFFER(cpu->pairs[0].buffer), BUFFER(cpu->pairs[1].buffer),
                 BUFFER(cpu->pair_count.buffer), UINT(pass_count), UINT(digit_bits), UINT(counts));

    const struct shared *sorted = &cpu->pairs[pass_count % 2], *spare = &cpu->pairs[1 - pass_count % 2];
    if (stretch->mode == SHUFFLE_LOCATE) {
        QUEUE_LAUNCH(queue, LOCATE_TOKENS, 1, BUFFER(terms), UINT(stretch->first_token),
                     UINT(stretch->token_count), BUFFER(piece_ends), UINT(stretch->first_piece),
                     BUFFER(sorted->buffer), BUFFER(cpu->pair_count.buffer), BUFFER(cpu->next.buffer),
                     BUFFER(spare->buffer), BUFFER(cpu->offsets.buffer));
        queue_download(queue, cpu->offsets.buffer, cpu->offsets.pages,
                       stretch->token_count * sizeof(uint16_t));
    }
    buffer_release(terms);
    buffer_release(piece_ends);

    /* Reading a buffer into its own pages copies nothing, but entitles the host to look at them. */
    queue_download(queue, cpu->pair_count.buffer, cpu->pair_count.pages, sizeof(uint32_t));
    queue_download(queue, sorted->buffer, sorted->pages, stretch->token_count * sizeof(uint64_t));
    lane->pairs = sorted->pages;
}

static void release(struct lane *lane)
{
    const struct cpu_lane *cpu = (struct cpu_lane *)lane;
    shared_free(&cpu->pairs[0]);
    shared_free(&cpu->pairs[1]);
    shared_free(&cpu->pair_count);
    shared_free(&cpu->tally);
    shared_free(&cpu->seen);
    shared_free(&cpu->next);
    shared_free(&cpu->offsets);
}

const struct shape cpu_shape = {
    .source = cpu_kernel_source,
    .kernel_names = kernel_names,
    .kernel_count = KERNEL_COUNT,
    .lane_bytes = sizeof(struct cpu_lane),
    .lane_count = 1,
    .configure = configure,
    .capacity = capacity,
    .allocate = allocate,
    .start = start,
    .release = release,
};
