/* Lists a folder's files, recursively and on all threads. */
#ifndef UPEND_INPUT_WALK_H
#define UPEND_INPUT_WALK_H
#include "input/listing.h"

/* Appends the files below `folder` in byte order. Each one's `name` is its path within the
 * folder, which must match `pattern` unless that is NULL. */
UPEND_MUST_CHECK enum upend_status walk_folder(struct listing *listing, const struct listing_request *request,
                                               const char *folder, const char *pattern, struct crew *crew,
                                               struct upend_error *err);

#endif
