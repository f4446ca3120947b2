/* Fills one thread's batches: with tokens and their documents, or with keys and their values. */
#ifndef UPEND_ENGINE_BATCHER_H
#define UPEND_ENGINE_BATCHER_H
#include "engine/dispatch.h"
#include "text/lookup.h"

/* Set `mode` and the courier, attach the lookup, and zero the rest. */
struct batcher {
    enum shuffle_mode mode;
    struct courier courier;
    struct portion *portion; /* What is added belongs to it. Flush before changing it. */

    struct batch *batch;
    uint32_t token_count; /* With those that the lookup has yet to resolve. */
    uint32_t piece_count, piece_room;
    bool has_void_ids; /* Some token left no term. */
    struct buffer labels, starts, values;
    struct lookup lookup;
};

/* Adds the tokenizer's window to the document in the portion's last row. */
UPEND_MUST_CHECK enum upend_status
batcher_add_tokens(struct batcher *batcher, const struct tokenizer *tokenizer, struct upend_error *err);

/* Both are padded. */
UPEND_MUST_CHECK enum upend_status batcher_add_pair(struct batcher *batcher, struct span key,
                                                    struct span value, struct upend_error *err);

/* Sends off what has been added. */
UPEND_MUST_CHECK enum upend_status batcher_flush(struct batcher *batcher, struct upend_error *err);

void batcher_free(struct batcher *batcher);

#endif
