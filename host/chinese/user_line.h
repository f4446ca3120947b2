/* One line of a user dictionary: WORD [FREQUENCY] [TAG]. */
#ifndef UPEND_CHINESE_USER_LINE_H
#define UPEND_CHINESE_USER_LINE_H
#include "base/span.h"

/* For a frequency and for the sum of all. */
#define FREQUENCY_LIMIT UINT64_C(1000000000000000000)

struct user_line {
    struct span word; /* Empty on a blank line. */
    bool has_frequency;
    uint64_t frequency; /* FREQUENCY_LIMIT stands for anything greater too. */
};

/* Returns what is wrong with the line, or NULL. */
const char *user_line_parse(struct span text, struct user_line *line);

#endif
