/* Turns the user's INPUT arguments into files, in input order and with their document names. */
#ifndef UPEND_INPUT_LISTING_H
#define UPEND_INPUT_LISTING_H
#include "base/arena.h"
#include "base/parallel.h"
#include "input/notes.h"
#include "upend/job.h"

#define SIZE_UNKNOWN UINT64_MAX

enum file_origin {
    FILE_NAMED,
    FILE_STANDARD_INPUT,
    FILE_IN_DATA_SET, /* Walked, in a folder of tables and JSON. */
    FILE_IN_TREE,     /* Walked, in any other folder. */
};

struct input_file {
    const char *path; /* As the user would write it. */
    const char *name; /* Relative to the root. */
    uint64_t size;    /* SIZE_UNKNOWN for a pipe or a device. */
    enum file_origin origin;
    int error;              /* An errno, if it is a folder that cannot be listed. */
    uint64_t unpacked_size; /* Of a file under 1 MiB, packed and unpacked; else SIZE_UNKNOWN. */
};

/* Starts zeroed. */
struct listing {
    struct buffer files; /* struct input_file */
    const char *root;    /* Absolute, ending in a slash. */
    uint64_t total_bytes;
    struct input_tally tally;
    struct arena arenas[MAX_THREADS];
};

struct listing_request {
    const struct upend_input *input;
    bool finds_data_sets;
    struct upend_strings outputs; /* Existing folders: never walked, and never holding an input. */
};

/* Free the listing on failure too. */
UPEND_MUST_CHECK enum upend_status listing_make(struct listing *listing,
                                                const struct listing_request *request, struct crew *crew,
                                                struct upend_error *err);
void listing_free(struct listing *listing);

static inline size_t listing_count(const struct listing *listing)
{
    return BUFFER_COUNT(&listing->files, struct input_file);
}

static inline struct input_file *listing_file(const struct listing *listing, size_t position)
{
    return BUFFER_ITEMS(&listing->files, struct input_file) + position;
}

#endif
