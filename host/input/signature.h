/* Knows by their first bytes the files that are not text. */
#ifndef UPEND_INPUT_SIGNATURE_H
#define UPEND_INPUT_SIGNATURE_H
#include "input/listing.h"

enum { BINARY_SNIFF_BYTES = 8192 };

/* SKIP_PDF, SKIP_BINARY, or SKIP_REASON_COUNT for what may be text. */
enum skip_reason content_skip_reason(struct span head);

/* Sets *is_text. Other files are counted as skipped, or give UPEND_ERR_INPUT if the user named them. */
UPEND_MUST_CHECK enum upend_status signature_check(const struct input_file *file, struct span head,
                                                   struct input_tally *tally, bool *is_text,
                                                   struct upend_error *err);

#endif
