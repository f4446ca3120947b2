/* Reads one term's postings. docs/index-format.md gives the layout. */
#ifndef UPEND_INDEX_POSTINGS_H
#define UPEND_INDEX_POSTINGS_H
#include "index/bounds.h"
#include "index/packing.h"

enum { BLOCK_POSTINGS = PACK_VALUES };

/* No document has this number. */
#define NO_DOCUMENT UINT32_MAX

struct posting_block {
    size_t count;
    uint32_t documents[BLOCK_POSTINGS];
    uint64_t counts[BLOCK_POSTINGS];
};

/* A list of several blocks opens with one of these for each. */
struct __attribute__((packed, may_alias)) skip {
    uint32_t last_document;
    struct bounds bounds;
    uint64_t end : 48; /* Of the block, counted from the start of the first. */
};

_Static_assert(sizeof(struct skip) == 16, "this is a file layout");

struct postings_decoder {
    bool failed; /* The list is damaged. */
    bool has_positions, is_single, has_counts;
    const struct unpacker *unpacker; /* May be set to another. */
    uint64_t count, document_limit;
    size_t block_count;
    size_t next_block;        /* May be set to any block. */
    const struct skip *skips; /* NULL if there is one block. */
    const uint8_t *position_ends;
    struct span blocks, all_positions; /* With one block, the first holds both. */
    struct span positions;             /* Of the block that was decoded last. */
    const uint8_t *block_start;        /* Its bytes from here up to `rest` are read. */
    struct cursor rest;
};

/* `list` is padded. A document at or above the limit is damage. */
void postings_begin(struct postings_decoder *decoder, struct span list, uint64_t document_limit,
                    bool has_positions);

/* False at the end, or on damage. */
bool postings_next(struct postings_decoder *decoder, struct posting_block *block);

/* The same in two steps, for readers that seldom need the second, which also sets `positions`. */
bool postings_next_documents(struct postings_decoder *decoder, struct posting_block *block);
bool postings_read_counts(struct postings_decoder *decoder, struct posting_block *block);

struct posting {
    uint32_t document;
    uint64_t count;
};

/* The posting of a sound list that has only one, without a decoder. For any other list, its count is 0. */
static inline struct posting postings_only(struct span list, uint64_t document_limit, bool has_positions)
{
    struct cursor cursor = cursor_over(list);
    const uint64_t code = cursor_varint(&cursor);
    if (!(code & 1) || code >> 2 >= document_limit)
        return (struct posting){0};
    const uint64_t count = code & 2 ? 1 : cursor_varint(&cursor);
    return (struct posting){(uint32_t)(code >> 2), has_positions || !cursor_left(&cursor) ? count : 0};
}

#endif
