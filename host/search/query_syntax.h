/* The query language, which docs/search.md describes. */
#ifndef UPEND_SEARCH_QUERY_SYNTAX_H
#define UPEND_SEARCH_QUERY_SYNTAX_H
#include "search/query_builder.h"

enum { QUERY_MAX_BRACKETS = 32 };

/* The tree lasts until the builder's next query. Any fault of the text gives UPEND_ERR_USAGE. */
UPEND_MUST_CHECK enum upend_status query_parse(struct query_builder *builder, struct span text, bool is_plain,
                                               struct query *root, struct upend_error *err);

#endif
