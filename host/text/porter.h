/* Porter's stemmer (1980) as Lucene has it: with the rules for -bli and -logi that its author added
 * later, and with words of one or two letters left alone. */
#ifndef UPEND_TEXT_PORTER_H
#define UPEND_TEXT_PORTER_H
#include "base/span.h"

/* `spelled` is valid, padded UTF-8 in lower case. `stem` is padded and has room for its size. Returns
 * the stem's size. */
size_t porter_stem(struct span spelled, uint8_t *stem);

#endif
