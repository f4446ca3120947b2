#include "search/term_cursor.h"

#include <stdio.h>

/* A block of a common word, and the start of the next ones. */
enum { PREFETCH_BYTES = 384 };

bool context_fail(struct list_context *context, const char *what)
{
    char cause[64];
    (void)snprintf(cause, sizeof cause, "a list of %s cannot be decoded", what);
    if (context->status == UPEND_OK)
        context->status = FAIL_DAMAGED(context->err, context->segment->path, cause);
    return false;
}

/* The decoders are safe on any bytes, so what they read is checked afterwards, when its extent is known. */
ALWAYS_INLINE bool accept(struct term_cursor *cursor, const uint8_t *start, const uint8_t *end)
{
    if ((cursor->is_merged || context_check(cursor->context, (struct span){start, (size_t)(end - start)})) &&
        !cursor->decoder.failed)
        return true;
    cursor->number = cursor->decoder.block_count;
    return context_fail(cursor->context, "postings");
}

void term_cursor_open(struct term_cursor *cursor, struct list_context *context, struct term_list list)
{
    const struct segment *segment = context->segment;
    cursor->context = context;
    cursor->is_merged = list.is_merged;
    cursor->has_documents = cursor->has_counts = false;
    cursor->number = cursor->decoder.count = cursor->decoder.block_count = 0;
    if (!list.bytes.size)
        return;
    postings_begin(&cursor->decoder, list.bytes, segment->footer.totals.documents, list.has_positions);
    cursor->decoder.unpacker = context->unpacker;
    const uint8_t *head_end = cursor->decoder.skips && !cursor->decoder.failed
                                  ? cursor->decoder.blocks.data
                                  : list.bytes.data + min_u64(list.bytes.size, 2);
    accept(cursor, list.bytes.data, head_end);
}

bool term_cursor_documents(struct term_cursor *cursor)
{
    if (cursor->has_documents)
        return true;
    struct postings_decoder *decoder = &cursor->decoder;
    decoder->next_block = cursor->number;
    if (decoder->skips) {
        const uint8_t *start =
            decoder->blocks.data + (cursor->number ? decoder->skips[cursor->number - 1].end : 0);
        for (size_t i = 0; i < PREFETCH_BYTES; i += 64)
            __builtin_prefetch(start + i);
    }
    postings_next_documents(decoder, &cursor->block);
    for (size_t i = cursor->block.count; i < BLOCK_POSTINGS; i++)
        cursor->block.documents[i] = NO_DOCUMENT;
    return cursor->has_documents = accept(cursor, decoder->block_start, decoder->rest.at);
}

bool term_cursor_counts(struct term_cursor *cursor)
{
    if (cursor->has_counts)
        return true;
    if (!term_cursor_documents(cursor))
        return false;
    const uint8_t *start = cursor->decoder.rest.at;
    postings_read_counts(&cursor->decoder, &cursor->block);
    return cursor->has_counts = accept(cursor, start, cursor->decoder.rest.at);
}

bool term_cursor_positions(struct term_cursor *cursor, struct positions_decoder *positions)
{
    const struct span *bytes = &cursor->decoder.positions;
    if (!term_cursor_counts(cursor) || !accept(cursor, bytes->data, bytes->data + bytes->size))
        return false;
    positions_begin(positions, *bytes, &cursor->block);
    positions->unpacker = cursor->context->unpacker;
    return true;
}

/* The first block from `low` on that ends at or after the document, or `count`. */
static inline size_t find_skip(const struct skip *skips, size_t low, size_t count, uint32_t document)
{
    enum { NEAR = 8 };
    size_t step = NEAR;
    while (step >= NEAR) {
        if (low + step <= count && skips[low + step - 1].last_document < document)
            low += step, step *= 2;
        else
            step /= 2;
    }
    while (low < count && skips[low].last_document < document)
        low++;
    return low;
}

ALWAYS_INLINE bool seek(struct term_cursor *cursor, uint32_t document)
{
    const size_t count = cursor->decoder.block_count;
    const struct skip *skips = cursor->decoder.skips;
    if (cursor->number >= count)
        return false;
    if (!skips) {
        if (term_cursor_documents(cursor) && cursor->block.documents[cursor->block.count - 1] < document)
            cursor->number = count;
    } else if (skips[cursor->number].last_document < document) {
        cursor->number = find_skip(skips, cursor->number + 1, count, document);
        cursor->has_documents = cursor->has_counts = false;
    }
    return cursor->number < count;
}

bool term_cursor_seek(struct term_cursor *cursor, uint32_t document)
{
    return seek(cursor, document);
}

static inline uint16_t least(uint16_t a, uint16_t b)
{
    return a < b ? a : b;
}

double term_cursor_bound(struct term_cursor *cursor, struct window window, double weight)
{
    if (!seek(cursor, window.first))
        return NO_MATCH;
    const struct posting_block *block = &cursor->block;
    if (cursor->has_documents &&
        block->documents[cursor->context->loops->rank(block, window.first)] >= window.end)
        return NO_MATCH;
    if (!weight)
        return 0;
    struct bounds bounds = {0};
    if (cursor->decoder.skips) {
        const struct skip *skip = cursor->decoder.skips + cursor->number;
        const struct skip *last = cursor->decoder.skips + cursor->decoder.block_count - 1;
        for (bounds = (struct bounds){SHORT_FLOAT_MAX, SHORT_FLOAT_MAX, SHORT_FLOAT_MAX};; skip++) {
            bounds = (struct bounds){least(bounds.at_zero, skip->bounds.at_zero),
                                     least(bounds.at_typical, skip->bounds.at_typical),
                                     least(bounds.slope, skip->bounds.slope)};
            if (skip == last || skip->last_document >= window.end - 1)
                break;
        }
    }
    return bm25_bound(&cursor->context->bm25, weight, bounds);
}

/* Whether the block at hand is known not to score above the floor. */
static inline bool falls_short(const struct term_cursor *cursor, double weight, double floor)
{
    return floor > 0 && cursor->decoder.skips &&
           bm25_bound(&cursor->context->bm25, weight, cursor->decoder.skips[cursor->number].bounds) <= floor;
}

size_t term_cursor_take(struct term_cursor *cursor, struct window window, double weight, double floor,
                        uint32_t *documents, uint64_t *counts)
{
    const struct loops *loops = cursor->context->loops;
    const struct posting_block *block = &cursor->block;
    size_t taken = 0;
    for (uint64_t next = window.first; next < window.end && seek(cursor, (uint32_t)next);) {
        if (falls_short(cursor, weight, floor)) {
            next = cursor->decoder.skips[cursor->number].last_document + (uint64_t)1;
            continue;
        }
        if (!(weight ? term_cursor_counts(cursor) : term_cursor_documents(cursor)))
            break;
        const uint32_t last = block->documents[block->count - 1];
        const size_t first = block->documents[0] >= next ? 0 : loops->rank(block, (uint32_t)next);
        const size_t size = (last < window.end ? block->count : loops->rank(block, window.end)) - first;
        memcpy(documents + taken, block->documents + first, size * sizeof *documents);
        if (weight)
            memcpy(counts + taken, block->counts + first, size * sizeof *counts);
        taken += size;
        next = last + (uint64_t)1;
    }
    return taken;
}

size_t term_cursor_find(struct term_cursor *cursor, const struct matches *candidates, double weight,
                        double floor, uint32_t *indexes, uint64_t *counts)
{
    const struct loops *loops = cursor->context->loops;
    const uint32_t *documents = candidates->documents;
    candidates->documents[candidates->count] = NO_DOCUMENT;
    size_t found = 0;
    for (size_t next = 0; next < candidates->count && seek(cursor, documents[next]);) {
        if (!cursor->has_documents && falls_short(cursor, weight, floor - candidates->scores[next])) {
            next++;
            continue;
        }
        if (!term_cursor_documents(cursor))
            break;
        uint32_t slots[BLOCK_POSTINGS + SPARE_ITEMS];
        const size_t size = loops->locate(&cursor->block, documents, &next, indexes + found, slots);
        if (weight && size) {
            if (!term_cursor_counts(cursor))
                break;
            for (size_t i = 0; i < size; i++)
                counts[found + i] = cursor->block.counts[slots[i]];
        }
        found += size;
    }
    return found;
}
