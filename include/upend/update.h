/* Changing an index, and joining several. After each call every reader answers as if the index had been
 * built afresh. A failure, or a crash, leaves the index as it was. One writer at a time may change an index;
 * readers go on with the state that they opened. */
#ifndef UPEND_UPDATE_H
#define UPEND_UPDATE_H
#include "index.h"

UPEND_BEGIN_API

/* Appends the input's documents, under the index's own analysis and options. A name that is present is
 * rejected; with `replace`, the old document goes instead. */
UPEND_MUST_CHECK enum upend_status upend_add(const char *index, const struct upend_input *input, bool replace,
                                             const struct upend_work *work, struct upend_report *report,
                                             struct upend_error *err);

/* An unknown name is rejected: see report->rejected. `as_printed` is that of upend_index_show. The names
 * count towards the budget, and may take a third of it. */
UPEND_MUST_CHECK enum upend_status upend_delete(const char *index, struct upend_strings names,
                                                bool as_printed, const struct upend_work *work,
                                                struct upend_report *report, struct upend_error *err);

struct upend_merge_output {
    const char *folder; /* NULL compacts the only index in place. */
    bool overwrite;
    bool partial;      /* Allow shards to be missing. The result can be merged with the others later. */
    bool keep_rejects; /* Start its _REJECTS with those of the inputs, which are not reported again. */
};

/* Joins indexes in the order given, and shards in the order of their numbers. A document that repeats an
 * earlier one's name is rejected. Never uses OpenCL. */
UPEND_MUST_CHECK enum upend_status upend_merge(struct upend_strings indexes,
                                               const struct upend_merge_output *output,
                                               const struct upend_work *work, struct upend_report *report,
                                               struct upend_error *err);

UPEND_END_API

#endif
