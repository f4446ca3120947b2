/* A large file or an archive that is open. One thread at a time takes a step in it, which yields a split. */
#ifndef UPEND_INPUT_STREAM_H
#define UPEND_INPUT_STREAM_H
#include "input/decompress.h"
#include "input/members.h"
#include "input/reader.h"

enum stream_state {
    STREAM_NEW,
    STREAM_BLOCKS,
    STREAM_MEMBERS,
    STREAM_RANGES, /* Threads read it by themselves, from `offset` on. */
    STREAM_OVER,
};

/* Where a block began to depend on a member that was not yet checked. */
struct checkpoint {
    uint64_t large_members; /* That member's number. */
    struct layout layout;
    bool is_first;
    uint64_t offset;
    struct buffer bytes; /* From there to the member's start. */
};

/* Set the first group, and zero the rest. */
struct stream {
    const struct reading *reading;
    struct sequence *sequence;
    uint32_t file;
    struct proof *outer;   /* Of the streams around it. */
    struct stream *lender; /* The archive that has opened `feed`, if any. */

    enum stream_state state;
    struct feed feed;
    uint64_t counted_bytes; /* Of the file on disk. */
    struct layout layout, first_layout;
    bool is_first;
    uint64_t offset;
    struct members members;

    struct proof *whole; /* For all that it yields. */
    struct proof *part;  /* For what follows the checkpoint. */
    struct checkpoint checkpoint;
    enum resumption resumption; /* After the last damage. With STREAM_NEW, the start is lost. */
};

/* Opens the file, cuts a block for the reader, or fills the zeroed batch with members. Sets the proof of the
 * notes' spot. */
UPEND_MUST_CHECK enum upend_status stream_step(struct stream *stream, size_t target_bytes,
                                               struct reader *reader, struct member_batch *batch,
                                               struct split_notes *notes, struct upend_error *err);

void stream_free(struct stream *stream);

#endif
