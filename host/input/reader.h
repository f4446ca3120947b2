/* One thread's split, and the reading of it. */
#ifndef UPEND_INPUT_READER_H
#define UPEND_INPUT_READER_H
#include "input/batch.h"
#include "input/parser.h"

enum split_kind {
    SPLIT_NONE,  /* The input is at its end. */
    SPLIT_EMPTY, /* Only its notes count, as when a file was opened. */
    SPLIT_FILES,
    SPLIT_RANGE,
    SPLIT_BLOCK,
    SPLIT_BATCH, /* Of documents from memory. */
};

/* One per thread. Starts zeroed, apart from what `parser` needs. */
struct reader {
    struct parser parser;
    struct feed feed;
    struct long_claim claim;
    double read_seconds; /* Waiting for, copying and unpacking bytes. */

    enum split_kind kind;
    struct lane *lane;        /* SPLIT_FILES: theirs, which stays busy while they are read. */
    uint32_t file, file_end;  /* SPLIT_FILES: those that are not read. */
    bool has_met_large;       /* SPLIT_FILES: the first of those needs a lane of its own. */
    struct layout layout;     /* SPLIT_RANGE and SPLIT_BLOCK */
    uint64_t start, stop;     /* SPLIT_RANGE */
    bool is_first;            /* SPLIT_RANGE */
    struct block block;       /* SPLIT_BLOCK */
    char *trouble;            /* SPLIT_BLOCK: why the file breaks off after it. */
    bool goes_on;             /* SPLIT_BLOCK: after that break. */
    struct upend_batch batch; /* SPLIT_BATCH */
};

/* Passes the split's records to the parser's sink. It stops early at a file that is small only on disk, and
 * once the files have unpacked to a split's worth. */
UPEND_MUST_CHECK enum upend_status reader_read(struct reader *reader, struct split_notes *notes,
                                               struct upend_error *err);

/* framing_next_block for any feed, under the reader's claim. */
UPEND_MUST_CHECK enum upend_status reader_next_block(struct reader *reader, struct layout *layout,
                                                     struct feed *feed, bool is_first,
                                                     struct block_limits limits, struct block *block,
                                                     struct upend_error *err);

/* Between splits: frees the buffers, which a long record has made large. */
void reader_shrink(struct reader *reader);

/* In place of reading it. */
void reader_drop_split(struct reader *reader);

void reader_free(struct reader *reader);

/* The most that a file may hold to share a split with others. */
size_t small_file_bytes(size_t split_bytes);

#endif
