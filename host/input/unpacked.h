/* Finds how much the small files hold once unpacked. A thread takes a small file whole, so one that
 * is small only on disk must be known beforehand. */
#ifndef UPEND_INPUT_UNPACKED_H
#define UPEND_INPUT_UNPACKED_H
#include "input/listing.h"

/* Sets each file's `unpacked_size`. */
UPEND_MUST_CHECK enum upend_status unpacked_measure(struct listing *listing, struct crew *crew,
                                                    struct upend_error *err);

#endif
