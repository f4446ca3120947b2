/* The inside of an open index, and its postings across segments. */
#ifndef UPEND_INDEX_INDEX_H
#define UPEND_INDEX_INDEX_H
#include "base/handle.h"
#include "index/manifest.h"
#include "index/postings.h"
#include "index/roll.h"
#include "upend/index.h"

struct upend_index {
    struct handle handle;
    char *path;
    struct span manifest_bytes; /* A mapping. */
    struct manifest manifest;
    char analyzer[64], stemmer[64];
    char *root;
    struct segment_list list;
    uint64_t *first_documents; /* For each segment, the index's number for its document 0. */
};

extern const struct handle_kind index_kind;

/* REQUIRE, for a function whose first argument is an index. */
#define REQUIRE_INDEX(err, ...)                                                                              \
    do {                                                                                                     \
        REQUIRE(err, __VA_ARGS__);                                                                           \
        TRY(handle_check((const void *[]){__VA_ARGS__}[0], &index_kind, err));                               \
    } while (0)

static inline struct roll index_roll(const struct upend_index *index)
{
    return (struct roll){index->list, index->first_documents};
}

/* The segment that holds a document, whose number then becomes the segment's own. */
const struct segment *locate_document(const struct upend_index *index, uint32_t *document);

/* An index of one segment that was never published. It takes over the segment, also on failure. */
UPEND_MUST_CHECK enum upend_status index_adopt(struct segment *segment, struct upend_index **out,
                                               struct upend_error *err);

/* One term's postings in document order, with the index's document numbers. */
struct posting_reader {
    const struct upend_index *index;
    const struct term_value *values;
    size_t next_value, value_count;
    struct postings_decoder decoder;
    struct posting_block block; /* Empty at the end. */
};

/* `values` is borrowed while the reader is in use. */
void posting_reader_begin(struct posting_reader *reader, const struct upend_index *index,
                          const struct term_value *values, size_t value_count);
UPEND_MUST_CHECK enum upend_status posting_reader_next(struct posting_reader *reader,
                                                       struct upend_error *err);

/* posting_reader_next, which lets a long list leave the process's memory as it is read. */
static inline enum upend_status posting_reader_pass(struct posting_reader *reader, struct upend_error *err)
{
    enum { BLOCKS_PER_RELEASE = 4096 };
    if (reader->decoder.next_block % BLOCKS_PER_RELEASE == BLOCKS_PER_RELEASE - 1)
        mapping_release(reader->values[reader->next_value - 1].bytes);
    return posting_reader_next(reader, err);
}

#endif
