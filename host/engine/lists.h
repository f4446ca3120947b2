/* Makes the lists of an index: from a run's pairs, or from the lists of spilled runs. */
#ifndef UPEND_ENGINE_LISTS_H
#define UPEND_ENGINE_LISTS_H
#include "engine/documents.h"
#include "engine/spill.h"
#include "index/list_encoder.h"

/* Starts zeroed. */
struct lists {
    const struct documents *documents;
    unsigned threads;
    struct list_writer *writers;
};

/* Free the lists on failure too. */
UPEND_MUST_CHECK enum upend_status lists_init(struct lists *lists, const struct crew *crew,
                                              const struct documents *documents, bool has_positions,
                                              struct upend_error *err);

/* For a run that documents_label has labelled. */
struct reducer lists_reducer(struct lists *lists);

/* Writes the segment's terms and counts its postings: from the spills, or from the run if it is the only one.
 * The documents have their final numbers. */
UPEND_MUST_CHECK enum upend_status lists_write(struct lists *lists, struct job *job, struct run *run,
                                               const struct spills *spills, struct length_table table,
                                               struct segment_writer *writer, struct upend_error *err);

void lists_free(struct lists *lists);

#endif
