/* From the bytes of a file as it is stored to what it holds. */
#ifndef UPEND_INPUT_UNPACKED_H
#define UPEND_INPUT_UNPACKED_H
#include "input/feed.h"
#include "input/signature.h"

/* Undoes the compression of a newly opened feed, and tells its content. The first read is of `read_bytes`,
 * which are at least BINARY_SNIFF_BYTES. */
UPEND_MUST_CHECK enum upend_status unpacked_begin(struct feed *feed, size_t read_bytes,
                                                  enum signature *signature, struct upend_error *err);

#endif
