/* A scratch file for lists that need not fit in memory. Their blocks go there as they are encoded; only the
 * skips, a bit for each posting, wait in the encoder. */
#ifndef UPEND_EXCHANGE_SPOOL_H
#define UPEND_EXCHANGE_SPOOL_H
#include "base/file.h"
#include "index/list_encoder.h"

/* Starts zeroed. It takes one list at a time. */
struct spool {
    struct file file;
    uint64_t blocks_offset, blocks_bytes;
    size_t settled_skips;
    struct span mapping;
};

/* For an encoder without positions. */
UPEND_MUST_CHECK enum upend_status spool_begin(struct spool *spool, const char *folder, uint64_t max_postings,
                                               struct upend_error *err);
UPEND_MUST_CHECK enum upend_status spool_drain(struct spool *spool, struct list_encoder *encoder,
                                               struct upend_error *err);

/* In place of list_finish. *place is where the list lies in the file. */
UPEND_MUST_CHECK enum upend_status spool_finish(struct spool *spool, struct list_encoder *encoder,
                                                struct section *place, struct upend_error *err);

/* Ends writing, and sets `mapping` if there is a file. */
UPEND_MUST_CHECK enum upend_status spool_map(struct spool *spool, struct upend_error *err);

/* Leaves it zeroed. */
void spool_close(struct spool *spool);

#endif
