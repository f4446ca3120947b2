/* Stable sort of pairs of numbers by the first, on the calling thread. */
#ifndef UPEND_BASE_KEYED_SORT_H
#define UPEND_BASE_KEYED_SORT_H
#include "base/buffer.h"

struct keyed {
    uint64_t key;
    uint64_t value;
};

static inline void keyed_append(struct buffer *items, uint64_t key, uint64_t value)
{
    buffer_append(items, &(struct keyed){key, value}, sizeof(struct keyed));
}

/* Uses the buffer's spare room as scratch, and sets `failed` if it cannot get enough. */
void keyed_sort(struct buffer *items);

#endif
