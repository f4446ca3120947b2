/* Tells a downloaded data set from any other tree of files. It holds tables or JSON, and besides only
 * companions such as a README, archives, which are judged by themselves, and files that are skipped. */
#ifndef UPEND_INPUT_DATA_SET_H
#define UPEND_INPUT_DATA_SET_H
#include "base/span_set.h"
#include "input/feed.h"

/* What has been seen of a tree. Starts zeroed. Files are known by their names within it. */
struct census {
    bool has_table, has_text;
    struct span_set corpus_folders; /* Those with a corpus.jsonl. */
    struct arena arena;
};

/* Counts a file by its name. Sets *needs_content if that does not tell. */
UPEND_MUST_CHECK enum upend_status census_add_name(struct census *census, const char *name,
                                                   bool *needs_content, struct upend_error *err);

/* Counts a newly opened file by its first bytes. */
UPEND_MUST_CHECK enum upend_status census_add_content(struct census *census, struct feed *feed,
                                                      struct upend_error *err);

/* Whether the census can change how a file of this name is read. */
bool census_concerns(const char *name);

/* If the tree is a data set, sets the origin of its file, and `skip` for a companion. */
void census_apply(const struct census *census, struct input_file *file);

void census_free(struct census *census);

/* Applies all this to the files from `first` on, which one walk found. */
UPEND_MUST_CHECK enum upend_status data_set_recognize(struct listing *listing, size_t first,
                                                      struct crew *crew, struct upend_error *err);

#endif
