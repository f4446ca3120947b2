#include "base/keyed_sort.h"

#include "base/numbers.h"

enum { INSERTION_MAX_ITEMS = 32, MAX_DIGIT_BITS = 11 };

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

static void sort_by_digit(const struct keyed *from, struct keyed *to, size_t count, unsigned shift,
                          unsigned mask)
{
    size_t starts[1 + (1 << MAX_DIGIT_BITS)];
    memset(starts, 0, (mask + 2) * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[(from[i].key >> shift & mask) + 1]++;
    for (unsigned digit = 1; digit <= mask; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[from[i].key >> shift & mask]++] = from[i];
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
    /* More digits than items would cost more than they sort. */
    const unsigned digit_bits = (unsigned)clamp_u64(bit_width(count), 8, MAX_DIGIT_BITS);
    while (differing) {
        const unsigned shift = (unsigned)__builtin_ctzll(differing);
        const unsigned mask = (1U << bit_width(differing >> shift & ((1U << digit_bits) - 1))) - 1;
        differing &= ~((uint64_t)mask << shift);
        sort_by_digit(from, to, count, shift, mask);
        struct keyed *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != BUFFER_ITEMS(items, struct keyed))
        memcpy(items->data, from, items->size);
}
