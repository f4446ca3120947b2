/* Each format of topics, as a source of records. */
#ifndef UPEND_SEARCH_TOPIC_FORMATS_H
#define UPEND_SEARCH_TOPIC_FORMATS_H
#include "input/fields.h"

struct topic_reading {
    struct span text; /* Valid, padded UTF-8 in which LF ends every line. It may be overwritten. */
    struct fields fields;
    size_t start; /* Of the record in hand, which a failure is about. It never falls. */
    enum upend_status (*take)(struct topic_reading *reading, const struct parsed *topic,
                              struct upend_error *err);
    void *context;
};

UPEND_MUST_CHECK enum upend_status topics_read_json(struct topic_reading *reading, struct upend_error *err);
UPEND_MUST_CHECK enum upend_status topics_read_table(struct topic_reading *reading, bool is_csv,
                                                     struct upend_error *err);
UPEND_MUST_CHECK enum upend_status topics_read_trec(struct topic_reading *reading, struct upend_error *err);

#endif
