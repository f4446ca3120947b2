/* A name is entered as itself, and under each alias: a way in which it comes back from stage-one text.
 * Sorting these by their hashes brings repeats together and lays out the table, in which each text has one
 * entry:
 *
 *   sized(text) varint(rank) varint(alias_count) [varint(rank) sized(name)]
 *
 * The first rank is 0 if the text is no name. The count of names that it is an alias of ends at 2, and the
 * last two fields are there if it is 1. */
#include "group/known_names.h"

#include "base/cursor.h"
#include "base/hash.h"
#include "base/pages.h"
#include "base/utf8.h"
#include "output/style.h"
#include <stdlib.h>

enum { HASH_BYTES = 8 };

/* `name` is empty if the text is the name. */
static enum upend_status add_record(struct known_names *known, struct span text, struct span name,
                                    struct upend_error *err)
{
    struct number_key hash;
    known->key.size = known->value.size = 0;
    buffer_append_span(&known->key, number_key_of(&hash, hash_secretly(text)));
    buffer_append_span(&known->key, text);
    buffer_append_varint(&known->value, known->added_count);
    buffer_append_span(&known->value, name);
    if (known->key.failed || known->value.failed || known->alias.failed)
        return FAIL_MEMORY(err, "the document names");
    known->longest_bytes = max_u64(known->longest_bytes, text.size);
    known->max_bytes += text.size + name.size + 4 * (size_t)VARINT_MAX_BYTES;
    return sorter_add(&known->sorter, buffer_span(&known->key), buffer_span(&known->value), err);
}

static enum upend_status add_alias(struct known_names *known, struct span name, struct upend_error *err)
{
    const struct span alias = buffer_span(&known->alias);
    known->alias.size = 0;
    return span_equal(alias, name) ? UPEND_OK : add_record(known, alias, name, err);
}

enum upend_status known_names_add(struct known_names *known, struct span name, struct upend_error *err)
{
    if (!known->added_count++)
        sorter_begin(&known->sorter, known->allowance);
    TRY(add_record(known, name, span_head(name, 0), err));
    /* The text styles escape tabs and line breaks. From JSON, bytes that are not UTF-8 return as spaces. */
    append_name(&known->alias, line_shape_of(UPEND_STYLE_TSV, UPEND_STAGE_COUNTS), name);
    TRY(add_alias(known, name, err));
    buffer_append_span(&known->alias, name);
    utf8_blank_invalid(known->alias.data, known->alias.size);
    return add_alias(known, name, err);
}

enum upend_status known_names_read(struct known_names *known, FILE *file, const char *path,
                                   struct upend_error *err)
{
    enum upend_status status = UPEND_OK;
    char *text = NULL;
    size_t capacity = 0;
    bool is_first = true;
    for (ssize_t size; status == UPEND_OK && (size = getline(&text, &capacity, file)) > 0; is_first = false) {
        struct span rest = {(const uint8_t *)text, (size_t)size - (text[size - 1] == '\n')};
        if (is_first && span_starts_with(rest, SPAN_LITERAL("\xef\xbb\xbf")))
            rest = span_after(rest, 3);
        if (is_first && (span_starts_with(rest, SPAN_LITERAL("\xff\xfe")) ||
                         span_starts_with(rest, SPAN_LITERAL("\xfe\xff"))))
            status = FAIL(err, UPEND_ERR_INPUT, "%s: a list of names must be UTF-8, not UTF-16", path);
        else if (memchr(rest.data, '\0', rest.size))
            status =
                FAIL(err, UPEND_ERR_INPUT, "%s is not a list of names, one a line; unpack it first", path);
        while (status == UPEND_OK && rest.data) {
            struct span name = span_split(&rest, '\r');
            name.size = unescape_listed_name((uint8_t *)name.data, name.size);
            if (name.size)
                status = known_names_add(known, name, err);
        }
    }
    if (status == UPEND_OK && ferror(file))
        status = FAIL_ERRNO(err, "read the document names in", path);
    free(text);
    return status;
}

static size_t bucket_of(const struct known_names *known, uint64_t hash)
{
    return hash >> 1 >> (63 - known->bucket_bits);
}

/* Passes the sorter's records of one text. */
static enum upend_status add_entry(struct known_names *known, struct upend_error *err)
{
    struct sorter *sorter = &known->sorter;
    known->key.size = known->alias.size = known->value.size = 0;
    buffer_append_span(&known->key, sorter->key);
    TRY(buffer_check(&known->key, "the document names", err));
    uint64_t own_rank = 0, alias_rank = 0, alias_count = 0;
    do {
        struct cursor value = cursor_over(sorter->value);
        const uint64_t rank = cursor_varint(&value);
        const struct span name = cursor_bytes(&value, cursor_left(&value));
        if (!name.size) {
            own_rank = own_rank ? own_rank : rank;
        } else if (!alias_count) {
            alias_count = 1;
            alias_rank = rank;
            buffer_append_span(&known->alias, name);
        } else if (!span_equal(name, buffer_span(&known->alias))) {
            alias_count = 2;
        }
        TRY(sorter_next(sorter, err));
    } while (sorter->has_record && span_equal(sorter->key, buffer_span(&known->key)));

    known->count += own_rank > 0;
    buffer_append_sized(&known->value, span_after(buffer_span(&known->key), HASH_BYTES));
    buffer_append_varint(&known->value, own_rank);
    buffer_append_varint(&known->value, alias_count);
    if (alias_count == 1) {
        buffer_append_varint(&known->value, alias_rank);
        buffer_append_sized(&known->value, buffer_span(&known->alias));
    }
    if (known->value.failed || known->alias.failed)
        return FAIL_MEMORY(err, "the document names");
    return stash_append(&known->entries, buffer_span(&known->value), err);
}

static size_t directory_bytes(const struct known_names *known)
{
    return (((size_t)1 << known->bucket_bits) + 1) * sizeof *known->bucket_starts;
}

enum upend_status known_names_seal(struct known_names *known, struct crew *crew, struct upend_error *err)
{
    if (!known->added_count)
        return UPEND_OK;
    TRY(sorter_finish(&known->sorter, crew, err));
    struct allowance allowance = known->allowance;
    known->bucket_bits = bit_width(min_u64(known->added_count, allowance.bytes / 4 / sizeof(uint64_t)) / 2);
    if (!(known->bucket_starts = pages_alloc(directory_bytes(known))))
        return FAIL_MEMORY(err, "the document names");
    allowance.bytes -= min_u64(directory_bytes(known), allowance.bytes);
    TRY(stash_open(&known->entries, known->max_bytes, allowance, err));
    size_t bucket = 0;
    while (known->sorter.has_record) {
        while (bucket <= bucket_of(known, number_in_key(known->sorter.key)))
            known->bucket_starts[bucket++] = known->entries.size;
        TRY(add_entry(known, err));
    }
    while (bucket <= (size_t)1 << known->bucket_bits)
        known->bucket_starts[bucket++] = known->entries.size;
    sorter_free(&known->sorter);
    return stash_seal(&known->entries, err);
}

unsigned known_names_find(struct name_finder *finder, struct span text, bool is_json, struct known_name *name)
{
    const struct known_names *known = finder->known;
    *name = (struct known_name){0};
    if (!known->count || text.size > known->longest_bytes || finder->status != UPEND_OK)
        return 0;
    const uint64_t *start = known->bucket_starts + bucket_of(known, hash_secretly(text));
    struct span bucket;
    if (start[0] == start[1] ||
        (finder->status = stash_view(&known->entries, &finder->window, start[0], start[1] - start[0], &bucket,
                                     &finder->failure)) != UPEND_OK)
        return 0;
    for (struct cursor cursor = cursor_over(bucket); cursor_left(&cursor) && !cursor.failed;) {
        struct span found = cursor_sized(&cursor);
        uint64_t rank = cursor_varint(&cursor), alias_count = cursor_varint(&cursor);
        const uint64_t alias_rank = alias_count == 1 ? cursor_varint(&cursor) : 0;
        const struct span aliased = alias_count == 1 ? cursor_sized(&cursor) : found;
        if (!span_equal(found, text))
            continue;
        const unsigned own_count = rank > 0;
        if (alias_count == 1 && (aliased.size == text.size) == is_json) {
            found = aliased;
            rank = alias_rank;
        } else if (alias_count == 1) {
            alias_count = 0;
        }
        *name = (struct known_name){rank, start[0] + (uint64_t)(found.data - bucket.data), found.size};
        return own_count + (unsigned)alias_count;
    }
    return 0;
}

size_t known_names_held_bytes(const struct known_names *known)
{
    return directory_bytes(known) + known->entries.resident_bytes;
}

void known_names_free(struct known_names *known)
{
    sorter_free(&known->sorter);
    buffer_free(&known->key);
    buffer_free(&known->value);
    buffer_free(&known->alias);
    stash_free(&known->entries);
    pages_free(known->bucket_starts, directory_bytes(known));
}
