/* Undoes the escapes of a JSON string. simdjson's own routine stops at each backslash, which
 * source code has every dozen bytes, and refuses lone surrogates. */
#ifndef UPEND_INPUT_UNESCAPE_H
#define UPEND_INPUT_UNESCAPE_H
#include "base/span.h"

/* `text` is what stands between the quotes, padded; `out` has as much room, and padding. A lone
 * surrogate becomes a space. Returns the end of the output, or NULL for an invalid escape. */
typedef uint8_t *unescape_fn(struct span text, uint8_t *out);

/* The fastest for this CPU. */
unescape_fn *unescape_select(void);

#endif
