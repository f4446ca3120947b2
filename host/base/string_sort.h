/* Parallel sort of strings by their unsigned bytes. Equal strings end in any order. */
#ifndef UPEND_BASE_STRING_SORT_H
#define UPEND_BASE_STRING_SORT_H
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/span.h"

struct sort_item {
    uint64_t prefix; /* Eight bytes of the string as a number, so that most comparisons stay in the item. */
    union {
        const uint8_t *data;
        uint64_t rest; /* In an item that holds its string: the next eight bytes, in the same way. */
    };
    uint32_t size : 31;
    uint32_t holds : 1;
    uint32_t value; /* The caller's. */
};

enum { SORT_HELD_MAX_BYTES = 16 };

static inline uint64_t sort_prefix(const uint8_t *data, size_t size)
{
    const unsigned half_bits = 4 * (unsigned)min_u64(size, 8); /* A shift by 64 is undefined. */
    return __builtin_bswap64(load_u64(data)) & ~(UINT64_MAX >> half_bits >> half_bits);
}

/* The same for the bytes of padded text that follow the first eight. */
static inline uint64_t sort_second_prefix(struct span text)
{
    return sort_prefix(text.data + 8, max_u64(text.size, 8) - 8);
}

/* `text` is borrowed and below 2 GiB, and eight bytes past its end must be readable. */
static inline struct sort_item sort_item_make(struct span text, uint32_t value)
{
    return (struct sort_item){
        sort_prefix(text.data, text.size), {text.data}, (uint32_t)text.size, false, value};
}

/* The same for padded text, but a short one is copied into the item, where reading it misses no cache. */
static inline struct sort_item sort_item_hold(struct span text, uint32_t value)
{
    struct sort_item item = sort_item_make(text, value);
    const uint64_t rest = sort_second_prefix(text);
    item.holds = text.size <= SORT_HELD_MAX_BYTES;
    item.rest = item.holds ? rest : item.rest;
    return item;
}

/* Of an item from sort_item_make. */
static inline struct span sort_item_text(const struct sort_item *item)
{
    return (struct span){item->data, item->size};
}

/* Of any item. A string that it holds is written to the first SORT_HELD_MAX_BYTES of `room`. */
static inline struct span sort_item_spell(const struct sort_item *item, uint8_t *room)
{
    store_u64(room, __builtin_bswap64(item->prefix));
    store_u64(room + 8, __builtin_bswap64(item->rest));
    return (struct span){item->holds ? room : item->data, item->size};
}

/* On the calling thread. `scratch` has room for `count` items. */
void string_sort_serial(struct sort_item *items, struct sort_item *scratch, size_t count);

/* The same on all threads. If `scratch` is NULL, it allocates its own. */
UPEND_MUST_CHECK enum upend_status string_sort(struct crew *crew, struct sort_item *items,
                                               struct sort_item *scratch, size_t count,
                                               struct upend_error *err);

#endif
