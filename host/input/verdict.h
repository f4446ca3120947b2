/* What a survey says of a file. */
#ifndef UPEND_INPUT_VERDICT_H
#define UPEND_INPUT_VERDICT_H
#include "input/probe.h"
#include "upend/survey.h"

/* From what opening the file has left in the layout and the notes. Appends its format and fields, or why it
 * is skipped or rejected. */
enum upend_verdict verdict_describe(const struct reading *reading, const struct layout *layout,
                                    const struct split_notes *notes, struct buffer *text);

#endif
