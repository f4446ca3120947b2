/* Writes the stored lists as a segment's terms, now with bounds and with their documents' numbers. */
#ifndef UPEND_EXCHANGE_LIST_WRITER_H
#define UPEND_EXCHANGE_LIST_WRITER_H
#include "exchange/list_reader.h"
#include "exchange/records.h"

struct list_writing {
    const struct list_store *store;
    size_t share_count;
    const struct records *records;
    struct length_table table;
    struct list_totals *totals; /* Loses the postings and tokens of rejected documents. */
};

/* A docid without a record is an error. */
UPEND_MUST_CHECK enum upend_status lists_write_terms(const struct list_writing *writing,
                                                     struct segment_writer *writer, struct upend_error *err);

#endif
