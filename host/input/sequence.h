/* Input order. Threads read several streams at once, so splits are not made in order. Each has a spot in one
 * list, where the input that is still to be read holds spots too. */
#ifndef UPEND_INPUT_SEQUENCE_H
#define UPEND_INPUT_SEQUENCE_H
#include <stdbool.h>

/* The fate of bytes that were read before their checksum. It is written by the thread that reads the stream,
 * and looked at once all threads rest. */
struct proof {
    enum { PROOF_PENDING, PROOF_SOUND, PROOF_FAILED } state;
    struct proof *outer; /* Of the stream around this one, or NULL. */
    struct proof *older; /* For freeing. */
};

/* A part of its owner, which `kind` tells. */
struct spot {
    struct spot *previous, *next;
    enum { SPOT_LANE, SPOT_SPLIT, SPOT_PASSAGE } kind;
    struct proof *proof; /* NULL if it needs none. */
};

struct sequence {
    struct spot end; /* Of a ring. */
    _Atomic(struct proof *) proofs;
};

void sequence_init(struct sequence *sequence);

/* Frees the proofs. Spots belong to their owners. */
void sequence_free(struct sequence *sequence);

/* NULL when memory is short. Threads may call it at once. */
struct proof *sequence_add_proof(struct sequence *sequence, struct proof *outer);

void spot_insert_before(struct spot *later, struct spot *spot);
void spot_remove(struct spot *spot);

/* Whether a checksum has failed, so that what was read there must leave no trace. */
bool spot_is_void(const struct spot *spot);

/* The innermost proof that it still waits for, or NULL. */
struct proof *spot_pending_proof(const struct spot *spot);

#endif
