#include "index/name_search.h"

#include "base/arena.h"
#include "base/escapes.h"
#include "base/numbers.h"
#include "base/span_set.h"
#include "index/name_guide.h"
#include "index/postings.h"
#include <stdlib.h>

struct marks {
    uint64_t *bits; /* One for each block. */
    uint64_t first_document;
};

static void mark(void *context, uint64_t first, uint64_t end)
{
    const struct marks *marks = context;
    const uint64_t end_block = divide_up(marks->first_document + end, SUSPECT_BLOCK);
    for (uint64_t block = (marks->first_document + first) / SUSPECT_BLOCK; block < end_block; block++)
        marks->bits[block / 64] |= (uint64_t)1 << block % 64;
}

enum upend_status name_suspects(struct roll roll, const struct span *names, size_t count,
                                struct buffer *blocks, struct upend_error *err)
{
    const size_t words = roll_end(roll) / SUSPECT_BLOCK / 64 + 1;
    struct marks marks = {calloc(words, sizeof *marks.bits), 0};
    if (!marks.bits)
        return FAIL_MEMORY(err, "finding names");
    enum upend_status status = UPEND_OK;
    for (size_t i = 0; i < roll.list.count && status == UPEND_OK; i++) {
        marks.first_document = roll.first_documents[i];
        status = name_guide_find(&roll.list.segments[i], names, count, mark, &marks, err);
    }
    for (size_t word = 0; word < words; word++)
        for (uint64_t bits = marks.bits[word]; bits; bits &= bits - 1)
            buffer_append(blocks, &(uint32_t){(uint32_t)(64 * word) + (uint32_t)__builtin_ctzll(bits)},
                          sizeof(uint32_t));
    free(marks.bits);
    TRY(status);
    return buffer_check(blocks, "finding names", err);
}

enum { SKETCH_BITS = 4096 };

/* One pass over the suspects. The exact one takes names as keys, and the other their unescaped forms. */
struct search {
    struct upend_strings names;
    uint32_t *documents;
    bool is_exact;

    struct span_set keys;
    uint64_t sketch[SKETCH_BITS / 64];
    size_t missing;       /* Of the names that have a key. */
    struct buffer latest; /* uint32_t: for each key, the last name that has it, plus one. */
    uint32_t *earlier;    /* For each name, the one before it with the same key, plus one. */
    struct arena bytes;
    struct buffer blocks, key;
    struct roll_reader reader;
};

static struct span key_of(struct search *search, struct span name)
{
    if (search->is_exact || (!memchr(name.data, '\\', name.size) && !memchr(name.data, '%', name.size)))
        return name;
    search->key.size = 0;
    append_unescaped(&search->key, name);
    return buffer_span(&search->key);
}

/* Much cheaper than a hash, and it turns away most keys while few are wanted. */
static size_t sketch_bit(struct span key)
{
    return (key.size * 61 + (key.size ? key.data[key.size / 2] * 7 + key.data[key.size - 1] * 97 : 0)) %
           SKETCH_BITS;
}

static enum upend_status want(struct search *search, uint32_t number, struct upend_error *err)
{
    const struct span name = span_of(search->names.items[number]);
    struct span key = key_of(search, name);
    if (!search->is_exact && (search->documents[number] != NO_DOCUMENT || key.size == name.size))
        return UPEND_OK;
    if (!search->is_exact)
        key.data = arena_copy(&search->bytes, key.data, key.size);
    const size_t member = key.data ? span_set_add(&search->keys, key) : SPAN_SET_ABSENT;
    if (member == BUFFER_COUNT(&search->latest, uint32_t))
        buffer_append(&search->latest, &(uint32_t){0}, sizeof(uint32_t));
    if (member == SPAN_SET_ABSENT || search->latest.failed)
        return FAIL_MEMORY(err, "finding names");
    search->earlier[number] = BUFFER_ITEMS(&search->latest, uint32_t)[member];
    BUFFER_ITEMS(&search->latest, uint32_t)[member] = number + 1;
    search->sketch[sketch_bit(key) / 64] |= (uint64_t)1 << sketch_bit(key) % 64;
    search->missing++;
    return UPEND_OK;
}

static enum upend_status consider(struct search *search, uint32_t document, struct upend_error *err)
{
    struct span name;
    TRY(roll_read(&search->reader, document, &name, err));
    const struct span key = key_of(search, name);
    if (!(search->sketch[sketch_bit(key) / 64] >> sketch_bit(key) % 64 & 1))
        return UPEND_OK;
    const size_t member = span_set_find(&search->keys, key);
    if (member == SPAN_SET_ABSENT)
        return UPEND_OK;
    for (uint32_t next = BUFFER_ITEMS(&search->latest, uint32_t)[member]; next;
         next = search->earlier[next - 1])
        if (search->documents[next - 1] == NO_DOCUMENT &&
            (search->is_exact || is_written_as(name, span_of(search->names.items[next - 1])))) {
            search->documents[next - 1] = document;
            search->missing--;
        }
    return UPEND_OK;
}

static enum upend_status run(struct search *search, const struct crew *crew, struct upend_error *err)
{
    const struct roll roll = search->reader.roll;
    span_set_clear(&search->keys);
    search->latest.size = search->blocks.size = search->missing = 0;
    for (uint32_t number = 0; number < search->names.count; number++)
        TRY(want(search, number, err));
    if (!search->missing)
        return UPEND_OK;
    /* An escaped name may stand for many. */
    TRY(name_suspects(roll, BUFFER_ITEMS(&search->keys.members, struct span),
                      search->is_exact ? span_set_count(&search->keys) : SIZE_MAX, &search->blocks, err));
    for (size_t i = 0; i < BUFFER_COUNT(&search->blocks, uint32_t) && search->missing; i++) {
        const uint64_t first = (uint64_t)BUFFER_ITEMS(&search->blocks, uint32_t)[i] * SUSPECT_BLOCK;
        for (uint64_t document = first; document < min_u64(first + SUSPECT_BLOCK, roll_end(roll)); document++)
            TRY(consider(search, (uint32_t)document, err));
        TRY(crew_check(crew, err));
    }
    return buffer_check(&search->key, "finding names", err);
}

enum upend_status name_search(struct roll roll, const struct crew *crew, struct upend_strings names,
                              bool as_printed, uint32_t *documents, struct upend_error *err)
{
    if (names.count >= UINT32_MAX)
        return FAIL(err, UPEND_ERR_USAGE, "there are more names than an index can hold");
    for (size_t i = 0; i < names.count; i++)
        documents[i] = NO_DOCUMENT;
    struct search search = {.names = names,
                            .documents = documents,
                            .is_exact = true,
                            .earlier = calloc(names.count + 1, sizeof *search.earlier),
                            .reader = {.roll = roll, .kind = SECTION_NAMES}};
    enum upend_status status = search.earlier ? run(&search, crew, err) : FAIL_MEMORY(err, "finding names");
    search.is_exact = false;
    if (status == UPEND_OK && as_printed)
        status = run(&search, crew, err);
    span_set_free(&search.keys);
    buffer_free(&search.latest);
    free(search.earlier);
    arena_free(&search.bytes);
    buffer_free(&search.blocks);
    buffer_free(&search.key);
    roll_reader_free(&search.reader);
    return status;
}
