#include "search/best.h"

#include "base/keyed_sort.h"

/* Floats that are not negative compare as their bits do. */
static int32_t bits_of(float score)
{
    int32_t bits;
    memcpy(&bits, &score, sizeof bits);
    return score < 0 ? -1 : bits;
}

static float score_of(int32_t bits)
{
    float score;
    memcpy(&score, &bits, sizeof score);
    return bits < 0 ? -1 : score;
}

void best_begin(struct best *best, const struct loops *loops, uint64_t k, uint64_t ceiling)
{
    best->loops = loops;
    best->k = min_u64(k, NO_DOCUMENT);
    best->pile.count = 0;
    best->cut = -1;
    best->ceiling = 2 * (float)ceiling;
}

/* Bisects for a score that few more than k hits reach. */
static void cut_back(struct best *best)
{
    struct matches *pile = &best->pile;
    /* At least k hits reach `low`, and `passing`, which is fewer, are above `high`. */
    int32_t low = best->cut < 0 ? 0 : bits_of(best->cut), high = bits_of(best->ceiling);
    size_t reaching = pile->count, passing = 0;
    while (low < high && (reaching > best->k + best->k / 16 || !low)) {
        const int32_t middle = high - (high - low) / 2;
        const size_t found = best->loops->count_above(pile, score_of(middle - 1));
        if (found >= best->k)
            low = middle, reaching = found;
        else
            high = middle - 1, passing = found;
    }
    best->cut = score_of(low);
    for (size_t i = 0; low == high && i < pile->count; i++)
        if (pile->scores[i] == best->cut && passing++ >= best->k)
            pile->scores[i] = -1;
    best->loops->keep_above(pile, score_of(low - 1));
}

void best_start_over(struct best *best)
{
    best->pile.count = 0;
    best->cut = score_of(bits_of(best->cut) - 1);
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
    const size_t used = best->pile.count, added = matches->count;
    double *scores = grow_to(&best->scores, used * sizeof *scores, (added + SPARE_ITEMS) * sizeof *scores);
    uint32_t *documents =
        grow_to(&best->documents, used * sizeof *documents, (added + SPARE_ITEMS) * sizeof *documents);
    if (!scores || !documents)
        return FAIL_MEMORY(err, "the hits");
    for (size_t i = 0; i < added; i++) {
        scores[i] = (float)matches->scores[i];
        documents[i] = first_document + matches->documents[i];
    }
    struct matches fresh = {added, documents, scores};
    best->loops->keep_above(&fresh, best->cut);
    best->pile = (struct matches){used + fresh.count, documents - used, scores - used};
    if (best->pile.count >= best->k + (best->cut < 0 ? 0 : best->k / 4 + 1))
        cut_back(best);
    return UPEND_OK;
}

enum upend_status best_finish(struct best *best, struct hits *hits, struct upend_error *err)
{
    const struct matches pile = best->pile;
    struct keyed *order = grow_to(&best->order, 0, pile.count * sizeof *order);
    struct hit *items = grow_to(&best->hits, 0, pile.count * sizeof *items);
    if (!order || !items)
        return FAIL_MEMORY(err, "the hits");
    for (size_t i = 0; i < pile.count; i++)
        order[i] = (struct keyed){(uint32_t)~bits_of((float)pile.scores[i]), i};
    best->order.size = pile.count * sizeof *order;
    keyed_sort(&best->order);
    TRY(buffer_check(&best->order, "the hits", err));

    order = BUFFER_ITEMS(&best->order, struct keyed);
    *hits = (struct hits){items, min_u64(pile.count, best->k)};
    for (size_t i = 0; i < hits->count; i++)
        items[i] = (struct hit){pile.documents[order[i].value], (float)pile.scores[order[i].value]};
    return UPEND_OK;
}

void best_free(struct best *best)
{
    struct buffer *const buffers[] = {&best->scores, &best->documents, &best->order, &best->hits};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
}
