#include "engine/batcher.h"

/* Keeps the 32-bit offsets of values, and of the lookup's long keys, far from their limit. */
#define BATCH_MAX_BYTES (64 * MIB)

static enum upend_status resolve(struct batcher *batcher, struct upend_error *err)
{
    if (!batcher->batch && !(batcher->batch = batch_create(batcher->courier.dispatch)))
        return FAIL_MEMORY(err, "a batch");
    const size_t count = batcher->lookup.count;
    uint32_t *ids = batcher->batch->terms + batcher->token_count - count;
    TRY(lookup_resolve(&batcher->lookup, ids, err));
    uint32_t wrapped = 0; /* Ids are below 2^31, so only a void one sets the top bit. */
    for (size_t i = 0; i < count; i++)
        wrapped |= ids[i] - ID_FIRST_TERM;
    batcher->has_void_ids |= wrapped >> 31;
    return UPEND_OK;
}

/* Tokens without a term go through the device like any other, but are no part of a length. */
static void discount_void_ids(const struct batcher *batcher)
{
    const struct batch *batch = batcher->batch;
    struct document_row *rows = BUFFER_ITEMS(&batcher->portion->rows, struct document_row);
    for (uint32_t piece = 0, at = 0; piece < batcher->piece_count; piece++) {
        uint32_t voids = 0, too_long = 0;
        for (; at < batch->piece_ends[piece]; at++) {
            voids += batch->terms[at] < ID_FIRST_TERM;
            too_long += batch->terms[at] == ID_TOO_LONG;
        }
        struct document_row *row = &rows[BUFFER_ITEMS(&batcher->labels, uint32_t)[piece]];
        row->length -= voids;
        row->long_tokens += too_long;
    }
}

static struct pile *add_pile(const struct batcher *batcher)
{
    struct arena *arena = batcher->courier.arena;
    struct pile *pile = arena_alloc(arena, sizeof *pile);
    if (!pile || batcher->labels.failed || batcher->starts.failed || batcher->values.failed)
        return NULL;
    pile->labels = arena_copy(arena, batcher->labels.data, batcher->labels.size);
    pile->label_count = BUFFER_COUNT(&batcher->labels, uint32_t);
    pile->starts =
        batcher->starts.size ? arena_copy(arena, batcher->starts.data, batcher->starts.size) : NULL;
    pile->values = arena_copy(arena, batcher->values.data, batcher->values.size);
    struct portion *portion = batcher->portion;
    *(portion->last_pile ? &portion->last_pile->next : &portion->first_pile) = pile;
    portion->last_pile = pile;
    return pile->labels && pile->values && (pile->starts || !batcher->starts.size) ? pile : NULL;
}

enum upend_status batcher_flush(struct batcher *batcher, struct upend_error *err)
{
    if (!batcher->token_count)
        return UPEND_OK;
    TRY(resolve(batcher, err));
    struct shuffle_batch *contents = &batcher->batch->contents;
    contents->mode = batcher->mode;
    contents->token_count = batcher->token_count;
    contents->piece_count = batcher->piece_count;
    contents->term_limit = dictionary_id_limit(batcher->lookup.dictionary);
    contents->tag = add_pile(batcher);
    if (!contents->tag)
        return FAIL_MEMORY(err, "a batch");
    if (batcher->has_void_ids)
        discount_void_ids(batcher);

    batcher->portion->counts.tokens += batcher->token_count;
    batcher->token_count = batcher->piece_count = batcher->piece_room = 0;
    batcher->labels.size = batcher->starts.size = batcher->values.size = 0;
    batcher->has_void_ids = false;
    return courier_send(&batcher->courier, &batcher->batch, err);
}

/* Makes room for at least one token in the batch and in the lookup. */
static inline enum upend_status make_room(struct batcher *batcher, struct upend_error *err)
{
    if (batcher->token_count == batcher->courier.dispatch->max_tokens)
        return batcher_flush(batcher, err);
    return batcher->lookup.count == LOOKUP_MAX_KEYS ? resolve(batcher, err) : UPEND_OK;
}

static enum upend_status begin_piece(struct batcher *batcher, uint32_t row, struct upend_error *err)
{
    if (batcher->piece_count == BATCH_MAX_PIECES)
        TRY(batcher_flush(batcher, err));
    if (!batcher->batch)
        TRY(resolve(batcher, err));
    buffer_append(&batcher->labels, &row, sizeof row);
    if (batcher->mode == SHUFFLE_LOCATE)
        buffer_append(&batcher->starts, &batcher->portion->last_row_tokens, sizeof(uint64_t));
    batcher->piece_count++;
    batcher->piece_room = PIECE_MAX_TOKENS;
    return buffer_check(&batcher->labels, "a batch", err);
}

enum upend_status batcher_add_tokens(struct batcher *batcher, const struct tokenizer *tokenizer,
                                     struct upend_error *err)
{
    const uint32_t row = (uint32_t)BUFFER_COUNT(&batcher->portion->rows, struct document_row) - 1;
    BUFFER_ITEMS(&batcher->portion->rows, struct document_row)[row].length += tokenizer->count;
    for (size_t first = 0; first < tokenizer->count;) {
        TRY(make_room(batcher, err));
        if (!batcher->piece_room || BUFFER_ITEMS(&batcher->labels, uint32_t)[batcher->piece_count - 1] != row)
            TRY(begin_piece(batcher, row, err));
        const uint64_t room = min_u64(batcher->courier.dispatch->max_tokens - batcher->token_count,
                                      min_u64(LOOKUP_MAX_KEYS - batcher->lookup.count, batcher->piece_room));
        const uint32_t count = (uint32_t)min_u64(tokenizer->count - first, room);
        lookup_queue_tokens(&batcher->lookup, tokenizer, first, first + count);
        first += count;
        batcher->portion->last_row_tokens += count;
        batcher->piece_room -= count;
        batcher->token_count += count;
        batcher->batch->piece_ends[batcher->piece_count - 1] = batcher->token_count;
    }
    return UPEND_OK;
}

enum upend_status batcher_add_pair(struct batcher *batcher, struct span key, struct span value,
                                   struct upend_error *err)
{
    if (batcher->values.size + batcher->lookup.long_spellings.size >= BATCH_MAX_BYTES)
        TRY(batcher_flush(batcher, err));
    TRY(make_room(batcher, err));
    uint8_t *out = buffer_reserve(&batcher->values, VARINT_MAX_BYTES + value.size);
    if (!out)
        return FAIL_MEMORY(err, "a batch");
    buffer_append(&batcher->labels, &(uint32_t){(uint32_t)batcher->values.size}, sizeof(uint32_t));
    buffer_commit(&batcher->values, copy_padded(varint_put(out, value.size), value));
    lookup_queue(&batcher->lookup, key);
    batcher->token_count++;
    return UPEND_OK;
}

void batcher_free(struct batcher *batcher)
{
    if (batcher->batch)
        batch_destroy(batcher->courier.dispatch, batcher->batch);
    courier_free(&batcher->courier);
    lookup_free(&batcher->lookup);
    buffer_free(&batcher->labels);
    buffer_free(&batcher->starts);
    buffer_free(&batcher->values);
}
