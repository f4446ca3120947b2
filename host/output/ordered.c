#include "output/ordered.h"

#include "base/keyed_sort.h"
#include "base/numbers.h"

enum upend_status ordered_begin(struct ordered_postings *ordered, const struct upend_index *index,
                                const struct term_merge *merge, enum upend_order order, const uint32_t *ranks,
                                struct upend_error *err)
{
    posting_reader_begin(&ordered->reader, index, merge->values, merge->value_count);
    ordered->is_streaming = order == UPEND_ORDER_DOC;
    if (ordered->is_streaming)
        return UPEND_OK;

    const struct posting_block *block = &ordered->reader.block;
    ordered->postings.size = ordered->order.size = ordered->passed = 0;
    do {
        TRY(posting_reader_next(&ordered->reader, err));
        for (size_t i = 0; i < block->count; i++) {
            const uint32_t document = block->documents[i];
            const uint64_t key = order == UPEND_ORDER_NAME    ? ranks[document]
                                 : order == UPEND_ORDER_COUNT ? ~block->counts[i]
                                                              : ~document;
            keyed_append(&ordered->order, key, BUFFER_COUNT(&ordered->postings, struct keyed));
            keyed_append(&ordered->postings, document, block->counts[i]);
        }
    } while (block->count);
    keyed_sort(&ordered->order);
    TRY(buffer_check(&ordered->postings, "ordering postings", err));
    return buffer_check(&ordered->order, "ordering postings", err);
}

enum upend_status ordered_next(struct ordered_postings *ordered, struct upend_error *err)
{
    if (ordered->is_streaming)
        return posting_reader_next(&ordered->reader, err);
    struct posting_block *block = &ordered->reader.block;
    const struct keyed *order = BUFFER_ITEMS(&ordered->order, struct keyed);
    block->count = min_u64(BLOCK_POSTINGS, BUFFER_COUNT(&ordered->order, struct keyed) - ordered->passed);
    for (size_t i = 0; i < block->count; i++) {
        const struct keyed posting =
            BUFFER_ITEMS(&ordered->postings, struct keyed)[order[ordered->passed++].value];
        block->documents[i] = (uint32_t)posting.key;
        block->counts[i] = posting.value;
    }
    return UPEND_OK;
}

void ordered_free(struct ordered_postings *ordered)
{
    buffer_free(&ordered->postings);
    buffer_free(&ordered->order);
}
