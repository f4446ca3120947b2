/* The quick way through a zip file: its directory tells where each member is, so that all threads can
 * inflate. Whatever this does not cover goes to libarchive. */
#ifndef UPEND_INPUT_ZIP_H
#define UPEND_INPUT_ZIP_H
#include "input/entry.h"
#include "input/feed.h"

/* Starts zeroed. Free `name`. */
struct zip_directory {
    struct feed *feed;
    uint64_t start, end;
    struct buffer name;
};

/* Borrows a feed that feed_seek can move. Sets *is_usable if the directory is sound, and its members are in
 * order, apart, not encrypted, and stored or deflated. If not, the feed is back at its start. */
UPEND_MUST_CHECK enum upend_status zip_open(struct zip_directory *directory, struct feed *feed,
                                            bool *is_usable, struct upend_error *err);

UPEND_MUST_CHECK enum upend_status zip_next(struct zip_directory *directory, struct entry *entry,
                                            struct upend_error *err);

/* Adds the filter that unpacks a newly opened member. If its bytes prove wrong, the feed's checks fail. */
UPEND_MUST_CHECK enum upend_status zip_add_filter(struct feed *feed, struct upend_error *err);

#endif
