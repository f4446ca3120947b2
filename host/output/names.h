/* The document names of an index, ready to be copied into lines. */
#ifndef UPEND_OUTPUT_NAMES_H
#define UPEND_OUTPUT_NAMES_H
#include "base/small_span.h"
#include "base/stash.h"
#include "index/index.h"
#include "output/style.h"

/* Starts zeroed. */
struct name_list {
    size_t count;
    const struct line_shape *shape;
    uint64_t bytes; /* About what they take together. */

    /* If they fit the allowance: */
    struct small_span *written; /* As the shape writes them. Padded. */
    uint32_t *ranks;            /* Each name's position in byte order, if asked for. */
    struct name_loader *loaders;
    unsigned loader_count;

    /* If not, each is sized(name) in the stash. */
    struct stash stash;
    unsigned group_bits;
    struct buffer group_starts; /* uint64_t: for every 2^group_bits names, and for the end. */
};

/* Ranks follow the written names where those are part of the key. Free the list on failure too. */
UPEND_MUST_CHECK enum upend_status name_list_load(struct name_list *names, const struct upend_index *index,
                                                  const struct line_shape *shape, bool with_ranks,
                                                  struct crew *crew, struct allowance allowance,
                                                  struct upend_error *err);
void name_list_free(struct name_list *names);

/* Starts to bring the documents' names into the cache. */
void name_list_prefetch(const struct name_list *names, const struct posting_block *block);

/* For a list without `written`. One per thread; starts zeroed. Its results are padded, and last until its
 * next use. */
struct name_fetcher {
    struct stash_window window;
    struct buffer written;
};

UPEND_MUST_CHECK enum upend_status name_fetch(const struct name_list *names, struct name_fetcher *fetcher,
                                              uint32_t document, struct span *name, struct upend_error *err);

/* Turns a name into what the shape writes. */
UPEND_MUST_CHECK enum upend_status name_escape(const struct name_list *names, struct name_fetcher *fetcher,
                                               struct span *name, struct upend_error *err);
void name_fetcher_free(struct name_fetcher *fetcher);

#endif
