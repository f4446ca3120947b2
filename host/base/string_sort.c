/* A sample sort deals the strings into buckets that fit a core's cache, and a radix sort, most
 * significant byte first, finishes each bucket. */
#include "base/string_sort.h"

#include "base/pages.h"
#include "base/simd.h"
#include <stdlib.h>

enum {
    FEW_ITEMS = 96,
    BUCKET_ITEMS = 8192,
    MAX_BUCKETS = 1024,
    SAMPLES_PER_BUCKET = 8,
    MAX_DEALERS = 256,
};

/* Its eight bytes from `depth` on, which is a multiple of 8 from 8 up to its size. */
static inline uint64_t prefix_at(const struct sort_item *item, size_t depth)
{
    return item->holds ? (depth == 8 ? item->rest : 0) : sort_prefix(item->data + depth, item->size - depth);
}

static inline uint64_t second_prefix(const struct sort_item *item)
{
    return item->size > 8 ? prefix_at(item, 8) : 0;
}

/* For items whose first two prefixes are equal. */
static inline bool is_less(const struct sort_item *a, const struct sort_item *b)
{
    for (size_t depth = 16, end = min_u64(a->size, b->size); depth < end; depth += 8) {
        const uint64_t left = prefix_at(a, depth), right = prefix_at(b, depth);
        if (left != right)
            return left < right;
    }
    return a->size < b->size;
}

/* Sorts by the 32 bits of the prefix that follow `skipped_bits`. Each item counts the lesser ones, which
 * takes no branch. Sets ties[i] to the number of equal items that begin at i, or to 0. */
VECTORIZED static void sort_few(struct sort_item *items, struct sort_item *scratch, size_t count,
                                unsigned skipped_bits, uint8_t ties[FEW_ITEMS])
{
    enum { LANES = 8 };
    typedef int32_t lanes __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
    int32_t keys[FEW_ITEMS] = {0}, ranks[FEW_ITEMS];
    for (size_t i = 0; i < count; i++) {
        scratch[i] = items[i];
        keys[i] = (int32_t)(items[i].prefix << skipped_bits >> 32) ^ INT32_MIN;
    }
    for (size_t first = 0; first < count; first += LANES) {
        lanes lesser = {0};
        for (size_t i = 0; i < count; i++)
            lesser -= *(const lanes *)(keys + first) > keys[i];
        *(lanes *)(ranks + first) = lesser;
    }
    memset(ties, 0, FEW_ITEMS);
    for (size_t i = 0; i < count; i++)
        items[ranks[i] + ties[ranks[i]]++] = scratch[i];
}

/* For items with one prefix: moves those that end within it to the front, shortest first, and
 * loads the next prefix of the others. Returns how many ended. */
static size_t descend(struct sort_item *items, size_t count, size_t depth)
{
    size_t ended = 0;
    for (size_t size = depth; size < depth + 8; size++) {
        size_t shorter_left = 0;
        for (size_t i = ended; i < count; i++) {
            const struct sort_item item = items[i];
            shorter_left += item.size > size && item.size < depth + 8;
            if (item.size == size) {
                items[i] = items[ended];
                items[ended++] = item;
            }
        }
        if (!shorter_left)
            break;
    }
    for (size_t i = ended; i < count; i++)
        items[i].prefix = prefix_at(&items[i], depth + 8);
    return ended;
}

/* Prefixes hold the bytes from `depth` on, and all strings agree before it. At depth 0 it leaves them as they
 * were. Recurses into all digits but the commonest, so that the calls nest no deeper than log2(count) +
 * FEW_ITEMS. */
static void radix_sort(struct sort_item *items, struct sort_item *scratch, size_t count, size_t depth)
{
    while (count > 1) {
        uint64_t differing = 0;
        for (size_t i = 1; i < count; i++)
            differing |= items[i].prefix ^ items[0].prefix;
        if (!differing && !depth) {
            const uint64_t prefix = items->prefix;
            const size_t ended = descend(items, count, 0);
            radix_sort(items + ended, scratch, count - ended, 8);
            for (size_t i = ended; i < count; i++)
                items[i].prefix = prefix;
            return;
        }
        if (!differing) {
            const size_t ended = descend(items, count, depth);
            items += ended;
            count -= ended;
            depth += 8;
            continue;
        }
        if (count <= FEW_ITEMS) {
            uint8_t ties[FEW_ITEMS];
            sort_few(items, scratch, count, 64 - bit_width(differing), ties);
            for (size_t i = 0; i < count; i++)
                if (ties[i] > 1)
                    radix_sort(items + i, scratch, ties[i], depth);
            return;
        }

        const unsigned shift = (bit_width(differing) - 1) / 8 * 8;
        const unsigned digit_mask = (1U << bit_width(differing >> shift)) - 1;
        uint32_t ends[256];
        memset(ends, 0, (digit_mask + 1) * sizeof *ends);
        for (size_t i = 0; i < count; i++)
            ends[items[i].prefix >> shift & digit_mask]++;
        uint32_t total = 0, most = 0, most_start = 0;
        for (unsigned digit = 0; digit <= digit_mask; digit++) {
            const uint32_t here = ends[digit];
            if (here > most)
                most = here, most_start = total;
            ends[digit] = total;
            total += here;
        }
        for (size_t i = 0; i < count; i++)
            scratch[ends[items[i].prefix >> shift & digit_mask]++] = items[i];
        memcpy(items, scratch, count * sizeof *items);

        for (uint32_t digit = 0, start = 0; digit <= digit_mask; start = ends[digit++])
            if (ends[digit] - start > 1 && start != most_start)
                radix_sort(items + start, scratch, ends[digit] - start, depth);
        items += most_start;
        count = most;
    }
}

void string_sort_serial(struct sort_item *items, struct sort_item *scratch, size_t count)
{
    radix_sort(items, scratch, count, 0);
}

/* Long strings are apt to share their prefixes. */
static inline void prefetch_rest(const struct sort_item *item)
{
    if (item->size > SORT_HELD_MAX_BYTES) {
        __builtin_prefetch(item->data + 8);
        __builtin_prefetch(item->data + min_u64(item->size, 64));
    }
}

struct sample_sort {
    struct sort_item *items, *dealt;
    uint16_t *bucket_of;
    size_t count, bucket_count, dealer_count, items_per_dealer;
    size_t *positions; /* [dealer][bucket]: a count at first, then where the next such item goes. */
    uint64_t splitter_prefixes[MAX_BUCKETS], second_prefixes[MAX_BUCKETS];
    struct sort_item splitters[MAX_BUCKETS]; /* The least of each bucket but the first. */
    /* How many splitters up to each share its prefix, and how many its second too. */
    uint16_t ties[MAX_BUCKETS], second_ties[MAX_BUCKETS];
};

static void choose_splitters(struct sample_sort *sort)
{
    const size_t sample_count = sort->bucket_count * SAMPLES_PER_BUCKET;
    struct sort_item *samples = sort->dealt;
    for (size_t i = 0; i < sample_count; i++)
        samples[i] = sort->items[i * (sort->count / sample_count)];
    string_sort_serial(samples, samples + sample_count, sample_count);
    for (size_t i = 1; i < sort->bucket_count; i++) {
        sort->splitters[i] = samples[i * SAMPLES_PER_BUCKET];
        sort->splitter_prefixes[i] = sort->splitters[i].prefix;
        sort->second_prefixes[i] = second_prefix(&sort->splitters[i]);
        const bool is_tied = sort->splitter_prefixes[i - 1] == sort->splitter_prefixes[i];
        sort->ties[i] = 1 + (is_tied ? sort->ties[i - 1] : 0);
        sort->second_ties[i] = 1 + (is_tied && sort->second_prefixes[i - 1] == sort->second_prefixes[i]
                                        ? sort->second_ties[i - 1]
                                        : 0);
    }
}

/* For an item with the prefix of the splitter of `last`. */
static uint16_t break_tie(const struct sample_sort *sort, const struct sort_item *item, size_t last)
{
    const uint64_t second = second_prefix(item);
    const size_t before = last - sort->ties[last];
    size_t bucket = before + last_not_above(sort->second_prefixes + before, sort->ties[last] + 1, second);
    if (bucket == before || sort->second_prefixes[bucket] != second)
        return (uint16_t)bucket;
    size_t size = sort->second_ties[bucket] + 1;
    for (bucket -= size - 1; size > 1; size -= size / 2)
        bucket += is_less(item, &sort->splitters[bucket + size / 2]) ? 0 : size / 2;
    return (uint16_t)bucket;
}

static enum upend_status classify(struct task *task)
{
    enum { STEP_ITEMS = 64 };
    struct sample_sort *sort = task->context;
    size_t *counts = sort->positions + task->item * sort->bucket_count;
    const struct stretch own = task_stretch(task, sort->items_per_dealer, sort->count);
    for (size_t first = own.first; first < own.end; first += STEP_ITEMS) {
        const struct sort_item *items = sort->items + first;
        const size_t count = min_u64(STEP_ITEMS, own.end - first);
        uint16_t *buckets = sort->bucket_of + first, tied[STEP_ITEMS] = {0};
        size_t tied_count = 0;
        for (size_t i = 0; i < count; i++)
            buckets[i] =
                (uint16_t)last_not_above(sort->splitter_prefixes, sort->bucket_count, items[i].prefix);
        for (size_t i = 0; i < count; i++) {
            tied[tied_count] = (uint16_t)i;
            tied_count += sort->splitter_prefixes[buckets[i]] == items[i].prefix;
        }
        for (size_t i = 0; i < tied_count; i++)
            prefetch_rest(&items[tied[i]]);
        for (size_t i = 0; i < tied_count; i++)
            buckets[tied[i]] = break_tie(sort, &items[tied[i]], buckets[tied[i]]);
        for (size_t i = 0; i < count; i++)
            counts[buckets[i]]++;
    }
    return UPEND_OK;
}

static void place_buckets(struct sample_sort *sort)
{
    size_t total = 0;
    for (size_t bucket = 0; bucket < sort->bucket_count; bucket++) {
        for (size_t dealer = 0; dealer < sort->dealer_count; dealer++) {
            size_t *position = &sort->positions[dealer * sort->bucket_count + bucket];
            const size_t count = *position;
            *position = total;
            total += count;
        }
    }
}

static enum upend_status deal(struct task *task)
{
    struct sample_sort *sort = task->context;
    size_t *positions = sort->positions + task->item * sort->bucket_count;
    const struct stretch own = task_stretch(task, sort->items_per_dealer, sort->count);
    for (size_t i = own.first; i < own.end; i++)
        sort->dealt[positions[sort->bucket_of[i]]++] = sort->items[i];
    return UPEND_OK;
}

static enum upend_status finish_bucket(struct task *task)
{
    struct sample_sort *sort = task->context;
    const size_t *ends = sort->positions + (sort->dealer_count - 1) * sort->bucket_count;
    const size_t start = task->item ? ends[task->item - 1] : 0, count = ends[task->item] - start;
    memcpy(sort->items + start, sort->dealt + start, count * sizeof *sort->items);
    for (size_t i = start; i < start + count; i++)
        prefetch_rest(&sort->items[i]);
    string_sort_serial(sort->items + start, sort->dealt + start, count);
    return UPEND_OK;
}

static enum upend_status run(struct crew *crew, struct sample_sort *sort, struct upend_error *err)
{
    if (!sort->dealt || !sort->bucket_of || !sort->positions)
        return FAIL_MEMORY(err, "sorting strings");
    choose_splitters(sort);
    TRY(parallel_for(crew, sort->dealer_count, classify, sort, err));
    place_buckets(sort);
    TRY(parallel_for(crew, sort->dealer_count, deal, sort, err));
    return parallel_for(crew, sort->bucket_count, finish_bucket, sort, err);
}

enum upend_status string_sort(struct crew *crew, struct sort_item *items, struct sort_item *scratch,
                              size_t count, struct upend_error *err)
{
    if (count < 2 * SAMPLES_PER_BUCKET) {
        struct sort_item few[2 * SAMPLES_PER_BUCKET];
        string_sort_serial(items, few, count);
        return UPEND_OK;
    }
    struct sample_sort sort = {.items = items, .count = count};
    sort.bucket_count = min_u64((size_t)1 << bit_width(count / BUCKET_ITEMS), MAX_BUCKETS);
    sort.items_per_dealer = max_u64(BUCKET_ITEMS, divide_up(count, min_u64(4 * crew->threads, MAX_DEALERS)));
    sort.dealer_count = divide_up(count, sort.items_per_dealer);
    sort.dealt = scratch ? scratch : pages_alloc(count * sizeof *sort.dealt);
    sort.bucket_of = pages_alloc(count * sizeof *sort.bucket_of);
    sort.positions = calloc(sort.dealer_count * sort.bucket_count, sizeof *sort.positions);

    const enum upend_status status = run(crew, &sort, err);
    if (!scratch)
        pages_free(sort.dealt, count * sizeof *sort.dealt);
    pages_free(sort.bucket_of, count * sizeof *sort.bucket_of);
    free(sort.positions);
    return status;
}
