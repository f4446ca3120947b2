/* PCRE2 with its JIT. A pattern sees characters in valid UTF-8, and bytes in anything else. */
#ifndef UPEND_GROUP_REGEX_H
#define UPEND_GROUP_REGEX_H
#include "base/buffer.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Immutable once compiled, so threads share it. Starts zeroed. */
struct regex {
    pcre2_code *code;
    pcre2_code *for_bytes; /* If set, `code` serves valid UTF-8 only. */
};

/* UPEND_ERR_USAGE sets *offset to the place of the fault. Free the regex on failure too. */
UPEND_MUST_CHECK enum upend_status regex_compile(struct regex *regex, struct span pattern, size_t *offset,
                                                 struct upend_error *err);
void regex_free(struct regex *regex);

/* The group with this name or number, or -1. */
int regex_group(const struct regex *regex, struct span name);

/* One per thread and regex. Starts zeroed. */
struct matcher {
    pcre2_match_data *data;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
};

/* Subjects are padded. These give UPEND_ERR_INPUT when a match passes one of PCRE2's limits. */
UPEND_MUST_CHECK enum upend_status regex_match(const struct regex *regex, struct matcher *matcher,
                                               struct span subject, bool *matches, struct upend_error *err);
UPEND_MUST_CHECK enum upend_status regex_replace(const struct regex *regex, struct matcher *matcher,
                                                 struct span subject, struct span replacement,
                                                 struct buffer *out, struct upend_error *err);

/* After a match. A group that took no part is empty. */
struct span matcher_group(const struct matcher *matcher, struct span subject, int group);

void matcher_free(struct matcher *matcher);

#endif
