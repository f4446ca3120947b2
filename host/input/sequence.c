#include "input/sequence.h"

#include <stdatomic.h>
#include <stdlib.h>

void sequence_init(struct sequence *sequence)
{
    *sequence = (struct sequence){.end = {.previous = &sequence->end, .next = &sequence->end}};
}

void sequence_free(struct sequence *sequence)
{
    for (struct proof *proof = sequence->proofs, *older; proof; proof = older) {
        older = proof->older;
        free(proof);
    }
}

struct proof *sequence_add_proof(struct sequence *sequence, struct proof *outer)
{
    struct proof *proof = malloc(sizeof *proof);
    if (proof)
        *proof = (struct proof){PROOF_PENDING, outer, atomic_exchange(&sequence->proofs, proof)};
    return proof;
}

void spot_insert_before(struct spot *later, struct spot *spot)
{
    spot->previous = later->previous;
    spot->next = later;
    later->previous->next = spot;
    later->previous = spot;
}

void spot_remove(struct spot *spot)
{
    spot->previous->next = spot->next;
    spot->next->previous = spot->previous;
}

bool spot_is_void(const struct spot *spot)
{
    const struct proof *proof = spot->proof;
    while (proof && proof->state != PROOF_FAILED)
        proof = proof->outer;
    return proof;
}

struct proof *spot_pending_proof(const struct spot *spot)
{
    struct proof *proof = spot->proof;
    while (proof && proof->state != PROOF_PENDING)
        proof = proof->outer;
    return proof;
}
