/* A row of documents, kept in scratch files, and written to a segment from there. */
#ifndef UPEND_EXCHANGE_ROSTER_H
#define UPEND_EXCHANGE_ROSTER_H
#include "index/document_writer.h"

struct roster_row {
    uint64_t name_end;
    uint64_t offset; /* Of its record. */
    uint32_t docid, length;
};

struct roster_file {
    struct file file;
    struct buffer unwritten;
    struct span mapping;
};

/* Starts zeroed. */
struct roster {
    struct roster_file rows, names;
    uint64_t count, name_bytes;
};

/* Close the roster on failure too. */
UPEND_MUST_CHECK enum upend_status roster_open(struct roster *roster, const char *folder,
                                               struct upend_error *err);

/* Sets the row's name_end. */
UPEND_MUST_CHECK enum upend_status roster_add(struct roster *roster, struct roster_row row, struct span name,
                                              struct upend_error *err);

/* Ends adding and allows reading, by any thread. */
UPEND_MUST_CHECK enum upend_status roster_seal(struct roster *roster, struct upend_error *err);

/* Lets what was read leave the process's memory. */
void roster_release(const struct roster *roster);

/* Reading rows in turn releases them now and then. */
const struct roster_row *roster_row(const struct roster *roster, uint64_t number);

/* Padded. */
struct span roster_name(const struct roster *roster, const struct roster_row *row);

/* For documents_write. */
struct document_source roster_source(struct roster *roster);

/* Leaves it zeroed. */
void roster_close(struct roster *roster);

#endif
