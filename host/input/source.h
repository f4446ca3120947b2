/* Hands the input to threads as splits: consecutive stretches, each a row of small files or a
 * part of a large one. Only a pipe or a filtered file is read while the source is locked. */
#ifndef UPEND_INPUT_SOURCE_H
#define UPEND_INPUT_SOURCE_H
#include "input/parser.h"
#include <pthread.h>

enum split_kind { SPLIT_NONE, SPLIT_EMPTY, SPLIT_FILES, SPLIT_RANGE, SPLIT_BLOCK };

/* One per thread. Starts zeroed, apart from what `parser` needs. */
struct reader {
    struct parser parser;
    struct feed feed;
    double read_seconds; /* Waiting for and copying bytes. */

    enum split_kind kind;
    uint32_t first_file, file_end; /* SPLIT_FILES */
    struct layout layout;          /* SPLIT_RANGE and SPLIT_BLOCK */
    uint64_t start, stop;          /* SPLIT_RANGE */
    struct block block;            /* SPLIT_BLOCK */
    char *trouble;                 /* SPLIT_BLOCK: why the file ends early after it. */
};

struct source {
    const struct reading *reading;
    pthread_mutex_t mutex; /* Guards the rest. */
    uint64_t split_count;
    uint32_t next_file;
    uint64_t left_bytes; /* SIZE_UNKNOWN if the total is. */

    bool is_inside_file; /* A large file, described by the following. */
    struct layout layout;
    struct feed feed; /* Open unless the file is read by ranges. */
    uint64_t offset;  /* Up to where the file is handed out. */
};

void source_init(struct source *source, const struct reading *reading);
void source_free(struct source *source);
bool source_is_exhausted(struct source *source);

/* Gives the reader the next split and numbers its zeroed notes; SPLIT_NONE at the input's end. */
UPEND_MUST_CHECK enum upend_status source_next(struct source *source, struct reader *reader,
                                               struct split_notes *notes, struct upend_error *err);

/* Passes the split's records to the parser's sink. */
UPEND_MUST_CHECK enum upend_status reader_read(struct reader *reader, struct split_notes *notes,
                                               struct upend_error *err);

void reader_free(struct reader *reader);

#endif
