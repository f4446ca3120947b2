/* One JSON object as a record. */
#ifndef UPEND_INPUT_JSONL_H
#define UPEND_INPUT_JSONL_H
#include "input/fields.h"
#include "input/unescape.h"

/* One per thread. Starts zeroed. */
struct jsonl_parser {
    struct simdjson_parser *simdjson;
    unescape_fn *unescape;
    struct buffer scratch;
};

/* `line` is padded. A bad record gives UPEND_ERR_INPUT with the cause; if that is invalid UTF-8,
 * *is_utf8 becomes false and the message is left to the caller. The result lasts until the next call. */
UPEND_MUST_CHECK enum upend_status jsonl_parse(struct jsonl_parser *parser, const struct fields *fields,
                                               struct span line, struct parsed *parsed, bool *is_utf8,
                                               struct upend_error *err);

UPEND_MUST_CHECK enum upend_status jsonl_fail_too_deep(struct upend_error *err);

void jsonl_parser_free(struct jsonl_parser *parser);

#endif
