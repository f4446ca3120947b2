#include "index/table.h"

#include "base/numbers.h"
#include "base/simd.h"
#include "base/string_sort.h"

enum { SIZES_MAX_BYTES = 1 + 2 * VARINT_MAX_BYTES, SCAN_PREFETCH_BYTES = 2048 };

/* Both are padded. */
static size_t shared_bytes(struct span a, struct span b)
{
    const size_t most = min_u64(a.size, b.size);
    for (size_t at = 0; at < most; at += 8) {
        const uint64_t difference = load_u64(a.data + at) ^ load_u64(b.data + at);
        if (difference)
            return min_u64(most, at + (size_t)__builtin_ctzll(difference) / 8);
    }
    return most;
}

/* Writes the key and returns room for `extra_bytes` after it, or NULL. */
static uint8_t *put_key(struct table_builder *builder, struct span key, bool begins_block, size_t extra_bytes)
{
    if (begins_block || builder->keys_in_block % TABLE_BLOCK_KEYS == 0) {
        const uint64_t start = builder->drained_bytes + builder->bytes.size;
        buffer_append(&builder->block_starts, &start, sizeof start);
        builder->keys_in_block = 0;
        builder->last_key.size = 0;
    }
    const size_t shared = shared_bytes(key, buffer_span(&builder->last_key)), rest = key.size - shared;
    builder->last_key.size = 0;
    uint8_t *last = buffer_reserve(&builder->last_key, key.size);
    uint8_t *out = buffer_reserve(&builder->bytes, SIZES_MAX_BYTES + rest + extra_bytes);
    if (!last || !out || builder->block_starts.failed) {
        builder->bytes.failed = true;
        return NULL;
    }
    buffer_commit(&builder->last_key, copy_padded(last, key));
    builder->keys_in_block++;
    builder->key_count++;

    *out++ = (uint8_t)(min_u64(shared, KEY_SIZE_ESCAPE) << 4 | min_u64(rest, KEY_SIZE_ESCAPE));
    if (shared >= KEY_SIZE_ESCAPE)
        out = varint_put(out, shared - KEY_SIZE_ESCAPE);
    if (rest >= KEY_SIZE_ESCAPE)
        out = varint_put(out, rest - KEY_SIZE_ESCAPE);
    return copy_padded(out, span_after(key, shared));
}

void table_add_name(struct table_builder *builder, struct span name)
{
    const uint8_t *end = put_key(builder, name, false, 0);
    if (end)
        buffer_commit(&builder->bytes, end);
}

static bool is_full(const struct table_builder *builder)
{
    const size_t blocks = BUFFER_COUNT(&builder->block_starts, uint64_t);
    return blocks && builder->drained_bytes + builder->bytes.size >=
                         BUFFER_ITEMS(&builder->block_starts, uint64_t)[blocks - 1] + TABLE_BLOCK_BYTES;
}

void table_begin_term(struct table_builder *builder, struct span term, uint64_t value_bytes)
{
    uint8_t *out = put_key(builder, term, is_full(builder), VARINT_MAX_BYTES);
    if (out)
        buffer_commit(&builder->bytes, varint_put(out, value_bytes));
}

void table_add_term(struct table_builder *builder, struct span term, struct span value)
{
    uint8_t *out = put_key(builder, term, is_full(builder), VARINT_MAX_BYTES + value.size);
    if (out)
        buffer_commit(&builder->bytes, copy_padded(varint_put(out, value.size), value));
}

void table_builder_clear(struct table_builder *builder)
{
    builder->bytes.size = builder->block_starts.size = builder->drained_bytes = 0;
    builder->key_count = builder->keys_in_block = 0;
}

void table_builder_free(struct table_builder *builder)
{
    buffer_free(&builder->bytes);
    buffer_free(&builder->block_starts);
    buffer_free(&builder->last_key);
}

void table_open(struct table_reader *reader, const struct segment *segment, enum section_kind kind)
{
    const uint64_t offsets = segment->footer.sections[kind + 1].size / 8;
    *reader = (struct table_reader){
        .segment = segment, .kind = kind, .block_count = offsets ? offsets - 1 : 0, .key = reader->key};
}

void table_reader_free(struct table_reader *reader)
{
    buffer_free(&reader->key);
}

enum upend_status table_block_offset(const struct table_reader *reader, uint64_t block, uint64_t *offset,
                                     struct upend_error *err)
{
    struct span entry;
    TRY(segment_view(reader->segment, reader->kind + 1, 8 * block, 8, &entry, err));
    *offset = load_u64(entry.data);
    return UPEND_OK;
}

ALWAYS_INLINE enum upend_status enter_next_block(struct table_reader *reader, struct upend_error *err)
{
    struct span offsets;
    TRY(segment_view(reader->segment, reader->kind + 1, 8 * reader->next_block++, 16, &offsets, err));
    const uint64_t start = load_u64(offsets.data), end = load_u64(offsets.data + 8);
    const struct section section = reader->segment->footer.sections[reader->kind];
    if (start >= end || end > section.size)
        return FAIL_DAMAGED(err, reader->segment->path, "a directory is out of order");
    reader->cursor =
        cursor_over((struct span){reader->segment->mapping.data + section.offset + start, end - start});
    reader->checked_end = reader->cursor.at;
    reader->key.size = 0;
    return UPEND_OK;
}

/* Pages are checked as they are reached, so that passing a long value does not read it. */
ALWAYS_INLINE enum upend_status check_bytes(struct table_reader *reader, const uint8_t *start, uint64_t size,
                                            struct upend_error *err)
{
    if ((uintptr_t)start + size <= (uintptr_t)reader->checked_end)
        return UPEND_OK;
    size = min_u64(size, (uint64_t)(reader->cursor.end - start));
    const struct segment *segment = reader->segment;
    const uint64_t offset = (uint64_t)(start - segment->mapping.data);
    TRY(segment_check_bytes(segment, (struct span){start, size}, err));
    reader->checked_end = segment->mapping.data + min_u64(divide_up(offset + size, PAGE_BYTES) * PAGE_BYTES,
                                                          segment->footer.body_bytes);
    return UPEND_OK;
}

ALWAYS_INLINE uint64_t read_size(struct cursor *cursor, unsigned nibble)
{
    return nibble < KEY_SIZE_ESCAPE ? nibble : KEY_SIZE_ESCAPE + min_u64(cursor_varint(cursor), UINT32_MAX);
}

struct entry {
    uint64_t shared;
    struct span rest, value;
};

/* `entry` holds the one before it in the block, or is zeroed. */
ALWAYS_INLINE enum upend_status read_entry(struct table_reader *reader, struct cursor *cursor,
                                           struct entry *entry, struct upend_error *err)
{
    const uint64_t last_bytes = entry->shared + entry->rest.size;
    TRY(check_bytes(reader, cursor->at, SIZES_MAX_BYTES, err));
    const uint8_t sizes = cursor_byte(cursor);
    entry->shared = read_size(cursor, sizes >> 4);
    const uint64_t rest_bytes = read_size(cursor, sizes & 15);
    TRY(check_bytes(reader, cursor->at, rest_bytes + VARINT_MAX_BYTES, err));
    entry->rest = cursor_bytes(cursor, rest_bytes);
    if (reader->kind == SECTION_TERMS)
        entry->value = cursor_sized(cursor);
    if (cursor->failed || entry->shared > last_bytes)
        return FAIL_DAMAGED(err, reader->segment->path, "an entry does not fit its block");
    return UPEND_OK;
}

/* The reader's key already starts with the shared bytes. */
ALWAYS_INLINE enum upend_status accept_entry(struct table_reader *reader, const struct entry *entry,
                                             struct upend_error *err)
{
    reader->unchecked_value = entry->value;
    reader->key.size = entry->shared;
    uint8_t *end = buffer_reserve(&reader->key, entry->rest.size);
    if (!end)
        return FAIL_MEMORY(err, "a term");
    buffer_commit(&reader->key, copy_padded(end, entry->rest));
    return UPEND_OK;
}

enum upend_status table_next(struct table_reader *reader, struct upend_error *err)
{
    const bool block_is_over = reader->cursor.at == reader->cursor.end;
    reader->has_entry = !block_is_over || reader->next_block < reader->block_count;
    if (!reader->has_entry)
        return UPEND_OK;
    if (block_is_over)
        TRY(enter_next_block(reader, err));
    reader->entry_in_block = block_is_over ? 0 : reader->entry_in_block + 1;
    struct entry entry = {.shared = reader->key.size};
    TRY(read_entry(reader, &reader->cursor, &entry, err));
    return accept_entry(reader, &entry, err);
}

enum upend_status table_value(struct table_reader *reader, struct span *value, struct upend_error *err)
{
    *value = reader->unchecked_value;
    return check_bytes(reader, value->data, value->size, err);
}

enum upend_status table_seek_block(struct table_reader *reader, uint64_t block, struct upend_error *err)
{
    reader->next_block = block;
    reader->cursor = (struct cursor){0};
    return table_next(reader, err);
}

/* Whether the entry's key is less than the term, whose first bytes are its shared ones. *matched becomes
 * the number of bytes in which they agree. */
ALWAYS_INLINE bool is_before(const struct entry *entry, struct span term, size_t *matched)
{
    const struct span rest = entry->rest, wanted = span_after(term, entry->shared);
    const size_t same = shared_bytes(rest, wanted);
    *matched = entry->shared + same;
    return (same < rest.size ? rest.data[same] : -1) < (same < wanted.size ? wanted.data[same] : -1);
}

/* A padded key's first bytes as a number that is not 0. Where two heads differ, they order as the keys do. */
static uint64_t head_of(struct span key)
{
    return sort_prefix(key.data, key.size) | 1;
}

/* It remembers the heads of the keys that it meets, since reading a block's own costs three cache misses. */
ALWAYS_INLINE enum upend_status begins_above(struct table_reader *reader, uint64_t block, struct span term,
                                             bool *is_above, struct upend_error *err)
{
    _Atomic uint64_t *known = &reader->segment->term_heads[block];
    const uint64_t wanted = head_of(term), head = atomic_load_explicit(known, memory_order_relaxed);
    *is_above = head > wanted;
    if (head && head != wanted)
        return UPEND_OK;
    struct entry entry = {0};
    reader->next_block = block;
    TRY(enter_next_block(reader, err));
    TRY(read_entry(reader, &reader->cursor, &entry, err));
    if (!head)
        atomic_store_explicit(known, head_of(entry.rest), memory_order_relaxed);
    *is_above = span_compare(entry.rest, term) > 0;
    return UPEND_OK;
}

/* The last block from `low` on whose first key is not above the term, or else `low`. From any but the first
 * it goes in doubling steps, which touch no distant page. */
static enum upend_status find_block(struct table_reader *reader, struct span term, uint64_t low,
                                    uint64_t *block, struct upend_error *err)
{
    uint64_t size = low ? 1 : reader->block_count;
    bool is_above = false;
    for (; low + size < reader->block_count; low += size, size *= 2) {
        TRY(begins_above(reader, low + size, term, &is_above, err));
        if (is_above)
            break;
    }
    for (size = min_u64(size, reader->block_count - low); size > 1; size -= size / 2) {
        TRY(begins_above(reader, low + size / 2, term, &is_above, err));
        low += is_above ? 0 : size / 2;
    }
    *block = low;
    return UPEND_OK;
}

static enum upend_status seek_term(struct table_reader *reader, struct span term, uint64_t low,
                                   struct upend_error *err)
{
    /* The term, padded, is also the start of the key that is found. The keys on the way are never put
     * together. */
    reader->key.size = 0;
    buffer_append_span(&reader->key, term);
    TRY(buffer_check(&reader->key, "a term", err));
    term = buffer_span(&reader->key);
    reader->has_entry = reader->block_count;
    if (!reader->has_entry)
        return UPEND_OK;
    TRY(find_block(reader, term, low, &reader->next_block, err));
    TRY(enter_next_block(reader, err));
    struct cursor cursor = reader->cursor;
    for (size_t at = 0; at < min_u64(cursor_left(&cursor), SCAN_PREFETCH_BYTES); at += 64)
        __builtin_prefetch(cursor.at + at);
    struct entry entry = {0};
    for (size_t number = 0, matched = 0; cursor.at < cursor.end; number++) {
        TRY(read_entry(reader, &cursor, &entry, err));
        if (entry.shared <= matched && !is_before(&entry, term, &matched)) {
            reader->cursor = cursor;
            reader->entry_in_block = number;
            return accept_entry(reader, &entry, err);
        }
    }
    return table_seek_block(reader, reader->next_block, err);
}

enum upend_status table_seek_term(struct table_reader *reader, struct span term, struct upend_error *err)
{
    return seek_term(reader, term, 0, err);
}

enum upend_status table_skip_to_term(struct table_reader *reader, struct span term, struct upend_error *err)
{
    return reader->has_entry ? seek_term(reader, term, reader->next_block - 1, err) : UPEND_OK;
}

enum upend_status table_seek_name(struct table_reader *reader, uint64_t document, struct upend_error *err)
{
    const uint64_t block = document / TABLE_BLOCK_KEYS, entry = document % TABLE_BLOCK_KEYS;
    if (!reader->has_entry || reader->next_block != block + 1 || reader->entry_in_block > entry)
        TRY(table_seek_block(reader, block, err));
    while (reader->has_entry && reader->next_block == block + 1 && reader->entry_in_block < entry)
        TRY(table_next(reader, err));
    if (!reader->has_entry || reader->next_block != block + 1)
        return FAIL_DAMAGED(err, reader->segment->path, "a document has no name");
    return UPEND_OK;
}
