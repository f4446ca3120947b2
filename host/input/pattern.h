/* Shell patterns over paths, where a component `**` stands for any number of folders. */
#ifndef UPEND_INPUT_PATTERN_H
#define UPEND_INPUT_PATTERN_H
#include "upend/job.h"

bool pattern_matches(const char *pattern, const char *path);

/* --include and --exclude. As in .gitignore, a pattern without a slash is tried on the last component
 * alone. A folder need not be included. */
bool patterns_leave_out(struct upend_strings include, struct upend_strings exclude, const char *relative_path,
                        bool is_folder);

#endif
