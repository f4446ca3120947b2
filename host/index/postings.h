/* One term's postings as bytes. docs/index-format.md gives the layout. */
#ifndef UPEND_INDEX_POSTINGS_H
#define UPEND_INDEX_POSTINGS_H
#include "base/buffer.h"
#include "base/cursor.h"

enum { BLOCK_POSTINGS = 128 };

/* No document has this number. */
#define NO_DOCUMENT UINT32_MAX

struct posting_block {
    size_t count;
    uint32_t documents[BLOCK_POSTINGS];
    uint64_t counts[BLOCK_POSTINGS];
};

/* Starts zeroed, and serves list after list. */
struct postings_encoder {
    struct posting_block pending;
    uint64_t next_document; /* One past the last that is encoded. */
    uint64_t encoded_count;
    struct buffer blocks;
};

void postings_flush_block(struct postings_encoder *encoder);

/* Documents never fall. Counts of one document add up. */
static inline void postings_add(struct postings_encoder *encoder, uint32_t document, uint64_t count)
{
    struct posting_block *pending = &encoder->pending;
    if (__builtin_expect(pending->count && pending->documents[pending->count - 1] == document, 0)) {
        pending->counts[pending->count - 1] += count;
        return;
    }
    if (pending->count == BLOCK_POSTINGS)
        postings_flush_block(encoder);
    pending->documents[pending->count] = document;
    pending->counts[pending->count++] = count;
}

/* The same for entries that hold a document above a 32-bit count. */
void postings_add_packed(struct postings_encoder *encoder, const uint64_t *entries, size_t count);

/* Ends the list, sets *list to its padded bytes, which last until the next add, and returns its
 * number of postings. An empty list has no bytes. Check encoder->blocks for failure. */
uint64_t postings_finish(struct postings_encoder *encoder, struct span *list);

struct postings_decoder {
    struct cursor cursor; /* `failed` means that the list is damaged. */
    uint64_t left;        /* Postings not yet decoded. */
    uint64_t next_document, document_limit;
    bool is_single;
};

/* `list` is padded. A document at or above the limit is damage. */
void postings_begin(struct postings_decoder *decoder, struct span list, uint64_t document_limit);

/* False at the end, or on damage. */
bool postings_next(struct postings_decoder *decoder, struct posting_block *block);

#endif
