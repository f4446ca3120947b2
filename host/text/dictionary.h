/* The exact dictionary of one run, shared by all threads: it gives each term a small id.
 *
 * Finding a known spelling writes to no shared memory. Threads work through a `struct lookup`
 * each, which holds a private lock while it uses the table. To grow the table, a thread waits
 * out those locks, and then all threads move a share of the slots. */
#ifndef UPEND_TEXT_DICTIONARY_H
#define UPEND_TEXT_DICTIONARY_H
#include "base/arena.h"
#include "base/string_sort.h"
#include "text/long_spelling.h"
#include "text/term_table.h"
#include <pthread.h>

/* Ids for tokens that leave no term. Real ids follow, with a few gaps. */
enum { ID_NO_TERM, ID_TOO_LONG, ID_FIRST_TERM };

/* As a rule one entry is both a term and its own spelling. But the stem of "agreed" is "agre", whose
 * stem is "agr". Such a term is entered with this byte after it, which no UTF-8 holds. */
enum { TERM_ONLY_MARK = 0xff };

/* The most keys that a lookup resolves at once. */
enum { LOOKUP_MAX_KEYS = 1024 };

/* What one thread owns in the dictionary. */
struct dictionary_seat {
    PER_THREAD pthread_mutex_t mutex;
    struct arena long_spellings;
    uint32_t next_id, id_end; /* Ids are claimed in blocks. */
    size_t uncounted_entries; /* Not yet added to the shared counts. */
    size_t counted_long_bytes;
};

struct dictionary {
    struct term_table table;
    struct long_hasher long_hasher;
    struct dictionary_seat *seats;
    unsigned seat_count;
    atomic_bool has_marked_terms; /* Never so without an analyzer, when keys may end in any byte. */

    _Alignas(128) atomic_size_t entry_count; /* Lags a little behind. */
    atomic_size_t entry_limit;
    atomic_size_t long_bytes;
    _Atomic uint32_t id_limit;

    pthread_mutex_t growth_mutex; /* Guards the rest. */
    pthread_cond_t grown;
    struct term_table larger;
    size_t slots_claimed, slots_moved;
};

/* Has room for `expected_terms` and grows from there. On failure *out is NULL. */
UPEND_MUST_CHECK enum upend_status dictionary_create(unsigned threads, size_t expected_terms,
                                                     struct dictionary **out, struct upend_error *err);

/* Brings in a new table's huge pages, before a look-up reads them. */
UPEND_MUST_CHECK enum upend_status dictionary_populate(struct dictionary *dictionary, struct crew *crew,
                                                       struct upend_error *err);

/* Accepts NULL. */
void dictionary_destroy(struct dictionary *dictionary);

/* Between these two, the table stays in place and has room for LOOKUP_MAX_KEYS spellings and
 * their terms. */
UPEND_MUST_CHECK enum upend_status dictionary_enter(struct dictionary *dictionary,
                                                    struct dictionary_seat *seat, struct upend_error *err);
void dictionary_leave(struct dictionary *dictionary, struct dictionary_seat *seat);

/* The id that the seat's next new term gets. Increment seat->next_id once it is used. */
uint32_t dictionary_next_id(struct dictionary *dictionary, struct dictionary_seat *seat);

/* Above every id given out so far. */
static inline uint32_t dictionary_id_limit(const struct dictionary *dictionary)
{
    return atomic_load_explicit(&dictionary->id_limit, memory_order_relaxed);
}

/* The most memory that the present entries can need, through growth and dictionary_sort. */
uint64_t dictionary_peak_bytes(const struct dictionary *dictionary);

/* The terms in byte order, each with its id as the value. Long ones point into the dictionary. */
struct vocabulary {
    struct sort_item *terms;
    size_t count;
    size_t capacity;
};

/* Ends all looking up, and frees the table. Free the vocabulary on failure too. */
UPEND_MUST_CHECK enum upend_status dictionary_sort(struct dictionary *dictionary, struct crew *crew,
                                                   struct vocabulary *vocabulary, struct upend_error *err);
void vocabulary_free(struct vocabulary *vocabulary);

#endif
