/* Turns a passage of a run into the term table of a segment: each term, in byte order, with one list made
 * from all of its pairs. */
#ifndef UPEND_ENGINE_REDUCE_H
#define UPEND_ENGINE_REDUCE_H
#include "base/small_span.h"
#include "engine/job.h"
#include "engine/run.h"
#include "index/segment_writer.h"

struct reducer {
    size_t entry_bytes;
    /* Writes an entry for each pair of the stretch to entries[places[pair_term(pair) - first_id]++]. */
    void (*scatter)(const struct slab *slab, struct stretch pairs, uint32_t *places, uint32_t first_id,
                    void *entries);
    /* Makes one term's entries, which are in input order, into a list in `arena`. An empty list
     * drops the term. False when memory is short. Entries past `count` may be read, up to REDUCE_READ_AHEAD.
     */
    bool (*encode)(void *context, unsigned worker, const void *entries, size_t count, struct arena *arena,
                   struct small_span *list);
    void *context;
    bool has_positions;
};

enum { REDUCE_READ_AHEAD = 32 };

/* Frees the run's portions on the way, unless a later passage has tokens. */
UPEND_MUST_CHECK enum upend_status reduce_passage(struct job *job, struct run *run, size_t passage,
                                                  struct reducer reducer, struct segment_writer *writer,
                                                  struct upend_error *err);

#endif
