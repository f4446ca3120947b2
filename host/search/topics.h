/* Reads a file of topics: TSV, CSV, JSON, or the SGML and XML of TREC. */
#ifndef UPEND_SEARCH_TOPICS_H
#define UPEND_SEARCH_TOPICS_H
#include "base/arena.h"
#include "base/parallel.h"
#include "base/span_set.h"
#include "upend/search.h"

struct topic {
    struct span id;   /* As a run writes it: distinct, not empty, and without white space. Padded. */
    struct span text; /* Valid UTF-8. */
    uint64_t line;
};

/* Starts zeroed. Free it on failure too. */
struct topic_list {
    struct buffer topics; /* struct topic */
    struct span_set ids;
    struct arena arena;
};

/* The first bad topic, or none at all, gives UPEND_ERR_INPUT and "FILE:LINE: cause". */
UPEND_MUST_CHECK enum upend_status topics_read(struct topic_list *list, const struct upend_topics *source,
                                               const struct crew *crew, struct upend_error *err);

/* The same from the file's bytes, uncompressed. */
UPEND_MUST_CHECK enum upend_status topics_parse(struct topic_list *list, const struct upend_topics *source,
                                                struct span bytes, struct upend_error *err);

/* Puts the file and the line before the message. */
void topics_place_error(const struct upend_topics *source, uint64_t line, struct upend_error *err);

void topic_list_free(struct topic_list *list);

#endif
