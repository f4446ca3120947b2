/* The most probable way to cut runs into words of the dictionary. */
#ifndef UPEND_CHINESE_ROUTE_H
#define UPEND_CHINESE_ROUTE_H
#include "chinese/dictionary.h"

enum { ROUTE_SPARE_LETTERS = 20 };

/* Sets lengths[i] to the length of the word to take if one begins at letter i. A break follows each
 * run, the last included, and has length 1. ROUTE_SPARE_LETTERS more letters must follow. */
void route_find(const struct chinese *chinese, const uint16_t *letters, size_t count, uint8_t *lengths);

#endif
