/* Where an export goes: files that appear once they are complete, a folder of them, or standard output. */
#ifndef UPEND_EXCHANGE_DESTINATION_H
#define UPEND_EXCHANGE_DESTINATION_H
#include "engine/job.h"
#include "upend/exchange.h"

/* How upend's Matrix Market files begin. */
#define MATRIX_OPENING "%%MatrixMarket matrix coordinate integer general\n% Exported by upend"

/* Only a matrix has the last two. */
enum export_file { EXPORT_MAIN, EXPORT_TERMS, EXPORT_NAMES, EXPORT_FILES };

/* Starts zeroed. */
struct destination {
    struct job *job;
    char names[EXPORT_FILES][PATH_MAX];
    enum upend_compression compression; /* Of the main file. */
    const char *staging;                /* NULL for standard output. */
    struct output_folder beside;        /* Unused if the destination is a folder. */
};

/* Close it on failure too. */
UPEND_MUST_CHECK enum upend_status destination_open(struct destination *destination, struct job *job,
                                                    const struct upend_export_output *output, bool is_matrix,
                                                    struct upend_error *err);

/* Makes one file of what the tasks write, in their order. */
UPEND_MUST_CHECK enum upend_status destination_write(const struct destination *destination,
                                                     enum export_file file, size_t task_count,
                                                     lines_fn *write_lines, void *context,
                                                     struct upend_error *err);

UPEND_MUST_CHECK enum upend_status destination_publish(const struct destination *destination,
                                                       struct upend_error *err);
void destination_close(struct destination *destination);

#endif
