/* Visits every term of an index with the sums of its postings, on all threads. */
#ifndef UPEND_INDEX_SCAN_H
#define UPEND_INDEX_SCAN_H
#include "index/index.h"

/* `sums` has one term, and its postings and tokens. task->context is the caller's. */
typedef enum upend_status term_visit_fn(struct task *task, struct span term, struct totals sums);

/* Terms out of order and lists that cannot be decoded give UPEND_ERR_DAMAGED. */
UPEND_MUST_CHECK enum upend_status index_scan(const struct upend_index *index, struct crew *crew,
                                              bool checks_positions, term_visit_fn *visit, void *context,
                                              struct upend_error *err);

#endif
