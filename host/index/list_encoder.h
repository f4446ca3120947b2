/* Writes one term's list: its postings, their bounds and their positions. */
#ifndef UPEND_INDEX_LIST_ENCODER_H
#define UPEND_INDEX_LIST_ENCODER_H
#include "base/buffer.h"
#include "index/postings.h"

/* What bounds are made from. */
struct length_table {
    uint16_t *lengths; /* Each document's, as a short float. NULL makes all bounds zero. */
    float typical_offset;
};

/* The table has lengths. */
struct bounds list_find_bounds(const struct posting_block *block, struct length_table table);

/* Set the first two members and zero the rest. It serves list after list. */
struct list_encoder {
    bool has_positions;
    struct length_table table;

    struct posting_block pending;
    uint64_t next_document; /* One past the last that is encoded. */
    uint64_t encoded_count;
    struct buffer skips, blocks;

    struct values gaps; /* Of positions, pending. */
    uint32_t highs[PACK_VALUES];
    bool is_wide; /* Some of `highs` is not zero. */
    uint64_t next_position;
    struct buffer position_ends, positions;

    struct buffer list; /* Its `failed` tells of a lack of memory anywhere, once a list is finished. */
};

void list_flush_block(struct list_encoder *encoder);

/* Documents never fall. Counts of one document add up. */
static inline void list_add(struct list_encoder *encoder, uint32_t document, uint64_t count)
{
    struct posting_block *pending = &encoder->pending;
    if (__builtin_expect(pending->count && pending->documents[pending->count - 1] == document, 0)) {
        pending->counts[pending->count - 1] += count;
        return;
    }
    if (pending->count == BLOCK_POSTINGS)
        list_flush_block(encoder);
    pending->documents[pending->count] = document;
    pending->counts[pending->count++] = count;
    encoder->next_position = 0;
}

/* The same for entries that hold a document above a 32-bit count. */
void list_add_packed(struct list_encoder *encoder, const uint64_t *entries, size_t count);

/* After list_add, as many rising positions as it counted, in any number of calls. */
void list_add_positions(struct list_encoder *encoder, const uint64_t *positions, size_t count);

/* A document's positions are base + offsets[i]. The offsets are padded, and the one before them is readable.
 */
struct located {
    const uint16_t *offsets;
    uint64_t base;
    uint32_t document, count;
};

/* Adds postings with their positions, but for those of NO_DOCUMENT. */
void list_add_located(struct list_encoder *encoder, const struct located *entries, size_t count);

/* Ends the list, sets *list to its padded bytes, which last until the next finish, and returns its
 * number of postings. An empty list has no bytes. */
uint64_t list_finish(struct list_encoder *encoder, struct span *list);

void list_encoder_free(struct list_encoder *encoder);

#endif
