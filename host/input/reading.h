/* The settings of a job's input. */
#ifndef UPEND_INPUT_READING_H
#define UPEND_INPUT_READING_H
#include "input/block.h"
#include "input/fields.h"
#include "input/format.h"

/* How a job reads. Immutable, so threads share it. */
struct reading {
    const struct upend_input *input;
    const struct listing *listing;
    const struct crew *crew;
    enum format format;
    struct fields fields;
    struct cutter cutter;
    size_t block_bytes;    /* What a thread parses at a time. */
    size_t split_bytes;    /* The most that a thread takes at a time, unless a record is longer. */
    size_t line_max_bytes; /* What the memory budget allows, at most RECORD_MAX_BYTES. */
    unsigned budget_per_line_byte;
};

#endif
