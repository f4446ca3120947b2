/* A feed filter that undoes gzip, zstd, bzip2 and Hadoop's .deflate. */
#ifndef UPEND_INPUT_DECOMPRESS_H
#define UPEND_INPUT_DECOMPRESS_H
#include "input/feed.h"

/* This much is unpacked before any of it is passed on. Fixed, so that the memory budget cannot
 * change what becomes of a damaged file. */
enum { DECOMPRESS_AHEAD_BYTES = 1 << 20 };

/* Adds the filters that the start of a newly opened feed calls for, if any.
 *
 * A stream that is cut short ends in `trouble`. Compression that upend cannot undo, or damage within
 * DECOMPRESS_AHEAD_BYTES, leaves an empty feed with `trouble`. Later damage makes feed_fill fail with
 * UPEND_ERR_IO, as bytes that were passed on may be wrong. */
UPEND_MUST_CHECK enum upend_status decompress_add(struct feed *feed, struct upend_error *err);

/* A look at a regular file outside a job's reading. Starts zeroed, and must not move while open. */
struct peek {
    struct input_file file;
    struct feed feed;
};

/* Opens `path` decompressed, with `wanted` bytes at hand if it has them. A file that cannot be read
 * gives an empty feed with `trouble`. Call feed_free(&peek->feed) on failure too. */
UPEND_MUST_CHECK enum upend_status peek_open(struct peek *peek, const char *path, size_t wanted,
                                             struct upend_error *err);

#endif
