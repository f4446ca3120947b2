#include "index/term_merge.h"

#include "base/numbers.h"
#include "base/simd.h"
#include "base/string_sort.h"
#include <stdlib.h>

enum { RANGES_PER_RELEASE = 256 };
#define NO_RANGE SIZE_MAX

/* Takes a start at `first_offset`, and then after every `target_bytes`. */
static enum upend_status sample_starts(struct term_ranges *ranges, struct table_reader *reader,
                                       uint64_t first_offset, uint64_t target_bytes, range_start_fn *adjust,
                                       struct upend_error *err)
{
    for (uint64_t block = 1, due = first_offset, offset; block < reader->block_count; block++) {
        TRY(table_block_offset(reader, block, &offset, err));
        if (offset < due)
            continue;
        due += ((offset - due) / target_bytes + 1) * target_bytes;
        TRY(table_seek_block(reader, block, err));
        struct span start = adjust ? adjust(buffer_span(&reader->key)) : buffer_span(&reader->key);
        start.data = arena_copy(&ranges->bytes, start.data, start.size);
        if (!start.data)
            return FAIL_MEMORY(err, "the term ranges");
        buffer_append(&ranges->starts, &start, sizeof start);
        if (BUFFER_COUNT(&ranges->starts, struct span) % 16 == 0)
            mapping_release(reader->segment->mapping);
    }
    segment_release(reader->segment);
    return UPEND_OK;
}

static int compare_spans(const void *a, const void *b)
{
    return span_compare(*(const struct span *)a, *(const struct span *)b);
}

enum upend_status term_ranges_plan(struct term_ranges *ranges, struct segment_list list,
                                   uint64_t target_bytes, range_start_fn *adjust, struct upend_error *err)
{
    buffer_append(&ranges->starts, &SPAN_LITERAL(""), sizeof(struct span));
    struct table_reader reader = {0};
    enum upend_status status = UPEND_OK;
    for (size_t i = 0; i < list.count && status == UPEND_OK; i++) {
        table_open(&reader, &list.segments[i], SECTION_TERMS);
        /* Segments are often alike, so each begins at another point of the first range. */
        status = sample_starts(ranges, &reader, target_bytes / list.count * (i + 1), max_u64(target_bytes, 1),
                               adjust, err);
    }
    table_reader_free(&reader);
    TRY(status);
    TRY(buffer_check(&ranges->starts, "the term ranges", err));
    qsort(ranges->starts.data, term_ranges_count(ranges), sizeof(struct span), compare_spans);
    return UPEND_OK;
}

void term_ranges_free(struct term_ranges *ranges)
{
    buffer_free(&ranges->starts);
    arena_free(&ranges->bytes);
}

struct term_source {
    struct table_reader reader;
    const uint8_t *unreleased; /* The first byte that has been passed and not released, or NULL. */
};

enum { HEAD_BYTES = 16, SIZE_LONGER = HEAD_BYTES + 1, SIZE_FINISHED };

/* A source's term, as far as most comparisons need it. */
struct contestant {
    uint64_t high, low; /* Its first bytes, padded with zeros. */
    uint64_t rank;      /* Its size up to SIZE_LONGER, above the source's position. */
};

static const struct term_source *source_of(const struct term_merge *merge, struct contestant contestant)
{
    return &merge->sources[(uint32_t)contestant.rank];
}

/* Equal terms come in the order of their segments. */
ALWAYS_INLINE bool comes_first(const struct term_merge *merge, struct contestant a, struct contestant b)
{
    const unsigned __int128 a_head = (unsigned __int128)a.high << 64 | a.low,
                            b_head = (unsigned __int128)b.high << 64 | b.low;
    if (__builtin_expect(a.rank >> 32 == SIZE_LONGER && b.rank >> 32 == SIZE_LONGER && a_head == b_head, 0)) {
        const int order = span_compare(buffer_span(&source_of(merge, a)->reader.key),
                                       buffer_span(&source_of(merge, b)->reader.key));
        return order ? order < 0 : a.rank < b.rank;
    }
    return (a_head < b_head) | ((a_head == b_head) & (a.rank < b.rank));
}

ALWAYS_INLINE struct contestant contestant_of(const struct term_merge *merge, size_t source)
{
    const struct table_reader *reader = &merge->sources[source].reader;
    const struct span key = buffer_span(&reader->key);
    if (!reader->has_entry)
        return (struct contestant){UINT64_MAX, UINT64_MAX, (uint64_t)SIZE_FINISHED << 32 | source};
    return (struct contestant){sort_prefix(key.data, key.size), sort_second_prefix(key),
                               min_u64(key.size, SIZE_LONGER) << 32 | source};
}

/* The tree's leaves are the sources, from source_count on, and node n holds the first of 2n and 2n + 1. */
static void replay(struct term_merge *merge, size_t source)
{
    struct contestant winner = contestant_of(merge, source);
    size_t node = merge->source_count + source;
    for (; node > 1; node /= 2) {
        merge->tree[node] = winner;
        const struct contestant rival = merge->tree[node ^ 1];
        const uint64_t keeps =
            -(uint64_t)comes_first(merge, winner, rival); /* A branch would be a coin toss. */
        winner = (struct contestant){(winner.high & keeps) | (rival.high & ~keeps),
                                     (winner.low & keeps) | (rival.low & ~keeps),
                                     (winner.rank & keeps) | (rival.rank & ~keeps)};
    }
    merge->tree[node] = winner;
}

/* Releasing interrupts every thread, so it waits until there are `least_bytes`. */
static void release_passed(const struct term_merge *merge, size_t least_bytes)
{
    for (struct term_source *source = merge->sources; source < merge->sources + merge->source_count;
         source++) {
        const uint8_t *at = source->reader.cursor.at;
        if (source->unreleased && at && at >= source->unreleased + least_bytes) {
            mapping_release_passed(source->reader.segment->mapping, source->unreleased, at);
            source->unreleased = NULL;
        }
    }
}

/* A damaged segment that repeats a term gives it twice, and never two values at once. */
static bool leader_has_term(const struct term_merge *merge, struct contestant first)
{
    const struct contestant leader = merge->tree[1];
    return leader.high == first.high &&
           (uint32_t)leader.rank > merge->values[merge->value_count - 1].segment && leader.low == first.low &&
           leader.rank >> 32 == first.rank >> 32 &&
           (first.rank >> 32 != SIZE_LONGER ||
            span_equal(buffer_span(&source_of(merge, leader)->reader.key), merge->term));
}

enum upend_status term_merge_next(struct term_merge *merge, struct upend_error *err)
{
    const struct contestant first = merge->tree[1];
    const struct span term = buffer_span(&source_of(merge, first)->reader.key);
    merge->value_count = 0;
    merge->has_term =
        source_of(merge, first)->reader.has_entry &&
        (!merge->end.data || first.high < merge->end_prefix || span_compare(term, merge->end) < 0);
    if (!merge->has_term) {
        release_passed(merge, merge->has_gone_on ? LONG_VALUE_BYTES / 2 : 0);
        return UPEND_OK;
    }
    uint8_t *copy = buffer_reserve(&merge->key, term.size);
    if (!copy)
        return FAIL_MEMORY(err, "a term");
    copy_padded(copy, term);
    merge->term = (struct span){copy, term.size};
    do {
        struct term_value *value = &merge->values[merge->value_count++];
        value->segment = (uint32_t)merge->tree[1].rank;
        struct table_reader *reader = &merge->sources[value->segment].reader;
        TRY(table_value(reader, &value->bytes, err));
        if (value->bytes.size > LONG_VALUE_BYTES)
            mapping_release(value->bytes);
        TRY(table_next(reader, err));
        /* The processor follows only a few streams by itself. */
        __builtin_prefetch(reader->unchecked_value.data + 64);
        __builtin_prefetch(reader->cursor.at);
        __builtin_prefetch(reader->cursor.at + 64);
        __builtin_prefetch(reader->cursor.at + 128);
        replay(merge, value->segment);
    } while (leader_has_term(merge, first));
    return UPEND_OK;
}

/* A search leaves pages far ahead of where it ends, and notes on the whole segment. */
static void release_after_seek(const struct table_reader *reader, size_t range, bool went_on)
{
    const struct span mapping = reader->segment->mapping;
    const uint64_t near_end =
        reader->has_entry ? (uint64_t)(reader->unchecked_value.data - mapping.data) + 2 * MIB : 0;
    if (range % RANGES_PER_RELEASE == RANGES_PER_RELEASE - 1)
        segment_release(reader->segment);
    else if (!went_on && near_end + MIB < mapping.size)
        mapping_release(span_after(mapping, near_end));
}

static enum upend_status seek(struct term_merge *merge, struct segment_list list, struct span start,
                              struct span end, size_t range, struct upend_error *err)
{
    if (!merge->sources) {
        merge->sources = calloc(list.count + 1, sizeof *merge->sources);
        merge->tree = calloc(2 * list.count + 2, sizeof *merge->tree);
        merge->values = calloc(list.count + 1, sizeof *merge->values);
    }
    if (!merge->sources || !merge->tree || !merge->values)
        return FAIL_MEMORY(err, "merging terms");
    const bool goes_on = merge->next_range && range != NO_RANGE && range >= merge->next_range;
    if (!goes_on)
        release_passed(merge, 0);
    merge->has_gone_on = goes_on;
    merge->next_range = range + 1;
    merge->source_count = list.count;
    merge->end = end;
    merge->end_prefix = end.data ? sort_prefix(end.data, end.size) : 0;
    for (size_t i = 0; i < list.count; i++) {
        struct term_source *source = &merge->sources[i];
        if (!goes_on)
            table_open(&source->reader, &list.segments[i], SECTION_TERMS);
        TRY((goes_on ? table_skip_to_term : table_seek_term)(&source->reader, start, err));
        if (!goes_on || !source->unreleased)
            source->unreleased = source->reader.unchecked_value.data;
        if (range != NO_RANGE)
            release_after_seek(&source->reader, range, goes_on);
        merge->tree[list.count + i] = contestant_of(merge, i);
    }
    for (size_t node = list.count; node-- > 1;) {
        const struct contestant *pair = &merge->tree[2 * node];
        merge->tree[node] = pair[comes_first(merge, pair[1], pair[0])];
    }
    return term_merge_next(merge, err);
}

enum upend_status term_merge_begin(struct term_merge *merge, struct segment_list list,
                                   const struct term_ranges *ranges, size_t range, struct upend_error *err)
{
    const struct span *starts = BUFFER_ITEMS(&ranges->starts, struct span);
    const struct span end = range + 1 < term_ranges_count(ranges) ? starts[range + 1] : (struct span){0};
    return seek(merge, list, starts[range], end, range, err);
}

enum upend_status term_merge_seek(struct term_merge *merge, struct segment_list list, struct span start,
                                  struct span end, struct upend_error *err)
{
    return seek(merge, list, start, end, NO_RANGE, err);
}

void term_merge_free(struct term_merge *merge)
{
    for (size_t i = 0; i < merge->source_count; i++)
        table_reader_free(&merge->sources[i].reader);
    free(merge->sources);
    free(merge->tree);
    buffer_free(&merge->key);
    free(merge->values);
    *merge = (struct term_merge){0};
}
