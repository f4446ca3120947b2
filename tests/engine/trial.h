/* Runs jobs on a corpus in the working folder, and compares their results with the naive indexer's. */
#ifndef UPEND_TESTS_ENGINE_TRIAL_H
#define UPEND_TESTS_ENGINE_TRIAL_H
#include "corpus.h"
#include "upend/text.h"

#define INDEX_PATH "index"

/* Work for the CPU device, or for a GPU if UPEND_TEST_GPU is set. `tuning` stays in UPEND_TUNING. */
struct upend_work trial_work(unsigned threads, const char *tuning);

struct upend_input trial_input(const struct corpus *corpus);

/* Builds INDEX_PATH afresh. If that succeeds, the index, the report and the rejects must be right. */
UPEND_MUST_CHECK enum upend_status trial_build(const struct corpus *corpus, struct upend_work work,
                                               struct upend_report *report, struct upend_error *err);

/* The same, and it must succeed. Returns the number of runs. */
uint64_t assert_builds(const struct corpus *corpus, unsigned threads, const char *tuning);

/* output->folder holds the right parts. */
void assert_text_is_right(const struct corpus *corpus, enum upend_text_stage stage,
                          const struct upend_text_output *output);

/* Dumps INDEX_PATH to output->folder, and compares. */
void assert_dumps(const struct corpus *corpus, enum upend_text_stage stage,
                  const struct upend_text_output *output, const struct upend_work *work);

#endif
