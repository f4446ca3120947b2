/* Holds a file's lists until its documents are known, and gives them back in the order of their terms. They
 * gather in memory, and each full run is sorted and spilled as a scratch segment. */
#ifndef UPEND_EXCHANGE_LIST_STORE_H
#define UPEND_EXCHANGE_LIST_STORE_H
#include "base/string_sort.h"
#include "exchange/ciff_file.h"
#include "exchange/spool.h"
#include "index/term_merge.h"

struct stored_list {
    struct span term, bytes; /* Both padded. */
    struct section place;    /* In the spool, if the list lies there. */
    uint64_t offset;         /* Of its message. */
};

/* Starts zeroed. */
struct list_store {
    struct job *job;
    const struct ciff_file *file;
    struct spool spool;

    struct sort_item *items;
    size_t item_count, item_room;
    uint64_t run_bytes;
    atomic_uint_least64_t used_bytes;
    struct store_thread *threads;
    struct buffer share_ends; /* size_t: of the sorted run's items. */

    struct buffer spills; /* struct segment */
    struct term_ranges ranges;
};

/* Free the store on failure too. */
UPEND_MUST_CHECK enum upend_status list_store_init(struct list_store *store, struct job *job,
                                                   const struct ciff_file *file, struct upend_error *err);

/* The lists that the run can still take; 0 if it must be spilled. */
size_t list_store_room(const struct list_store *store);

/* Threads may fill items at once, which they have claimed by raising item_count. An empty term leaves the
 * list out. */
UPEND_MUST_CHECK enum upend_status list_store_put(struct list_store *store, unsigned worker, size_t item,
                                                  const struct stored_list *list, struct upend_error *err);

/* Adds what a thread has put since its last call to what the run holds. */
void list_store_settle(struct list_store *store, unsigned worker);

UPEND_MUST_CHECK enum upend_status list_store_spill(struct list_store *store, struct upend_error *err);

/* Ends adding, and cuts the lists into *share_count shares. */
UPEND_MUST_CHECK enum upend_status list_store_seal(struct list_store *store, size_t *share_count,
                                                   struct upend_error *err);

typedef enum upend_status stored_list_fn(struct task *task, const struct stored_list *list,
                                         struct table_builder *builder);

/* Passes on the lists of share task->item, with `bytes` set for spooled ones too. A term that has two lists
 * is an error, here or earlier. */
UPEND_MUST_CHECK enum upend_status list_store_visit(const struct list_store *store, struct task *task,
                                                    stored_list_fn *visit, struct table_builder *builder);

void list_store_free(struct list_store *store);

#endif
