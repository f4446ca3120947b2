/* Feed filters that undo gzip, zstd, xz, bzip2, Unix compress and Hadoop's .deflate. */
#ifndef UPEND_INPUT_DECOMPRESS_H
#define UPEND_INPUT_DECOMPRESS_H
#include "input/feed.h"

/* A member that is no larger is checked before any of it is passed on. Fixed, so that the memory budget
 * cannot change what becomes of a damaged file. */
enum { DECOMPRESS_AHEAD_BYTES = 1 << 20 };

/* Adds the filters that the start of a newly opened feed calls for, if any.
 *
 * A stream that is cut short ends in `trouble`. So does one with a damaged member: before that member if it
 * is small, and otherwise with checks.has_failed. Compression that upend cannot undo leaves an empty feed
 * with `trouble`. */
UPEND_MUST_CHECK enum upend_status decompress_add(struct feed *feed, struct upend_error *err);

enum resumption {
    RESUMED_NOWHERE,
    RESUMED_AT_LINE, /* The damaged member is seen to end in a line end. */
    RESUMED_ANYWHERE,
};

/* If damage in its outermost layer has ended the feed, drops the bytes at hand and goes on at the next sound
 * member. The trouble stays if there is none. */
UPEND_MUST_CHECK enum upend_status decompress_resume(struct feed *feed, enum resumption *resumption,
                                                     struct upend_error *err);

#endif
