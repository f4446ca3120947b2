/* Shell patterns over paths, where a component `**` stands for any number of folders. */
#ifndef UPEND_INPUT_PATTERN_H
#define UPEND_INPUT_PATTERN_H
#include "upend/job.h"

bool pattern_matches(const char *pattern, const char *path);

/* As in .gitignore: a pattern without a slash is tried on the last component alone. */
bool patterns_match(struct upend_strings patterns, const char *relative_path);

#endif
