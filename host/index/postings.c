#include "index/postings.h"

#include "base/numbers.h"
#include "base/simd.h"

enum {
    /* Fewer postings take less room as varints than packed. */
    PACKED_MIN_POSTINGS = 8,
    /* In place of a width: the block is varints, since a count passes 32 bits. */
    VARINT_BLOCK = 0xff,
    /* An exception costs its position and about a byte. */
    EXCEPTION_BITS = 17,
    HEADER_MAX_BYTES = 2 * VARINT_MAX_BYTES,
    BLOCK_MAX_BYTES = HEADER_MAX_BYTES + BLOCK_POSTINGS * 2 * VARINT_MAX_BYTES + 16,
};

/* Values are taken in whole vectors, and those past the last are zero. */
enum { VECTOR_VALUES = 8, SCAN_VALUES = 32 };
typedef uint32_t value_vector __attribute__((vector_size(VECTOR_VALUES * sizeof(uint32_t))));

struct values {
    size_t count;
    union {
        uint32_t items[BLOCK_POSTINGS + SCAN_VALUES];
        value_vector vectors[BLOCK_POSTINGS / VECTOR_VALUES];
    };
};

ALWAYS_INLINE size_t count_wider(const struct values *values, unsigned width)
{
    value_vector sums = {0};
    for (size_t i = 0; i < divide_up(values->count, VECTOR_VALUES); i++)
        sums += (value_vector)(values->vectors[i] >> width != 0) >> 31;
    uint32_t total = 0;
    for (unsigned i = 0; i < VECTOR_VALUES; i++)
        total += sums[i];
    return total;
}

/* Narrows the width while the bits saved outweigh the exceptions. */
ALWAYS_INLINE unsigned choose_width(const struct values *values, size_t *exceptions)
{
    value_vector any = {0};
    for (size_t i = 0; i < divide_up(values->count, VECTOR_VALUES); i++)
        any |= values->vectors[i];
    uint32_t all = 0;
    for (unsigned i = 0; i < VECTOR_VALUES; i++)
        all |= any[i];

    unsigned best = bit_width(all);
    *exceptions = 0;
    for (unsigned width = best; width--;) {
        const size_t wider = count_wider(values, width);
        const size_t saved = (best - width) * values->count, cost = (wider - *exceptions) * EXCEPTION_BITS;
        if (cost < saved)
            best = width, *exceptions = wider;
        else if (cost > saved + values->count)
            break;
    }
    return best;
}

/* Joins `group` values at a time, at most 56 bits, so that they cost one store. */
ALWAYS_INLINE void put_bits(uint8_t *out, const struct values *values, unsigned width, unsigned group)
{
    const uint32_t mask = (uint32_t)(((uint64_t)1 << width) - 1);
    uint64_t bits = 0;
    unsigned held = 0;
    for (size_t first = 0; first < values->count; first += group) {
        uint64_t joined = 0;
        for (unsigned i = group; i--;)
            joined = joined << width | (values->items[first + i] & mask);
        bits |= joined << held;
        held += group * width;
        store_u64(out, bits);
        out += held / 8;
        bits >>= held & ~7U;
        held %= 8;
    }
}

VECTORIZED static uint8_t *pack(uint8_t *out, struct values *values)
{
    memset(values->items + values->count, 0, SCAN_VALUES * sizeof *values->items);
    size_t exceptions;
    const unsigned width = choose_width(values, &exceptions);
    *out++ = (uint8_t)width;
    *out++ = (uint8_t)exceptions;
    if (width > 14)
        put_bits(out, values, width, 1);
    else if (width)
        put_bits(out, values, width, 4);
    out += divide_up(width * values->count, 8);

    for (size_t first = 0; exceptions; first += SCAN_VALUES) {
        uint32_t wider = 0;
        for (unsigned i = 0; i < SCAN_VALUES; i++)
            wider |= (uint32_t)(values->items[first + i] >> width != 0) << i;
        for (; wider && exceptions; wider &= wider - 1, exceptions--) {
            const size_t position = first + (size_t)__builtin_ctz(wider);
            *out++ = (uint8_t)position;
            out = varint_put(out, values->items[position] >> width);
        }
    }
    return out;
}

static uint8_t *put_varints(uint8_t *out, const struct posting_block *block, uint64_t next_document)
{
    for (size_t i = 0; i < block->count; next_document = block->documents[i++] + (uint64_t)1) {
        out = varint_put(out, (block->documents[i] - next_document) << 1 | (block->counts[i] == 1));
        if (block->counts[i] != 1)
            out = varint_put(out, block->counts[i]);
    }
    return out;
}

VECTORIZED static uint8_t *put_block(uint8_t *out, const struct posting_block *block, uint64_t next_document)
{
    if (block->count < PACKED_MIN_POSTINGS)
        return put_varints(out, block, next_document);
    struct values gaps, counts;
    gaps.count = counts.count = block->count;
    uint64_t all_counts = 0;
    gaps.items[0] = (uint32_t)(block->documents[0] - next_document);
    for (size_t i = 1; i < block->count; i++)
        gaps.items[i] = block->documents[i] - block->documents[i - 1] - 1;
    for (size_t i = 0; i < block->count; i++) {
        counts.items[i] = (uint32_t)block->counts[i] - 1;
        all_counts |= block->counts[i];
    }
    if (all_counts <= UINT32_MAX)
        return pack(pack(out, &gaps), &counts);
    *out++ = VARINT_BLOCK;
    return put_varints(out, block, next_document);
}

/* A list's head is known only at its end, so the blocks leave room for it. */
static uint8_t *reserve_block(struct postings_encoder *encoder)
{
    if (!encoder->encoded_count)
        encoder->blocks.size = 0;
    uint8_t *out = buffer_reserve(&encoder->blocks, VARINT_MAX_BYTES + BLOCK_MAX_BYTES);
    return out && !encoder->encoded_count ? out + VARINT_MAX_BYTES : out;
}

void postings_flush_block(struct postings_encoder *encoder)
{
    struct posting_block *pending = &encoder->pending;
    const uint64_t next_document = pending->documents[BLOCK_POSTINGS - 1] + (uint64_t)1;
    uint8_t *out = reserve_block(encoder);
    if (out) {
        uint8_t *body = out + HEADER_MAX_BYTES;
        const size_t size = (size_t)(put_block(body, pending, encoder->next_document) - body);
        out = varint_put(varint_put(out, next_document - encoder->next_document), size);
        buffer_commit(&encoder->blocks, (uint8_t *)memmove(out, body, size) + size);
    }
    encoder->next_document = next_document;
    encoder->encoded_count += BLOCK_POSTINGS;
    pending->count = 0;
}

void postings_add_packed(struct postings_encoder *encoder, const uint64_t *entries, size_t count)
{
    struct posting_block *pending = &encoder->pending;
    for (const uint64_t *end = entries + count; entries < end;) {
        postings_add(encoder, (uint32_t)(*entries >> 32), (uint32_t)*entries);
        entries++;
        /* The common case needs none of that call's checks on memory. */
        size_t size = pending->count;
        for (uint32_t last = (uint32_t)(entries[-1] >> 32);
             size < BLOCK_POSTINGS && entries < end && *entries >> 32 != last; entries++) {
            pending->documents[size] = last = (uint32_t)(*entries >> 32);
            pending->counts[size++] = (uint32_t)*entries;
        }
        pending->count = size;
    }
}

uint64_t postings_finish(struct postings_encoder *encoder, struct span *list)
{
    const struct posting_block *pending = &encoder->pending;
    const uint64_t count = encoder->encoded_count + pending->count;
    uint8_t *out = reserve_block(encoder);
    *list = span_head(buffer_span(&encoder->blocks), 0);
    if (count && !encoder->blocks.failed) {
        uint8_t *start = encoder->blocks.data + VARINT_MAX_BYTES;
        if (count == 1) {
            const bool once = pending->counts[0] == 1;
            out = varint_put(out, (uint64_t)pending->documents[0] << 2 | (uint64_t)once << 1 | 1);
            out = once ? out : varint_put(out, pending->counts[0]);
        } else {
            start -= divide_up(bit_width(count << 1), 7);
            varint_put(start, count << 1);
            out = put_block(out, pending, encoder->next_document);
        }
        *list = (struct span){start, (size_t)(out - start)};
    }
    encoder->pending.count = encoder->next_document = encoder->encoded_count = 0;
    return count;
}

void postings_begin(struct postings_decoder *decoder, struct span list, uint64_t document_limit)
{
    *decoder = (struct postings_decoder){.cursor = cursor_over(list), .document_limit = document_limit};
    decoder->is_single = list.size && list.data[0] & 1;
    decoder->left = decoder->is_single ? 1 : cursor_varint(&decoder->cursor) >> 1;
    decoder->cursor.failed |= !decoder->left;
}

static void unpack(struct cursor *cursor, unsigned width, uint32_t *values, size_t count)
{
    const size_t exceptions = cursor_byte(cursor);
    const struct span packed = cursor_bytes(cursor, divide_up(width * count, 8));
    if (width > 32 || cursor->failed) {
        cursor->failed = true;
        width = 0;
    }
    const uint64_t mask = ((uint64_t)1 << width) - 1;
    for (size_t i = 0; i < count; i++)
        values[i] = (uint32_t)(load_u64(packed.data + i * width / 8) >> i * width % 8 & mask);
    for (size_t i = 0; i < exceptions; i++) {
        const size_t position = cursor_byte(cursor);
        const uint64_t high = cursor_varint(cursor);
        if (position < count)
            values[position] |= (uint32_t)(high << width);
        else
            cursor->failed = true;
    }
}

static void get_varints(struct postings_decoder *decoder, struct posting_block *block)
{
    for (size_t i = 0; i < block->count; i++) {
        const uint64_t code = cursor_varint(&decoder->cursor) >> decoder->is_single;
        decoder->next_document += min_u64(code >> 1, UINT32_MAX) + 1;
        block->documents[i] = (uint32_t)(decoder->next_document - 1);
        block->counts[i] = code & 1 ? 1 : cursor_varint(&decoder->cursor);
    }
}

static void get_block(struct postings_decoder *decoder, struct posting_block *block)
{
    struct cursor *cursor = &decoder->cursor;
    const unsigned width = block->count < PACKED_MIN_POSTINGS ? VARINT_BLOCK : cursor_byte(cursor);
    if (width == VARINT_BLOCK) {
        get_varints(decoder, block);
        return;
    }
    uint32_t counts[BLOCK_POSTINGS];
    unpack(cursor, width, block->documents, block->count);
    unpack(cursor, cursor_byte(cursor), counts, block->count);
    uint64_t next_document = decoder->next_document;
    for (size_t i = 0; i < block->count; i++) {
        next_document += block->documents[i] + (uint64_t)1;
        block->documents[i] = (uint32_t)(next_document - 1);
        block->counts[i] = counts[i] + (uint64_t)1;
    }
    decoder->next_document = next_document;
}

bool postings_next(struct postings_decoder *decoder, struct posting_block *block)
{
    struct cursor *cursor = &decoder->cursor;
    if (!decoder->left || cursor->failed)
        return false;
    block->count = min_u64(decoder->left, BLOCK_POSTINGS);
    decoder->left -= block->count;
    if (decoder->left) {
        const uint64_t next_document = decoder->next_document + cursor_varint(cursor),
                       size = cursor_varint(cursor);
        const uint8_t *start = cursor->at;
        get_block(decoder, block);
        cursor->failed |= decoder->next_document != next_document || (uint64_t)(cursor->at - start) != size;
    } else {
        get_block(decoder, block);
        cursor->failed |= cursor_left(cursor) != 0;
    }
    cursor->failed |= decoder->next_document > decoder->document_limit;
    return !cursor->failed;
}
