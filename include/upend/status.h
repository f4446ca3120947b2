/* How every call of the library reports its outcome. */
#ifndef UPEND_STATUS_H
#define UPEND_STATUS_H
#include "linkage.h"

enum upend_status {
    UPEND_OK,
    UPEND_ERR_USAGE,     /* The options make no sense; nothing was done. */
    UPEND_ERR_INPUT,     /* The input is missing, empty, or rejected under `strict`. */
    UPEND_ERR_IO,        /* A file could not be read, written or synced. */
    UPEND_ERR_MEMORY,    /* Host or device memory ran out, or the budget is too small. */
    UPEND_ERR_DEVICE,    /* No usable OpenCL device, or the device failed. */
    UPEND_ERR_DAMAGED,   /* An index fails its checks. */
    UPEND_ERR_CANCELLED, /* The caller asked to stop. */
    UPEND_ERR_CLOSED,    /* The reader of the output went away. */
};

/* Filled only when a call fails: the place, the cause and what to do. */
struct upend_error {
    char message[2048];
};

/* Parts of messages that a program may look for. All other wording may change.
 * "PATH: a Parquet" or "PATH: an Arrow" comes before the first, and advice on resuming after the second. */
#define UPEND_MESSAGE_TABLE " file, which needs upend's Python package and pyarrow; "
#define UPEND_MESSAGE_RUNS_KEPT "; the finished runs are kept in "

#endif
