/* All document names of an index, ready to be copied into lines. */
#ifndef UPEND_OUTPUT_NAMES_H
#define UPEND_OUTPUT_NAMES_H
#include "index/index.h"
#include "output/style.h"

/* Starts zeroed. */
struct name_list {
    size_t count;
    struct span *written; /* As the shape writes them. Padded. */
    uint32_t *ranks;      /* Each name's position in byte order, if asked for. */
    uint64_t written_bytes;
    struct name_loader *loaders;
    unsigned loader_count;
};

/* Ranks follow the written names where those are part of the key. Free the list on failure too. */
UPEND_MUST_CHECK enum upend_status name_list_load(struct name_list *names, const struct upend_index *index,
                                                  const struct line_shape *shape, bool with_ranks,
                                                  struct crew *crew, struct upend_error *err);
void name_list_free(struct name_list *names);

#endif
