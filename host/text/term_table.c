#include "text/term_table.h"

#include "base/pages.h"

/* Spare slots at the end keep the last slot's spelling padded. */
static size_t table_bytes(size_t slot_count)
{
    return slot_count * sizeof(struct slot) + PADDING_BYTES;
}

bool term_table_alloc(struct term_table *table, size_t slot_count)
{
    table->slots = slot_count <= (size_t)1 << 32 ? pages_alloc(table_bytes(slot_count)) : NULL;
    table->slot_count = slot_count;
    table->shift = 33 - bit_width(slot_count);
    return table->slots != NULL;
}

void term_table_free(struct term_table *table)
{
    pages_free(table->slots, table_bytes(table->slot_count));
    table->slots = NULL;
}

static uint64_t high_at(const struct term_table *table, size_t at)
{
    return atomic_load_explicit(&table->slots[at & (table->slot_count - 1)].high, memory_order_relaxed);
}

static size_t next_empty(const struct term_table *table, size_t at)
{
    while (high_at(table, at))
        at++;
    return at;
}

static void put(struct term_table *table, struct term_key key)
{
    const uint32_t hash =
        key_tag(key.high) == TAG_LONG_STORED ? long_spelling_at(key.low)->hash : key_hash(table, key);
    const size_t at = next_empty(table, hash >> table->shift) & (table->slot_count - 1);
    atomic_store_explicit(&table->slots[at].low, key.low, memory_order_relaxed);
    atomic_store_explicit(&table->slots[at].high, key.high, memory_order_relaxed);
}

/* The entries between the empty slots a and b all land between 2a and 2b. So with both ends moved on to an
 * empty slot, no two threads meet. */
void term_table_move(const struct term_table *from, size_t first, size_t end, struct term_table *to)
{
    enum { STEP_SLOTS = 512 };
    struct term_key keys[STEP_SLOTS] = {0};
    pages_populate(to->slots + 2 * first, 2 * (end - first) * sizeof *to->slots);
    while (first < end && high_at(from, first))
        first++;
    end = first < end ? next_empty(from, end) : end;
    while (first < end) {
        size_t count = 0;
        for (const size_t stop = min_u64(first + STEP_SLOTS, end); first < stop; first++) {
            const struct slot *slot = &from->slots[first & (from->slot_count - 1)];
            keys[count] = (struct term_key){atomic_load_explicit(&slot->low, memory_order_relaxed),
                                            high_at(from, first)};
            count += keys[count].high != 0;
        }
        for (size_t i = 0; i < count; i++)
            __builtin_prefetch(key_tag(keys[i].high) == TAG_LONG_STORED
                                   ? (const void *)long_spelling_at(keys[i].low)
                                   : keys);
        for (size_t i = 0; i < count; i++)
            put(to, keys[i]);
    }
}
