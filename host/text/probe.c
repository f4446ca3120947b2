#include "text/probe.h"

#include <sched.h>

/* A search for one spelling along its chain of slots. */
struct probe {
    struct term_key key;
    struct span spelling;
    size_t at;
};

/* Returns the `high` of the spelling's slot, or 0 when it stops at an empty one. */
static inline uint64_t probe_find(const struct term_table *table, struct probe *probe)
{
    const bool is_long = key_tag(probe->key.high) == TAG_LONG_QUERY;
    const uint32_t wanted = is_long ? key_stored_bits(probe->key) : (uint32_t)probe->key.high;
    for (;;) {
        const struct slot *slot = &table->slots[probe->at];
        const uint64_t high = atomic_load_explicit(&slot->high, memory_order_acquire);
        if (!high)
            return 0;
        if ((uint32_t)high == wanted &&
            (is_long ? long_spelling_equal(slot_spelling(slot, high), probe->spelling)
                     : atomic_load_explicit(&slot->low, memory_order_relaxed) == probe->key.low))
            return high;
        if (key_tag(high) == TAG_BEING_WRITTEN)
            sched_yield(); /* Its writer is two stores from done. */
        else
            probe->at = (probe->at + 1) & (table->slot_count - 1);
    }
}

/* Enters a spelling that probe_find missed: as a new term, or as an alias of *id. Sets *id to
 * what the table holds, since another thread may get there first. */
static enum upend_status insert(struct lookup *lookup, struct probe *probe, bool is_alias, uint32_t *id,
                                struct upend_error *err)
{
    const struct term_table *table = &lookup->dictionary->table;
    struct dictionary_seat *seat = lookup->seat;
    if (!is_alias)
        *id = dictionary_next_id(lookup->dictionary, seat);
    struct term_key entry = {probe->key.low, (uint32_t)probe->key.high | (uint64_t)*id << ID_SHIFT |
                                                 (is_alias ? ALIAS_BIT : 0)};
    if (key_tag(entry.high) == TAG_LONG_QUERY) {
        /* Other threads compare MEDIUM_MAX_BYTES, and must not reach a neighbour that is being written. */
        struct long_spelling *copy = arena_alloc(
            &seat->long_spellings, sizeof *copy + max_u64(probe->spelling.size, MEDIUM_MAX_BYTES));
        if (!copy)
            return FAIL_MEMORY(err, "the dictionary");
        *copy = (struct long_spelling){key_hash(table, probe->key), (uint32_t)probe->spelling.size};
        memcpy(copy->bytes, probe->spelling.data, probe->spelling.size);
        entry = (struct term_key){(uintptr_t)copy, entry.high | (uint64_t)TAG_LONG_STORED << TAG_SHIFT};
    }

    for (;;) {
        struct slot *slot = &table->slots[probe->at];
        uint64_t high = 0;
        if (atomic_compare_exchange_strong(&slot->high, &high, (uint64_t)TAG_BEING_WRITTEN << TAG_SHIFT)) {
            atomic_store_explicit(&slot->low, entry.low, memory_order_relaxed);
            atomic_store_explicit(&slot->high, entry.high, memory_order_release);
            seat->uncounted_entries++;
            seat->next_id += !is_alias;
            return UPEND_OK;
        }
        high = probe_find(table, probe);
        if (high) {
            *id = (uint32_t)(high >> ID_SHIFT);
            return UPEND_OK;
        }
    }
}

static struct probe probe_for(const struct dictionary *dictionary, struct span spelling)
{
    struct term_key key;
    if (spelling.size <= INLINE_MAX_BYTES)
        key_make_inline(&key, spelling);
    else
        key = key_make_long(&dictionary->long_hasher, spelling);
    return (struct probe){key, spelling, key_hash(&dictionary->table, key) >> dictionary->table.shift};
}

/* A new spelling whose term is another. A few wait together, while their terms' slots are fetched. */
struct alias {
    struct probe own, term;
    size_t term_start; /* In the lookup's `terms`, where TERM_ONLY_MARK follows it. */
    uint32_t *id;
};

enum { WAITING_ALIASES = 16 };

/* Finds or enters a term that the analyzer made from some other spelling. */
static enum upend_status intern(struct lookup *lookup, struct probe *probe, uint32_t *id,
                                struct upend_error *err)
{
    struct dictionary *dictionary = lookup->dictionary;
    uint64_t high = probe_find(&dictionary->table, probe);
    bool needs_mark = high & ALIAS_BIT && term_maker_stems(&lookup->maker);
    if (!high && term_maker_stems(&lookup->maker)) {
        struct span again;
        TRY(term_make(&lookup->maker, probe->spelling, &again, err));
        needs_mark = !span_equal(again, probe->spelling);
    }
    if (needs_mark) {
        if (!atomic_load_explicit(&dictionary->has_marked_terms, memory_order_relaxed))
            atomic_store(&dictionary->has_marked_terms, true);
        *probe = probe_for(dictionary, (struct span){probe->spelling.data, probe->spelling.size + 1});
        high = probe_find(&dictionary->table, probe);
    }
    *id = (uint32_t)(high >> ID_SHIFT);
    return high ? UPEND_OK : insert(lookup, probe, false, id, err);
}

static enum upend_status enter_aliases(struct lookup *lookup, struct alias *aliases, size_t count,
                                       struct upend_error *err)
{
    TRY(buffer_check(&lookup->terms, "the dictionary", err));
    for (struct alias *alias = aliases; alias < aliases + count; alias++) {
        alias->term.spelling.data = buffer_span(&lookup->terms).data + alias->term_start;
        TRY(intern(lookup, &alias->term, alias->id, err));
        TRY(insert(lookup, &alias->own, true, alias->id, err));
    }
    lookup->terms.size = 0;
    return UPEND_OK;
}

/* Enters a spelling that probe_find missed, or else appends it to the aliases. */
static enum upend_status enter(struct lookup *lookup, struct probe *probe, uint32_t *id,
                               struct alias **aliases_end, struct upend_error *err)
{
    if (!lookup->maker.analyzer)
        return insert(lookup, probe, false, id, err);
    if (probe->spelling.size > UPEND_TERM_MAX_BYTES) {
        *id = ID_TOO_LONG;
        return UPEND_OK;
    }
    struct span term;
    TRY(term_make(&lookup->maker, probe->spelling, &term, err));
    if (term.size == probe->spelling.size &&
        (term.data == probe->spelling.data || long_spelling_equal(term, probe->spelling)))
        return insert(lookup, probe, false, id, err);
    if (!term.size || term.size > UPEND_TERM_MAX_BYTES) {
        *id = term.size ? ID_TOO_LONG : ID_NO_TERM;
        return insert(lookup, probe, true, id, err);
    }
    struct alias *alias = (*aliases_end)++;
    *alias = (struct alias){*probe, probe_for(lookup->dictionary, term), lookup->terms.size, id};
    __builtin_prefetch(&lookup->dictionary->table.slots[alias->term.at]);
    __builtin_prefetch(&lookup->dictionary->table.slots[alias->term.at] + 2);
    buffer_append_span(&lookup->terms, term);
    buffer_append_byte(&lookup->terms, TERM_ONLY_MARK);
    return UPEND_OK;
}

enum { CHAINS_AHEAD = 16 };

/* The quick pass has fetched its first slot. */
static inline void prefetch_chain(const struct term_table *table, uint32_t home)
{
    __builtin_prefetch(&table->slots[home] + 4);
    __builtin_prefetch(&table->slots[home] + 7);
}

enum upend_status probe_keys(struct lookup *lookup, const uint16_t *listed, size_t count,
                             const uint32_t *homes, uint32_t *ids, struct upend_error *err)
{
    const struct term_table *table = &lookup->dictionary->table;
    struct alias aliases[WAITING_ALIASES], *end = aliases;
    for (size_t i = 0; i < min_u64(count, CHAINS_AHEAD); i++)
        prefetch_chain(table, homes[listed[i]]);
    for (size_t i = 0; i < count; i++) {
        prefetch_chain(table, homes[listed[min_u64(i + CHAINS_AHEAD, count - 1)]]);
        const struct term_key *key = &lookup->keys[listed[i]];
        const struct span spelling = key_tag(key->high) == TAG_LONG_QUERY
                                         ? lookup_long_spelling(lookup, *key)
                                         : (struct span){(const uint8_t *)key, key_tag(key->high) - 1};
        struct probe probe = {*key, spelling, homes[listed[i]]};
        const uint64_t high = probe_find(table, &probe);
        ids[listed[i]] = (uint32_t)(high >> ID_SHIFT);
        if (high)
            continue;
        TRY(enter(lookup, &probe, &ids[listed[i]], &end, err));
        if (end == aliases + WAITING_ALIASES) {
            TRY(enter_aliases(lookup, aliases, WAITING_ALIASES, err));
            end = aliases;
        }
    }
    return enter_aliases(lookup, aliases, (size_t)(end - aliases), err);
}
