/* The files that a job leaves beside its output, such as _DOCUMENTS, when that output is in an archive. */
#ifndef UPEND_INPUT_MARKERS_H
#define UPEND_INPUT_MARKERS_H
#include "input/reading.h"

typedef enum upend_status marker_fn(void *context, const struct input_file *member, struct span bytes,
                                    struct upend_error *err);

/* Passes on each that is whole. The file must have a size, and need not be an archive. */
UPEND_MUST_CHECK enum upend_status markers_read(const struct reading *reading, const struct input_file *file,
                                                marker_fn *take, void *context, struct upend_error *err);

#endif
