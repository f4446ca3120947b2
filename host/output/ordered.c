/* A list is sorted as numbers if it fits the allowance, and by the sorter if not. Names that are not in
 * memory have no ranks, so they are the sorter's keys. */
#include "output/ordered.h"

#include "base/keyed_sort.h"

/* With the copy that sorting takes. */
enum { HELD_POSTING_BYTES = 2 * sizeof(struct keyed) };

static uint64_t key_of(const struct ordering *ordering, const struct posting_block *block, size_t at)
{
    return ordering->order == UPEND_ORDER_NAME    ? ordering->names->ranks[block->documents[at]]
           : ordering->order == UPEND_ORDER_COUNT ? ~block->counts[at]
                                                  : ~block->documents[at];
}

static void reverse(struct keyed *items, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        const struct keyed item = items[i];
        items[i] = items[count - 1 - i];
        items[count - 1 - i] = item;
    }
}

/* Gives up if the list is too long, or a count does not fit 32 bits. */
static enum upend_status hold(struct ordered_postings *ordered, const struct ordering *ordering,
                              struct upend_error *err)
{
    /* A longer list would take too long between two looks at whether the job is cancelled. */
    const size_t most = min_u64(ordering->allowance.bytes / HELD_POSTING_BYTES, 16 * MIB);
    const struct posting_block *block = &ordered->reader.block;
    struct buffer *held = &ordered->held;
    held->size = 0;
    TRY(posting_reader_pass(&ordered->reader, err));
    while (block->count) {
        struct keyed *postings = (void *)buffer_reserve(held, block->count * sizeof *postings);
        if (!postings)
            return FAIL_MEMORY(err, "ordering postings");
        uint64_t all_counts = 0;
        for (size_t i = 0; i < block->count; i++) {
            postings[i] =
                (struct keyed){key_of(ordering, block, i), block->counts[i] << 32 | block->documents[i]};
            all_counts |= block->counts[i];
        }
        held->size += block->count * sizeof *postings;
        if (BUFFER_COUNT(held, struct keyed) > most || all_counts > UINT32_MAX) {
            ordered->way = POSTINGS_SORTED;
            return UPEND_OK;
        }
        TRY(posting_reader_pass(&ordered->reader, err));
    }
    if (ordering->order == UPEND_ORDER_REVERSE)
        reverse(BUFFER_ITEMS(held, struct keyed), BUFFER_COUNT(held, struct keyed));
    else
        keyed_sort(held);
    return buffer_check(held, "ordering postings", err);
}

static enum upend_status add_to_sorter(struct ordered_postings *ordered, const struct ordering *ordering,
                                       size_t at, struct upend_error *err)
{
    const struct posting_block *block = &ordered->reader.block;
    struct number_key number;
    struct span key;
    if (ordered->way == POSTINGS_SORTED) {
        key = number_key_of(&number, key_of(ordering, block, at));
    } else {
        TRY(name_fetch(ordered->names, &ordered->fetcher, block->documents[at], &key, err));
        if (ordered->names->shape->key_holds_name)
            TRY(name_escape(ordered->names, &ordered->fetcher, &key, err));
    }
    uint8_t value[2 * VARINT_MAX_BYTES + PADDING_BYTES];
    const uint8_t *end = varint_put(varint_put(value, block->documents[at]), block->counts[at]);
    return sorter_add(&ordered->sorter, key, (struct span){value, (size_t)(end - value)}, err);
}

static enum upend_status sort(struct ordered_postings *ordered, const struct ordering *ordering,
                              struct upend_error *err)
{
    buffer_free(&ordered->held);
    sorter_begin(&ordered->sorter, ordering->allowance);
    do {
        TRY(posting_reader_pass(&ordered->reader, err));
        if (ordered->way == POSTINGS_SORTED_BY_TEXT)
            name_list_prefetch(ordered->names, &ordered->reader.block);
        for (size_t i = 0; i < ordered->reader.block.count; i++)
            TRY(add_to_sorter(ordered, ordering, i, err));
    } while (ordered->reader.block.count);
    return sorter_finish(&ordered->sorter, NULL, err);
}

enum upend_status ordered_begin(struct ordered_postings *ordered, const struct ordering *ordering,
                                const struct term_merge *merge, struct upend_error *err)
{
    if (ordered->way == POSTINGS_SORTED)
        sorter_free(&ordered->sorter);
    ordered->names = ordering->names;
    ordered->passed = 0;
    ordered->way = ordering->order == UPEND_ORDER_DOC                               ? POSTINGS_STREAMED
                   : ordering->order == UPEND_ORDER_NAME && !ordering->names->ranks ? POSTINGS_SORTED_BY_TEXT
                                                                                    : POSTINGS_HELD;
    posting_reader_begin(&ordered->reader, ordering->index, merge->values, merge->value_count);
    if (ordered->way == POSTINGS_HELD)
        TRY(hold(ordered, ordering, err));
    if (ordered->way == POSTINGS_STREAMED || ordered->way == POSTINGS_HELD)
        return UPEND_OK;
    posting_reader_begin(&ordered->reader, ordering->index, merge->values, merge->value_count);
    return sort(ordered, ordering, err);
}

/* One at a time, so that its key lasts. */
static enum upend_status next_sorted(struct ordered_postings *ordered, struct upend_error *err)
{
    struct posting_block *block = &ordered->reader.block;
    if (ordered->passed++)
        TRY(sorter_next(&ordered->sorter, err));
    block->count = ordered->sorter.has_record;
    if (!block->count)
        return UPEND_OK;
    struct cursor value = cursor_over(ordered->sorter.value);
    const uint64_t document = cursor_varint(&value);
    block->documents[0] = (uint32_t)document;
    block->counts[0] = cursor_varint(&value);
    return document < ordered->names->count ? UPEND_OK : FAIL_SCRATCH(err);
}

enum upend_status ordered_next(struct ordered_postings *ordered, struct upend_error *err)
{
    if (ordered->way == POSTINGS_STREAMED)
        return posting_reader_pass(&ordered->reader, err);
    if (ordered->way != POSTINGS_HELD)
        return next_sorted(ordered, err);
    struct posting_block *block = &ordered->reader.block;
    const size_t first = ordered->passed;
    block->count = min_u64(BLOCK_POSTINGS, BUFFER_COUNT(&ordered->held, struct keyed) - first);
    ordered->passed += block->count;
    for (size_t i = 0, count = block->count; i < count; i++) {
        const uint64_t posting = BUFFER_ITEMS(&ordered->held, struct keyed)[first + i].value;
        block->documents[i] = (uint32_t)posting;
        block->counts[i] = posting >> 32;
    }
    return UPEND_OK;
}

enum upend_status ordered_fetch_name(struct ordered_postings *ordered, size_t at, struct span *name,
                                     struct upend_error *err)
{
    if (ordered->way != POSTINGS_SORTED_BY_TEXT) {
        TRY(name_fetch(ordered->names, &ordered->fetcher, ordered->reader.block.documents[at], name, err));
    } else {
        *name = ordered->sorter.key;
        if (ordered->names->shape->key_holds_name)
            return UPEND_OK;
    }
    return name_escape(ordered->names, &ordered->fetcher, name, err);
}

void ordered_free(struct ordered_postings *ordered)
{
    buffer_free(&ordered->held);
    sorter_free(&ordered->sorter);
    name_fetcher_free(&ordered->fetcher);
}
