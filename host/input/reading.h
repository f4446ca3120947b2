/* The settings of a job's input. */
#ifndef UPEND_INPUT_READING_H
#define UPEND_INPUT_READING_H
#include "input/block.h"
#include "input/fields.h"
#include "input/format.h"

struct layout;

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
    size_t streams_bytes; /* For the streams that are open at once. The first may take more. */

    /* Set for a survey, which opens files but reads no records. It learns what became of each: a
     * layout, or else a skip or a reject, which it takes out of the notes. */
    enum upend_status (*witness)(const struct reading *reading, const struct layout *layout,
                                 struct split_notes *notes, struct upend_error *err);
};

/* Checks the options, and sets what follows from them alone. A job of pairs reads lines of bytes. */
UPEND_MUST_CHECK enum upend_status reading_init(struct reading *reading, const struct upend_input *input,
                                                bool reads_byte_lines, struct upend_error *err);

static inline bool reading_finds_data_sets(const struct reading *reading)
{
    return reading->format == FORMAT_AUTO || format_makes_data_sets(reading->format);
}

#endif
