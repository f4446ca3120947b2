/* The members of a tar or zip archive in the order in which they are stored, and a walk's rules for them. */
#ifndef UPEND_INPUT_CONTAINER_H
#define UPEND_INPUT_CONTAINER_H
#include "input/reading.h"
#include "input/signature.h"
#include "input/unpacker.h"
#include "input/zip.h"

enum { ARCHIVE_MAX_DEPTH = 4 };

/* Starts zeroed. */
struct container {
    const struct reading *reading;
    struct feed *feed;
    struct unpacker *unpacker; /* NULL if the zip directory serves. */
    struct zip_directory directory;
    struct buffer path; /* Of the member in hand. */
};

/* Borrows a feed that is at the archive's start. Close the container on failure too. */
UPEND_MUST_CHECK enum upend_status container_open(struct container *container, const struct reading *reading,
                                                  struct feed *feed, enum signature signature,
                                                  struct upend_error *err);

/* The next member that is no folder; at the end, its path is NULL. Its strings last until the next call, and
 * its name is its path within the archive. UPEND_ERR_INPUT tells of members that are lost; others may follow.
 */
UPEND_MUST_CHECK enum upend_status container_next(struct container *container, struct input_file *member,
                                                  struct upend_error *err);

/* A member without a size must be the one in hand, and be read before the next. */
UPEND_MUST_CHECK enum upend_status container_open_member(const struct container *container,
                                                         const struct input_file *member, struct feed *feed,
                                                         struct upend_error *err);

void container_close(struct container *container);

#endif
