/* Opens a file and decides from its name and its first bytes how to read it. */
#ifndef UPEND_INPUT_PROBE_H
#define UPEND_INPUT_PROBE_H
#include "input/block.h"
#include "input/format.h"
#include "input/jsonl.h"
#include "input/tsv.h"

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

struct layout {
    uint32_t file;
    enum format format; /* FORMAT_AUTO if the file is skipped or rejected. */
    const char *encoding;
    uint8_t line_end;
    uint64_t header_lines;
    struct tsv_layout tsv;
};

/* Leaves the feed at the first record, decoded to UTF-8. Close it on failure too. */
UPEND_MUST_CHECK enum upend_status probe_file(const struct reading *reading, uint32_t file, struct feed *feed,
                                              struct jsonl_parser *json, struct layout *layout,
                                              struct split_notes *notes, struct upend_error *err);

#endif
