/* A feed filter from any encoding that iconv knows to UTF-8. */
#ifndef UPEND_INPUT_TRANSCODE_H
#define UPEND_INPUT_TRANSCODE_H
#include "input/feed.h"

/* UPEND_ERR_USAGE if the name is unknown. */
UPEND_MUST_CHECK enum upend_status transcode_check(const char *encoding, struct upend_error *err);

/* What cannot be decoded comes out as the byte 0xff, which no UTF-8 holds. So the record that
 * holds it is treated like one of invalid UTF-8. */
UPEND_MUST_CHECK enum upend_status transcode_add(struct feed *feed, const char *encoding,
                                                 struct upend_error *err);

#endif
