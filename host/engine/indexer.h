/* Both stages of indexing, from a corpus to one segment. */
#ifndef UPEND_ENGINE_INDEXER_H
#define UPEND_ENGINE_INDEXER_H
#include "engine/job.h"
#include "index/layout.h"
#include "text/analyzer.h"

/* What a segment holds besides documents and counts. */
struct index_extras {
    bool is_kept; /* It is published, so it gets bounds for searching, and will be synced. */
    bool positions, text;
};

struct indexer_result {
    struct segment_footer footer;
    char root[PATH_MAX];
};

/* Writes the segment to an empty file and puts its totals in the report. Does not sync. */
UPEND_MUST_CHECK enum upend_status indexer_run(struct job *job, const struct upend_input *input,
                                               const struct analyzer *analyzer, const struct file *file,
                                               struct index_extras extras, struct indexer_result *result,
                                               struct upend_error *err);

#endif
