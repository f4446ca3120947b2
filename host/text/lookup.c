#include "text/lookup.h"

#include "base/cursor.h"
#include "base/hash.h"
#include <sched.h>

void lookup_attach(struct lookup *lookup, struct dictionary *dictionary, unsigned seat,
                   const struct analyzer *analyzer)
{
    lookup->dictionary = dictionary;
    lookup->seat = &dictionary->seats[seat];
    lookup->analyzer = analyzer;
}

void lookup_free(struct lookup *lookup)
{
    buffer_free(&lookup->long_spellings);
    buffer_free(&lookup->scratch);
}

static struct term_key long_key(const struct dictionary *dictionary, struct span spelling)
{
    const uint64_t hash = hash_bytes(spelling, dictionary->table.seeds[0]) & dictionary->long_hash_mask;
    return (struct term_key){hash, (hash & 0xffffff) | (uint64_t)TAG_LONG_QUERY << TAG_SHIFT};
}

static __attribute__((noinline)) void queue_long(struct lookup *lookup, struct term_key *key,
                                                 struct span spelling)
{
    if (lookup->analyzer) /* One byte past the limit is enough to tell that it is too long. */
        spelling.size = min_u64(spelling.size, UPEND_TERM_MAX_BYTES + 1);
    *key = long_key(lookup->dictionary, spelling);
    key->high |= (uint64_t)lookup->long_spellings.size << 32;
    buffer_append_sized(&lookup->long_spellings, spelling);
}

static inline void make_key(struct lookup *lookup, struct term_key *key, struct span spelling)
{
    if (__builtin_expect(spelling.size <= INLINE_MAX_BYTES, 1))
        key_make_inline(key, spelling);
    else
        queue_long(lookup, key, spelling);
}

void lookup_queue(struct lookup *lookup, struct span spelling)
{
    make_key(lookup, &lookup->keys[lookup->count++], spelling);
}

void lookup_queue_tokens(struct lookup *lookup, const struct tokenizer *tokenizer, size_t first, size_t end)
{
    struct term_key *key = &lookup->keys[lookup->count];
    const uint8_t *text = tokenizer->text;
    lookup->count += end - first;
    for (size_t i = first; i < end; i++) {
        const size_t start = tokenizer->starts[i];
        make_key(lookup, key++, (struct span){text + start, tokenizer->ends[i] - start});
    }
}

/* A search for one spelling along its chain of slots. */
struct probe {
    struct term_key key;
    struct span spelling;
    size_t at;
};

static struct probe probe_begin(const struct term_table *table, struct term_key key, struct span spelling)
{
    return (struct probe){key, spelling, key_hash(table, key) >> table->shift};
}

/* Returns the `high` of the spelling's slot, or 0 when it stops at an empty one. */
static inline uint64_t probe_find(const struct term_table *table, struct probe *probe)
{
    const bool is_long = key_tag(probe->key.high) == TAG_LONG_QUERY;
    const uint32_t wanted =
        (uint32_t)probe->key.high | (is_long ? (uint32_t)TAG_LONG_STORED << TAG_SHIFT : 0);
    for (;;) {
        const struct slot *slot = &table->slots[probe->at];
        const uint64_t high = atomic_load_explicit(&slot->high, memory_order_acquire);
        if (!high)
            return 0;
        if ((uint32_t)high == wanted &&
            (is_long ? span_equal(slot_spelling(slot, high), probe->spelling)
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
        struct long_spelling *copy = arena_alloc(&seat->long_spellings, sizeof *copy + probe->spelling.size);
        if (!copy)
            return FAIL_MEMORY(err, "the dictionary");
        *copy = (struct long_spelling){key_hash(table, probe->key), probe->spelling.size};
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

/* The id of a term that the analyzer made from some other spelling. */
static enum upend_status intern(struct lookup *lookup, struct span term, uint32_t *id,
                                struct upend_error *err)
{
    if (!term.size || term.size > UPEND_TERM_MAX_BYTES) {
        *id = term.size ? ID_TOO_LONG : ID_NO_TERM;
        return UPEND_OK;
    }
    struct term_key key;
    if (term.size <= INLINE_MAX_BYTES)
        key_make_inline(&key, term);
    else
        key = long_key(lookup->dictionary, term);
    struct probe probe = probe_begin(&lookup->dictionary->table, key, term);
    const uint64_t high = probe_find(&lookup->dictionary->table, &probe);
    *id = (uint32_t)(high >> ID_SHIFT);
    return high ? UPEND_OK : insert(lookup, &probe, false, id, err);
}

/* For a key that is long, new, or not in the first slot of its chain. */
static enum upend_status resolve_slowly(struct lookup *lookup, const struct term_key *key, uint32_t *id,
                                        struct upend_error *err)
{
    const struct span spelling = key_tag(key->high) == TAG_LONG_QUERY
                                     ? sized_at(lookup->long_spellings.data + (key->high >> 32))
                                     : (struct span){(const uint8_t *)key, key_tag(key->high) - 1};
    struct probe probe = probe_begin(&lookup->dictionary->table, *key, spelling);
    const uint64_t high = probe_find(&lookup->dictionary->table, &probe);
    *id = (uint32_t)(high >> ID_SHIFT);
    if (high)
        return UPEND_OK;
    if (!lookup->analyzer)
        return insert(lookup, &probe, false, id, err);
    if (spelling.size > UPEND_TERM_MAX_BYTES) {
        *id = ID_TOO_LONG;
        return UPEND_OK;
    }

    struct span term;
    TRY(analyzer_term(lookup->analyzer, spelling, &lookup->scratch, &term, err));
    const bool is_alias = term.data != spelling.data && !span_equal(term, spelling);
    if (is_alias)
        TRY(intern(lookup, term, id, err));
    return insert(lookup, &probe, is_alias, id, err);
}

enum { PREFETCH_KEYS = 48 };

/* Answers each key from the first slot of its chain, without a branch, and lists the keys for
 * which that answer is wrong. Returns their number. */
static size_t resolve_quickly(const struct term_table table, const struct term_key *keys, size_t count,
                              uint32_t *restrict ids, uint16_t *restrict missed)
{
    const struct slot *homes[LOOKUP_MAX_KEYS + PREFETCH_KEYS];
    for (size_t i = 0; i < count; i++)
        homes[i] = &table.slots[key_hash(&table, keys[i]) >> table.shift];
    for (size_t i = 0; i < PREFETCH_KEYS; i++) {
        homes[count + i] = table.slots;
        __builtin_prefetch(homes[i]);
    }

    size_t missed_count = 0;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(homes[i + PREFETCH_KEYS]);
        const uint64_t high = atomic_load_explicit(&homes[i]->high, memory_order_acquire);
        const uint64_t low = atomic_load_explicit(&homes[i]->low, memory_order_relaxed);
        ids[i] = (uint32_t)(high >> ID_SHIFT);
        missed[missed_count] = (uint16_t)i;
        missed_count += ((low ^ keys[i].low) | (uint32_t)(high ^ keys[i].high)) != 0;
    }
    return missed_count;
}

enum upend_status lookup_resolve(struct lookup *lookup, uint32_t *ids, struct upend_error *err)
{
    TRY(buffer_check(&lookup->long_spellings, "long words", err));
    TRY(dictionary_enter(lookup->dictionary, lookup->seat, err));
    uint16_t missed[LOOKUP_MAX_KEYS];
    const size_t missed_count =
        resolve_quickly(lookup->dictionary->table, lookup->keys, lookup->count, ids, missed);
    enum upend_status status = UPEND_OK;
    for (size_t i = 0; i < missed_count && status == UPEND_OK; i++)
        status = resolve_slowly(lookup, &lookup->keys[missed[i]], &ids[missed[i]], err);
    dictionary_leave(lookup->dictionary, lookup->seat);
    lookup->count = 0;
    lookup->long_spellings.size = 0;
    return status;
}
