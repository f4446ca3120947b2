/* The document names that stage two knows beforehand, in their order. */
#ifndef UPEND_GROUP_KNOWN_NAMES_H
#define UPEND_GROUP_KNOWN_NAMES_H
#include "base/arena.h"
#include "base/span_set.h"
#include <stdio.h>

/* Starts zeroed. Threads may search it at once. */
struct known_names {
    struct span_set names; /* Padded. */
    /* How a name comes back from stage-one text, where that is not the name itself. */
    struct span_set aliases;
    struct buffer alias_targets; /* size_t */
    struct arena arena;
    struct buffer scratch;
};

/* A name that is already known keeps its place. */
UPEND_MUST_CHECK enum upend_status known_names_add(struct known_names *known, struct span name,
                                                   struct upend_error *err);

/* Reads one name a line, in the form of `_DOCUMENTS`. */
UPEND_MUST_CHECK enum upend_status known_names_read(struct known_names *known, FILE *file, const char *path,
                                                    struct upend_error *err);

/* How many known names the text can stand for, and one of them in *number. */
unsigned known_names_find(const struct known_names *known, struct span text, bool is_json, size_t *number);

void known_names_free(struct known_names *known);

#endif
