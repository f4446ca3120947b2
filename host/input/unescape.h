/* Undoes the escapes of a JSON string and the doubled quotes of a CSV cell. simdjson's own routine stops at
 * each backslash, which source code has every dozen bytes, and refuses lone surrogates. */
#ifndef UPEND_INPUT_UNESCAPE_H
#define UPEND_INPUT_UNESCAPE_H
#include "base/span.h"

/* `text` is what stands between the quotes, padded; `out` has as much room, and padding. A lone
 * surrogate becomes a space. Returns the end of the output, or NULL for an invalid escape. */
typedef uint8_t *unescape_fn(struct span text, uint8_t *out);

/* The fastest for this CPU. */
unescape_fn *unescape_select(void);

/* For CSV: copies blocks of 64 bytes of a quoted cell to *out, with one quote for each pair, and stops before
 * any that holds a lone quote or reaches `end`. Moves *out, which may lie at or before `at`. Returns where
 * it stopped; the portable one stops at once. */
typedef const uint8_t *undouble_fn(const uint8_t *at, const uint8_t *end, uint8_t **out);

undouble_fn *undouble_select(void);

#endif
