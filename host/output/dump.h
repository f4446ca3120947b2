/* Writes an index as text. */
#ifndef UPEND_OUTPUT_DUMP_H
#define UPEND_OUTPUT_DUMP_H
#include "index/index.h"
#include "output/parts.h"

/* `parts` is set up as parts_write asks. Counts in a folder get `_DOCUMENTS` and `_STYLE` too. */
UPEND_MUST_CHECK enum upend_status dump_write(const struct upend_index *index, enum upend_text_stage stage,
                                              struct parts *parts, struct upend_error *err);

#endif
