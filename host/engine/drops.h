/* Finds the documents that leave the index although they were read. */
#ifndef UPEND_ENGINE_DROPS_H
#define UPEND_ENGINE_DROPS_H
#include "engine/documents.h"
#include "engine/pipeline.h"

/* Drops the documents of spoiled files, and rejects each that repeats an earlier one's name.
 * The documents must be sealed; they are renumbered afterwards. */
UPEND_MUST_CHECK enum upend_status drops_apply(struct documents *documents, const struct pipeline *pipeline,
                                               struct upend_error *err);

#endif
