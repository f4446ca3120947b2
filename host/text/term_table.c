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

void term_table_move(const struct term_table *from, size_t first, size_t end, struct term_table *to)
{
    for (size_t i = first; i < end; i++) {
        slot_prefetch_spelling(&from->slots[min_u64(i + PREFETCH_SLOTS, end - 1)]);
        const struct term_key key = {atomic_load_explicit(&from->slots[i].low, memory_order_relaxed),
                                     atomic_load_explicit(&from->slots[i].high, memory_order_relaxed)};
        if (!key.high)
            continue;
        const uint32_t hash =
            key_tag(key.high) == TAG_LONG_STORED ? long_spelling_at(key.low)->hash : key_hash(to, key);
        size_t at = hash >> to->shift;
        for (uint64_t empty = 0; !atomic_compare_exchange_strong(&to->slots[at].high, &empty, key.high);
             empty = 0)
            at = (at + 1) & (to->slot_count - 1);
        atomic_store_explicit(&to->slots[at].low, key.low, memory_order_relaxed);
    }
}
