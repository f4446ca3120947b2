/* The decompression libraries behind one interface. A stream is a row of members: gzip's members,
 * zstd's frames, or whole zlib, bzip2 or xz streams. */
#ifndef UPEND_INPUT_CODEC_H
#define UPEND_INPUT_CODEC_H
#include "base/span.h"

enum codec_outcome { CODEC_GOES_ON, CODEC_MEMBER_ENDS, CODEC_DAMAGED, CODEC_NO_MEMORY };

struct codec_step {
    struct span in; /* Below 4 GiB, like `room`. It begins with what the step before left unconsumed. */
    uint8_t *out;
    size_t room;
    size_t consumed, written; /* Set by the step. */
    bool has_reached_end;     /* With CODEC_DAMAGED: the member is all written, but its checksum is wrong. */
};

struct codec {
    bool (*begins_member)(struct span bytes);
    void *(*create)(void); /* NULL when memory is short. */
    void (*destroy)(void *state);
    /* After CODEC_MEMBER_ENDS, the member is checked and written, and the next step begins another. */
    enum codec_outcome (*step)(void *state, struct codec_step *step);
    size_t (*window_bytes)(const void *state); /* Optional: what the member in hand makes it hold. */
};

extern const struct codec codec_gzip, codec_zlib, codec_zstd, codec_bzip2, codec_xz;

/* Bare deflate data, which has neither a signature nor a checksum. */
extern const struct codec codec_deflate;

#endif
