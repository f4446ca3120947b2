/* Drives a shuffler with made-up batches and compares what it delivers with qsort's answer. */
#ifndef UPEND_TESTS_DEVICE_RIG_H
#define UPEND_TESTS_DEVICE_RIG_H
#include "device/shuffler.h"

struct pair_list {
    uint64_t *pairs;
    size_t count, room;
};

/* Nothing here asserts, so a rig may run on any thread. */
struct rig {
    struct shuffler *shuffler;
    uint32_t max_tokens;
    uint32_t *terms, *piece_ends;
    struct shuffle_batch batch;
    uint64_t random;

    struct pair_list expected, delivered; /* Of all batches since the last rig_verify. */
    size_t call_count;
    size_t submitted_count;
    struct rig_batch {
        enum shuffle_mode mode;
        size_t expected_count, delivered_count;
    } submitted[16];
};

enum { RIG_MAX_BATCHES = sizeof((struct rig *)0)->submitted / sizeof(struct rig_batch) };

/* What rig_verify returns when a shuffler gave wrong pairs without failing. */
#define RIG_WRONG_PAIRS UPEND_ERR_DAMAGED

/* Opens the CPU device, or a GPU if UPEND_TEST_GPU is set. `tuning` stays
 * in UPEND_TUNING. */
UPEND_MUST_CHECK enum upend_status rig_open_device(const char *tuning, unsigned threads, struct device **out,
                                                   struct upend_error *err);

/* Call rig_close even after a failure. */
UPEND_MUST_CHECK enum upend_status rig_open(struct rig *rig, struct device *device, uint32_t max_tokens,
                                            uint64_t seed, struct upend_error *err);
void rig_close(struct rig *rig);

/* Makes the batch: skewed terms below term_limit, in pieces of `shortest` to `longest` tokens. */
void rig_fill(struct rig *rig, uint32_t token_count, uint32_t term_limit, uint32_t shortest,
              uint32_t longest);

UPEND_MUST_CHECK enum upend_status rig_submit(struct rig *rig, enum shuffle_mode mode,
                                              struct upend_error *err);

/* Drains the shuffler and compares everything submitted. */
UPEND_MUST_CHECK enum upend_status rig_verify(struct rig *rig, struct upend_error *err);

/* Submits the batch in each mode and verifies it. */
UPEND_MUST_CHECK enum upend_status rig_check(struct rig *rig, struct upend_error *err);

#endif
