/* Any bytes as one line of UTF-8 that is safe to print. */
#ifndef UPEND_SEARCH_ONE_LINE_H
#define UPEND_SEARCH_ONE_LINE_H
#include "base/buffer.h"

/* A row of ASCII white space or invalid bytes becomes one space, or none at the line's start. Other control
 * characters and line separators become U+FFFD, which separates words just where they did. `text` is padded.
 * Returns how much of it was taken: all if `is_last`, and else no part of an unfinished character. */
size_t one_line_append(struct buffer *line, struct span text, bool is_last);

#endif
