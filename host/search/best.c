#include "search/best.h"

#include "base/keyed_sort.h"

union score {
    float value;
    int32_t bits;
};

void best_begin(struct best *best, const struct loops *loops, uint64_t k)
{
    best->loops = loops;
    best->k = min_u64(k, NO_DOCUMENT);
    best->count = 0;
    best->cut = -1;
}

float best_cut(const struct best *best)
{
    return best->cut < 0 ? -1 : (union score){.bits = best->cut}.value;
}

/* Leaves from k to k + slack hits. */
static void cut_back(struct best *best, uint64_t slack)
{
    int32_t *scores = BUFFER_ITEMS(&best->scores, int32_t);
    uint32_t *documents = BUFFER_ITEMS(&best->documents, uint32_t);
    const size_t count = best->count;
    int32_t low = INT32_MAX, high = 0;
    for (size_t i = 0; i < count; i++) {
        low = scores[i] < low ? scores[i] : low;
        high = scores[i] > high ? scores[i] : high;
    }

    /* At least k hits reach `low`, and fewer pass `high`. */
    size_t reaching = count, passing = 0;
    while (low < high && reaching > best->k + slack) {
        const int32_t middle = high - (high - low) / 2;
        const size_t found = best->loops->count_at_least(scores, count, middle);
        if (found >= best->k)
            low = middle, reaching = found;
        else
            high = middle - 1, passing = found;
    }

    size_t kept = 0, ties = low == high ? best->k - passing : count;
    for (size_t i = 0; i < count; i++) {
        const int32_t score = scores[i];
        const bool is_kept_tie = (score == low) & (ties > 0);
        scores[kept] = score;
        documents[kept] = documents[i];
        ties -= is_kept_tie;
        kept += (score > low) | is_kept_tie;
    }
    best->count = kept;
    best->cut = low > best->cut ? low : best->cut;
}

static void *grow_to(struct buffer *buffer, size_t used_bytes, size_t extra_bytes)
{
    buffer->size = used_bytes;
    buffer->failed = false;
    return buffer_reserve(buffer, extra_bytes);
}

enum upend_status best_add(struct best *best, const struct matches *matches, uint32_t first_document,
                           struct upend_error *err)
{
    int32_t *scores = grow_to(&best->scores, 4 * best->count, 4 * matches->count);
    uint32_t *documents = grow_to(&best->documents, 4 * best->count, 4 * matches->count);
    if (!scores || !documents)
        return FAIL_MEMORY(err, "the hits");
    for (size_t i = 0, count = matches->count; i < count; i++) {
        scores[i] = (union score){.value = (float)matches->scores[i]}.bits & INT32_MAX;
        documents[i] = first_document + matches->documents[i];
    }
    best->count += matches->count;
    if (best->count >= best->k + (best->cut < 0 ? 0 : best->k / 4 + 1))
        cut_back(best, best->k / 16);
    return UPEND_OK;
}

enum upend_status best_finish(struct best *best, struct hits *hits, struct upend_error *err)
{
    struct keyed *order = grow_to(&best->order, 0, best->count * sizeof *order);
    struct hit *items = grow_to(&best->hits, 0, best->count * sizeof *items);
    if (!order || !items)
        return FAIL_MEMORY(err, "the hits");
    for (size_t i = 0; i < best->count; i++)
        order[i] = (struct keyed){(uint64_t)(INT32_MAX - BUFFER_ITEMS(&best->scores, int32_t)[i]),
                                  BUFFER_ITEMS(&best->documents, uint32_t)[i]};
    best->order.size = best->count * sizeof *order;
    keyed_sort(&best->order);
    TRY(buffer_check(&best->order, "the hits", err));

    order = BUFFER_ITEMS(&best->order, struct keyed);
    *hits = (struct hits){items, min_u64(best->count, best->k)};
    for (size_t i = 0; i < hits->count; i++)
        items[i] = (struct hit){(uint32_t)order[i].value,
                                (union score){.bits = INT32_MAX - (int32_t)order[i].key}.value};
    return UPEND_OK;
}

void best_free(struct best *best)
{
    struct buffer *const buffers[] = {&best->scores, &best->documents, &best->order, &best->hits};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
}
