/* A segment file, mapped for reading. Threads may share it. */
#ifndef UPEND_INDEX_SEGMENT_H
#define UPEND_INDEX_SEGMENT_H
#include "base/file.h"
#include "index/layout.h"
#include <stdatomic.h>

/* Starts zeroed. */
struct segment {
    struct span mapping;
    struct segment_footer footer;
    bool has_positions, is_draft;
    atomic_bool *page_is_checked;
    _Atomic uint64_t *term_heads; /* For table.c: a number for each block of terms, 0 until it is known. */
    char *path;
};

/* Checks the first page and the footer only. Close the segment on failure too. */
UPEND_MUST_CHECK enum upend_status segment_open(struct segment *segment, const struct file *file,
                                                struct upend_error *err);

/* The same for a run that waits for its merge. It keeps none of its pages, since there may be thousands. */
UPEND_MUST_CHECK enum upend_status segment_open_aside(struct segment *segment, const struct file *file,
                                                      struct upend_error *err);

void segment_close(struct segment *segment);

/* For a writer that reads its own sections back, before they have checksums. */
UPEND_MUST_CHECK enum upend_status segment_open_draft(struct segment *segment, const struct file *file,
                                                      const struct segment_footer *footer,
                                                      struct upend_error *err);

/* Lets all that reading has brought into memory leave it. Threads may go on reading. */
void segment_release(const struct segment *segment);

/* Padded bytes of a section, checked against its bounds and their checksums. */
UPEND_MUST_CHECK enum upend_status segment_view(const struct segment *segment, enum section_kind kind,
                                                uint64_t offset, uint64_t size, struct span *view,
                                                struct upend_error *err);

/* Checks the pages that hold bytes [offset, offset + size) of the body. */
UPEND_MUST_CHECK enum upend_status segment_check(const struct segment *segment, uint64_t offset,
                                                 uint64_t size, struct upend_error *err);

/* The same for bytes of the mapping, and quick once they are checked. */
UPEND_MUST_CHECK static inline enum upend_status
segment_check_bytes(const struct segment *segment, struct span bytes, struct upend_error *err)
{
    const uint64_t offset = (uint64_t)(bytes.data - segment->mapping.data);
    if (offset % PAGE_BYTES + bytes.size <= PAGE_BYTES &&
        atomic_load_explicit(&segment->page_is_checked[offset / PAGE_BYTES], memory_order_relaxed))
        return UPEND_OK;
    return segment_check(segment, offset, bytes.size, err);
}

/* The bytes that each document has in SECTION_LENGTHS. */
static inline unsigned segment_length_bytes(const struct segment *segment)
{
    const uint64_t documents = segment->footer.totals.documents;
    return documents ? (unsigned)(segment->footer.sections[SECTION_LENGTHS].size / documents) : 1;
}

/* A document's number of tokens. */
UPEND_MUST_CHECK enum upend_status segment_document_length(const struct segment *segment, uint64_t document,
                                                           uint64_t *length, struct upend_error *err);

/* Adds the sum of all counts. In an imported segment it need not be that of the lengths. */
UPEND_MUST_CHECK enum upend_status segment_add_counts(const struct segment *segment, uint64_t *sum,
                                                      struct upend_error *err);

/* Checks a file's magic, version and features. */
UPEND_MUST_CHECK enum upend_status header_check(struct span file, const char *magic, const char *path,
                                                struct upend_error *err);

#define FAIL_DAMAGED(err, path, what)                                                                        \
    FAIL(err, UPEND_ERR_DAMAGED, "%s is damaged: %s; restore it from a copy, or build the index again",      \
         path, what)

#endif
