/* The search for a record's end, in formats whose records are not lines. A format's `find_end` tiles a file
 * with records and the gaps between them. It runs twice over each: once to cut blocks, and once to parse
 * them, when the end of the block passes for a clean end of the file. */
#ifndef UPEND_INPUT_SCAN_H
#define UPEND_INPUT_SCAN_H
#include "base/span.h"

/* A search needs this many bytes on either side of its place. */
enum { SCAN_MARGIN_BYTES = 64 };

/* What follows the bytes at hand. */
enum ending { ENDING_NOT_YET, ENDING_CLEAN, ENDING_CUT };

/* Starts zeroed for each record. */
struct scan {
    size_t at;         /* Where the search goes on, or where it ended. */
    size_t given_back; /* The record proved to end this much before `at`. */
};

/* `bytes` is padded and not empty. It begins with the record, unless that is too large to keep: then its
 * start may be dropped between calls, with `at` moved along. Returns whether the end was found, which it
 * always is at ENDING_CLEAN. */
typedef bool find_end_fn(void *state, struct span bytes, enum ending ending, struct scan *scan);

#endif
