/* How text becomes terms. */
#ifndef UPEND_ANALYZER_H
#define UPEND_ANALYZER_H
#include "status.h"
#include <stddef.h>

/* A token that is longer, as written or as a term, is left out. */
enum { UPEND_TERM_MAX_BYTES = 65535 };

/* Receives one term, borrowed for the call. */
typedef void upend_term_fn(void *context, const char *term, size_t term_bytes);

/* Passes the terms of `text` to `receive`, in order. `analyzer` is "standard", "whitespace" or
 * NULL, which means "standard". Text that is not UTF-8 gives UPEND_ERR_INPUT and no term. */
UPEND_MUST_CHECK enum upend_status upend_analyze(const char *analyzer, const char *text, size_t text_bytes,
                                                 upend_term_fn *receive, void *context,
                                                 struct upend_error *err);

#endif
