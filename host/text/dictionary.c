#include "text/dictionary.h"

#include "base/hash.h"
#include "base/pages.h"
#include "base/tuning.h"
#include <stdlib.h>

enum {
    ID_BLOCK = 256,
    COUNT_EVERY_ENTRIES = 256,
    SLOTS_PER_TASK = 1 << 14,
    SLOTS_PER_HUGE_PAGE = HUGE_PAGE_BYTES / sizeof(struct slot),
    /* What threads add before they notice that the table is full fits a quarter of it. */
    MIN_SLOTS_PER_THREAD = 4 * (2 * LOOKUP_MAX_KEYS + COUNT_EVERY_ENTRIES),
};

static size_t entry_limit_of(const struct term_table *table)
{
    return table->slot_count / 3 * 2;
}

static void choose_hash(struct dictionary *dictionary)
{
    if (tuning_get("weak_hash", 0)) { /* A multiplier of zero sends all spellings to one slot. */
        dictionary->long_hasher.mask = 3;
        return;
    }
    dictionary->long_hasher.mask = UINT64_MAX;
    for (uint8_t i = 0; i < 4; i++) { /* The top bit keeps a short spelling's factors large. */
        dictionary->long_hasher.seeds[i] = hash_secretly((struct span){&i, 1});
        dictionary->table.seeds[i] = (uint32_t)dictionary->long_hasher.seeds[i] | 1U << 31;
    }
    dictionary->table.multiplier = 0x9e3779b1; /* Near 2^32 divided by the golden ratio. */
}

enum upend_status dictionary_create(unsigned threads, size_t expected_terms, struct dictionary **out,
                                    struct upend_error *err)
{
    *out = NULL;
    struct dictionary *dictionary = pages_alloc(sizeof *dictionary);
    if (!dictionary)
        return FAIL_MEMORY(err, "the dictionary");
    const size_t slot_count =
        (size_t)1 << bit_width(max_u64(expected_terms / 2 * 3, threads * MIN_SLOTS_PER_THREAD) - 1);
    dictionary->seat_count = threads;
    dictionary->seats = pages_alloc(threads * sizeof *dictionary->seats);
    if (!dictionary->seats || !term_table_alloc(&dictionary->table, slot_count)) {
        dictionary_destroy(dictionary);
        return FAIL_MEMORY(err, "the dictionary");
    }
    choose_hash(dictionary);
    for (unsigned i = 0; i < threads; i++)
        pthread_mutex_init(&dictionary->seats[i].mutex, NULL);
    pthread_mutex_init(&dictionary->growth_mutex, NULL);
    pthread_cond_init(&dictionary->grown, NULL);
    dictionary->entry_limit = entry_limit_of(&dictionary->table);
    dictionary->id_limit = ID_FIRST_TERM;
    *out = dictionary;
    return UPEND_OK;
}

static enum upend_status populate_slots(struct task *task)
{
    const struct term_table *table = task->context;
    const struct stretch own = task_stretch(task, SLOTS_PER_HUGE_PAGE, table->slot_count);
    pages_populate(table->slots + own.first, (own.end - own.first) * sizeof *table->slots);
    return UPEND_OK;
}

enum upend_status dictionary_populate(struct dictionary *dictionary, struct crew *crew,
                                      struct upend_error *err)
{
    return parallel_for(crew, dictionary->table.slot_count / SLOTS_PER_HUGE_PAGE, populate_slots,
                        &dictionary->table, err);
}

void dictionary_destroy(struct dictionary *dictionary)
{
    if (!dictionary)
        return;
    for (unsigned i = 0; dictionary->seats && i < dictionary->seat_count; i++)
        arena_free(&dictionary->seats[i].long_spellings);
    pages_free(dictionary->seats, dictionary->seat_count * sizeof *dictionary->seats);
    term_table_free(&dictionary->table);
    pages_free(dictionary, sizeof *dictionary);
}

static bool is_full(const struct dictionary *dictionary)
{
    return atomic_load(&dictionary->entry_count) > atomic_load(&dictionary->entry_limit);
}

static bool begin_growth(struct dictionary *dictionary)
{
    dictionary->larger = dictionary->table;
    if (!term_table_alloc(&dictionary->larger, 2 * dictionary->table.slot_count))
        return false;
    dictionary->slots_claimed = dictionary->slots_moved = 0;
    /* Whoever takes a seat's lock after this sees that the table is full, and stays out. */
    for (unsigned i = 0; i < dictionary->seat_count; i++) {
        pthread_mutex_lock(&dictionary->seats[i].mutex);
        pthread_mutex_unlock(&dictionary->seats[i].mutex);
    }
    return true;
}

/* Called with the growth mutex, which it gives up while it moves slots. */
static void move_share(struct dictionary *dictionary)
{
    const size_t first = dictionary->slots_claimed;
    const size_t end = dictionary->slots_claimed =
        min_u64(first + SLOTS_PER_TASK, dictionary->table.slot_count);
    pthread_mutex_unlock(&dictionary->growth_mutex);
    term_table_move(&dictionary->table, first, end, &dictionary->larger);
    pthread_mutex_lock(&dictionary->growth_mutex);

    dictionary->slots_moved += end - first;
    if (dictionary->slots_moved < dictionary->table.slot_count)
        return;
    term_table_free(&dictionary->table);
    dictionary->table.slots = dictionary->larger.slots;
    dictionary->table.slot_count = dictionary->larger.slot_count;
    dictionary->table.shift = dictionary->larger.shift;
    dictionary->larger.slots = NULL;
    atomic_store(&dictionary->entry_limit, entry_limit_of(&dictionary->table));
    pthread_cond_broadcast(&dictionary->grown);
}

static bool grow(struct dictionary *dictionary)
{
    pthread_mutex_lock(&dictionary->growth_mutex);
    const bool ok = dictionary->larger.slots || !is_full(dictionary) || begin_growth(dictionary);
    while (dictionary->larger.slots) {
        if (dictionary->slots_claimed < dictionary->table.slot_count)
            move_share(dictionary);
        else
            pthread_cond_wait(&dictionary->grown, &dictionary->growth_mutex);
    }
    pthread_mutex_unlock(&dictionary->growth_mutex);
    return ok;
}

enum upend_status dictionary_enter(struct dictionary *dictionary, struct dictionary_seat *seat,
                                   struct upend_error *err)
{
    for (;;) {
        pthread_mutex_lock(&seat->mutex);
        if (!is_full(dictionary))
            return UPEND_OK;
        pthread_mutex_unlock(&seat->mutex);
        if (!grow(dictionary))
            return FAIL_MEMORY(err, "the dictionary");
    }
}

void dictionary_leave(struct dictionary *dictionary, struct dictionary_seat *seat)
{
    const size_t uncounted_bytes = seat->long_spellings.used_bytes - seat->counted_long_bytes;
    if (seat->uncounted_entries >= COUNT_EVERY_ENTRIES || uncounted_bytes >= 64 * KIB) {
        atomic_fetch_add(&dictionary->entry_count, seat->uncounted_entries);
        atomic_fetch_add(&dictionary->long_bytes, uncounted_bytes);
        seat->uncounted_entries = 0;
        seat->counted_long_bytes += uncounted_bytes;
    }
    pthread_mutex_unlock(&seat->mutex);
}

uint32_t dictionary_next_id(struct dictionary *dictionary, struct dictionary_seat *seat)
{
    if (seat->next_id == seat->id_end) {
        seat->next_id = atomic_fetch_add(&dictionary->id_limit, ID_BLOCK);
        seat->id_end = seat->next_id + ID_BLOCK;
    }
    return seat->next_id;
}

uint64_t dictionary_peak_bytes(const struct dictionary *dictionary)
{
    /* Just after it has grown, the table has three slots for each entry. The old table is then as large as
     * the vocabulary will be. */
    const uint64_t entries = atomic_load(&dictionary->entry_count);
    const uint64_t slots = max_u64(atomic_load(&dictionary->entry_limit) / 2 * 3, 3 * entries);
    return slots * sizeof(struct slot) + entries * sizeof(struct sort_item) +
           atomic_load(&dictionary->long_bytes);
}

_Static_assert((int)INLINE_MAX_BYTES <= SORT_HELD_MAX_BYTES &&
                   2 * sizeof(struct sort_item) <= 3 * sizeof(struct slot),
               "a table that is not full can serve as the sort's scratch");

struct gathering {
    const struct term_table *table;
    bool has_marked_terms;
    struct sort_item *terms;
    atomic_size_t count;
};

static enum upend_status gather_terms(struct task *task)
{
    struct gathering *gathering = task->context;
    const struct stretch own = task_stretch(task, SLOTS_PER_TASK, gathering->table->slot_count);
    const struct slot *slots = gathering->table->slots + own.first;

    uint16_t holding[SLOTS_PER_TASK];
    size_t count = 0;
    for (size_t i = 0; i < own.end - own.first; i++) {
        const uint64_t high = atomic_load_explicit(&slots[i].high, memory_order_relaxed);
        holding[count] = (uint16_t)i;
        count += (high != 0) & !(high & ALIAS_BIT);
    }
    struct sort_item *out = gathering->terms + atomic_fetch_add(&gathering->count, count);
    for (size_t i = 0; i < count; i++) {
        slot_prefetch_spelling(&slots[holding[min_u64(i + PREFETCH_SLOTS, count - 1)]]);
        const uint64_t high = atomic_load_explicit(&slots[holding[i]].high, memory_order_relaxed);
        struct span term = slot_spelling(&slots[holding[i]], high);
        term.size -= gathering->has_marked_terms && term.data[term.size - 1] == TERM_ONLY_MARK;
        out[i] = sort_item_hold(term, (uint32_t)(high >> ID_SHIFT));
    }
    return UPEND_OK;
}

enum upend_status dictionary_sort(struct dictionary *dictionary, struct crew *crew,
                                  struct vocabulary *vocabulary, struct upend_error *err)
{
    *vocabulary = (struct vocabulary){.capacity = dictionary_id_limit(dictionary)};
    vocabulary->terms = pages_alloc(vocabulary->capacity * sizeof *vocabulary->terms);
    if (!vocabulary->terms)
        return FAIL_MEMORY(err, "the vocabulary");
    struct gathering gathering = {&dictionary->table, dictionary->has_marked_terms, vocabulary->terms, 0};
    TRY(parallel_for(crew, divide_up(dictionary->table.slot_count, SLOTS_PER_TASK), gather_terms, &gathering,
                     err));
    vocabulary->count = gathering.count;
    /* The terms no longer point into the table, and fresh pages are dear. */
    struct term_table *table = &dictionary->table;
    if (vocabulary->count > entry_limit_of(table))
        term_table_free(table);
    TRY(string_sort(crew, vocabulary->terms, (void *)table->slots, vocabulary->count, err));
    term_table_free(table);
    return UPEND_OK;
}

void vocabulary_free(struct vocabulary *vocabulary)
{
    pages_free(vocabulary->terms, vocabulary->capacity * sizeof *vocabulary->terms);
    *vocabulary = (struct vocabulary){0};
}
