/* The map and shuffle of every job: threads read splits, a mapper turns records into tokens or
 * pairs, and the device sorts them. The result comes as one run for each filling of the budget. */
#ifndef UPEND_ENGINE_PIPELINE_H
#define UPEND_ENGINE_PIPELINE_H
#include "engine/batcher.h"
#include "engine/ledger.h"
#include "input/source.h"

/* A thread's state. It is the context of the mapper's `take`. */
struct worker {
    PER_THREAD struct batcher batcher;
    struct tokenizer tokenizer;
    struct reader reader;
    struct pipeline *pipeline;
    unsigned number;
    double map_seconds;
};

struct mapper {
    enum shuffle_mode mode;
    /* Of the workers' tokenizers. It makes terms, unless mode is SHUFFLE_SORT. */
    const struct analyzer *analyzer;
    enum upend_status (*take)(void *worker, const struct record *record, struct upend_error *err);
    enum upend_status (*end_split)(struct worker *worker, struct upend_error *err); /* Optional. */
    /* Optional. May fail the job after a run is read, before its rejects are recorded. */
    enum upend_status (*check)(const struct pipeline *pipeline, struct upend_error *err);
    void *context;
};

/* Starts zeroed, apart from `shard`. It is large: allocate it. */
struct pipeline {
    struct upend_shard shard;
    struct job *job;
    struct mapper mapper;
    struct listing listing;
    struct reading reading;
    struct source source;
    struct ledger ledger;
    struct dispatch dispatch;
    struct worker *workers;
    unsigned cores;
    uint64_t run_budget_bytes;
    size_t expected_terms;
    uint32_t most_ids; /* Of the runs before. */

    struct run *run; /* The one being filled. */
    atomic_uint_least64_t run_bytes;
    atomic_bool run_is_full;
    struct long_turn long_turn;
    atomic_size_t longest_bytes; /* Of the long records so far. */
    pthread_mutex_t progress_mutex;
    uint64_t done_bytes;
};

/* Checks the options and lists the input. Jobs of pairs read lines of bytes. Close the pipeline on failure
 * too. */
UPEND_MUST_CHECK enum upend_status pipeline_open(struct pipeline *pipeline, struct job *job,
                                                 const struct upend_input *input, struct mapper mapper,
                                                 struct upend_error *err);

/* Fills a zeroed run and records the rejects whose turn has come. Free the run on failure too. */
UPEND_MUST_CHECK enum upend_status pipeline_next_run(struct pipeline *pipeline, struct run *run,
                                                     struct upend_error *err);

/* Frees the threads' buffers and the device, and reports on them. The listing stays. */
void pipeline_stop(struct pipeline *pipeline);

/* The failure of a job that found none of `what`, with the likely reason. */
UPEND_MUST_CHECK enum upend_status pipeline_fail_empty(const struct pipeline *pipeline, const char *what,
                                                       struct upend_error *err);

void pipeline_close(struct pipeline *pipeline);

#endif
