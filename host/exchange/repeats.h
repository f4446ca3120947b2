/* Finds the rows of a roster that repeat a name, within the job's budget. */
#ifndef UPEND_EXCHANGE_REPEATS_H
#define UPEND_EXCHANGE_REPEATS_H
#include "engine/job.h"
#include "exchange/roster.h"

/* Fills `repeats` with a struct keyed for each, in row order: the row, and the first of its name. */
UPEND_MUST_CHECK enum upend_status repeats_find(const struct roster *roster, struct job *job,
                                                struct buffer *repeats, struct upend_error *err);

#endif
