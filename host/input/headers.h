/* The header lines of WARC and HTTP. */
#ifndef UPEND_INPUT_HEADERS_H
#define UPEND_INPUT_HEADERS_H
#include "base/span.h"

/* Reads the lines after the first, and gives each of `names` its first value, trimmed, or leaves it absent.
 * They end with a blank line, or before markup. Returns what follows, which is absent if `text` ends or a
 * WARC record begins first. `text` is padded. */
struct span headers_read(struct span text, uint8_t line_end, const struct span *names, size_t count,
                         struct span *values);

#endif
