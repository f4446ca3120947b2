#include "base/keyed_sort.h"

enum { INSERTION_MAX_ITEMS = 48 };

static void insertion_sort(struct keyed *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const struct keyed item = items[i];
        size_t at = i;
        for (; at && item.key < items[at - 1].key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

static void sort_by_byte(const struct keyed *from, struct keyed *to, size_t count, unsigned shift)
{
    size_t starts[257] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(from[i].key >> shift & 0xff) + 1]++;
    for (unsigned digit = 1; digit < 256; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[from[i].key >> shift & 0xff]++] = from[i];
}

void keyed_sort(struct buffer *items)
{
    const size_t count = BUFFER_COUNT(items, struct keyed);
    if (count <= INSERTION_MAX_ITEMS) {
        insertion_sort(BUFFER_ITEMS(items, struct keyed), count);
        return;
    }
    struct keyed *to = (void *)buffer_reserve(items, items->size), *from = BUFFER_ITEMS(items, struct keyed);
    if (!to)
        return;
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= from[i].key ^ from[0].key;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if (!(differing >> shift & 0xff))
            continue;
        sort_by_byte(from, to, count, shift);
        struct keyed *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != BUFFER_ITEMS(items, struct keyed))
        memcpy(items->data, from, items->size);
}
