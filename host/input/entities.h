/* HTML's character references. */
#ifndef UPEND_INPUT_ENTITIES_H
#define UPEND_INPUT_ENTITIES_H
#include "base/span.h"

/* Call once before entity_decode. Thread-safe. */
void entities_prepare(void);

/* Reads the reference that padded `text` begins with, after its ampersand, as browsers do. If `is_strict`, a
 * name needs its semicolon. Writes UTF-8, of at most one byte more than the reference, and moves *out.
 * Returns how much of `text` it took: 0 if it is no reference. */
size_t entity_decode(struct span text, bool is_strict, uint8_t **out);

#endif
