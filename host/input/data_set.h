/* Tells a downloaded data set from any other tree of files. */
#ifndef UPEND_INPUT_DATA_SET_H
#define UPEND_INPUT_DATA_SET_H
#include "input/listing.h"

/* Looks at the files from `first` on, which one walk found. If all are tables or JSON, apart
 * from binary files and companions such as a README, marks them and removes the companions. */
UPEND_MUST_CHECK enum upend_status data_set_recognize(struct listing *listing, size_t first,
                                                      struct upend_error *err);

#endif
