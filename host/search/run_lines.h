/* The lines of a TREC run: TOPIC Q0 DOCUMENT RANK SCORE upend. */
#ifndef UPEND_SEARCH_RUN_LINES_H
#define UPEND_SEARCH_RUN_LINES_H
#include "base/buffer.h"
#include "search/searcher.h"

/* The topic's id and each hit's name are padded. A score has six decimals, or under 0.001 six digits. */
void run_lines_append(struct buffer *lines, struct span topic, struct hits hits, const struct span *names);

#endif
