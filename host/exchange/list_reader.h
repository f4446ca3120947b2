/* Reads a file's postings lists on all threads. They take turns at the file for a stretch of whole messages,
 * and parse it while the next one reads. */
#ifndef UPEND_EXCHANGE_LIST_READER_H
#define UPEND_EXCHANGE_LIST_READER_H
#include "exchange/list_store.h"

struct list_totals {
    uint64_t postings, tokens; /* Of the lists that are kept. */
    uint64_t document_limit;   /* One past their highest docid. */
    uint64_t empty_lists;      /* Without a term, or without postings. */
    uint64_t long_tokens;      /* Of terms that are too long for an index. */
};

/* Of several faults in the lists, the first in the file is reported. */
UPEND_MUST_CHECK enum upend_status lists_read(struct ciff_file *file, struct list_store *store,
                                              struct list_totals *totals, struct upend_error *err);

#endif
