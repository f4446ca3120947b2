/* Divides a job's memory between the threads' buffers and the run, and books what the run takes. */
#ifndef UPEND_ENGINE_BUDGET_H
#define UPEND_ENGINE_BUDGET_H
#include "engine/run.h"

enum {
    /* A record's bytes, their decoded copy, and its tokens and pairs. */
    BUDGET_PER_LINE_BYTE = 8,
    /* What PoCL takes beyond the usual while it compiles the kernels, on a first run. */
    COMPILER_BYTES = 144 << 20,
};

struct pipeline;

/* Sets the sizes of the pipeline's batches, splits and runs, once its input is listed. */
void budget_divide(struct pipeline *pipeline);

/* What the OpenCL driver has taken beyond the memory that is set aside for it. */
uint64_t budget_driver_excess(const struct pipeline *pipeline);

/* Fails if that leaves too little. */
UPEND_MUST_CHECK enum upend_status budget_check_driver(const struct pipeline *pipeline,
                                                       struct upend_error *err);

/* What the terms of the run in hand take, with what reducing them will. */
uint64_t budget_terms_bytes(const struct pipeline *pipeline);

/* Books what a split has added to the run. Returns all that the run now takes or must leave to others. */
uint64_t budget_book(struct pipeline *pipeline, const struct portion *portion, size_t arena_bytes);

#endif
