/* libarchive over a feed: tar, zip from front to back, and Unix compress. */
#ifndef UPEND_INPUT_UNPACKER_H
#define UPEND_INPUT_UNPACKER_H
#include "input/entry.h"
#include "input/feed.h"

enum unpacker_kind { UNPACKER_TAR, UNPACKER_ZIP, UNPACKER_COMPRESS };

struct unpacker;

/* Borrows the feed. Destroy the unpacker on failure too. */
UPEND_MUST_CHECK enum upend_status unpacker_create(struct feed *feed, enum unpacker_kind kind,
                                                   struct unpacker **unpacker, struct upend_error *err);
void unpacker_destroy(struct unpacker *unpacker);

/* UPEND_ERR_INPUT tells of members that are lost. Others may follow. */
UPEND_MUST_CHECK enum upend_status unpacker_next(struct unpacker *unpacker, struct entry *entry,
                                                 struct upend_error *err);

/* Opens `member` on the bytes of the entry in hand. If they prove wrong, its checks fail. */
void unpacker_open_member(struct unpacker *unpacker, const struct input_file *file, struct feed *member);

/* Adds a filter that undoes Unix compress. */
UPEND_MUST_CHECK enum upend_status unpacker_add_compress(struct feed *feed, struct upend_error *err);

#endif
