#include "base/sorter.h"

#include "base/cursor.h"
#include <stdlib.h>

enum { READ_BYTES = 32 << 10, WRITE_BYTES = 128 << 10, ITEMS_AHEAD = 8 };

/* Sorting a run cannot be interrupted, and this much takes a fraction of a second. */
#define RUN_MAX_BYTES (128 * MIB)

struct run_reader {
    struct extent unread;
    struct buffer bytes;
    size_t passed;
    uint64_t prefix;
    struct span key, value;
};

struct run_writer {
    const struct allowance *allowance;
    uint64_t offset;
    struct buffer bytes;
};

static enum upend_status write_out(struct run_writer *writer, struct span bytes, struct upend_error *err)
{
    TRY(crew_check(writer->allowance->crew, err));
    writer->offset += bytes.size;
    return file_write_at(&writer->allowance->scratch->file, writer->offset - bytes.size, bytes, err);
}

static enum upend_status flush(struct run_writer *writer, struct upend_error *err)
{
    TRY(buffer_check(&writer->bytes, "sorting", err));
    const struct span bytes = buffer_span(&writer->bytes);
    writer->bytes.size = 0;
    return write_out(writer, bytes, err);
}

static enum upend_status write_sized(struct run_writer *writer, struct span bytes, struct upend_error *err)
{
    if (bytes.size >= WRITE_BYTES) {
        buffer_append_varint(&writer->bytes, bytes.size);
        TRY(flush(writer, err));
        return write_out(writer, bytes, err);
    }
    uint8_t *out = buffer_reserve(&writer->bytes, VARINT_MAX_BYTES + bytes.size);
    if (out)
        buffer_commit(&writer->bytes, copy_padded(varint_put(out, bytes.size), bytes));
    return writer->bytes.size < WRITE_BYTES ? UPEND_OK : flush(writer, err);
}

static enum upend_status write_records(struct sorter *sorter, struct run_writer *writer,
                                       struct upend_error *err)
{
    while (sorter->has_record) {
        TRY(write_sized(writer, sorter->key, err));
        TRY(write_sized(writer, sorter->value, err));
        TRY(sorter_next(sorter, err));
    }
    return flush(writer, err);
}

/* Adds a run of all the records that the sorter now yields. */
static enum upend_status add_run(struct sorter *sorter, uint64_t size, struct upend_error *err)
{
    struct extent *run = (void *)buffer_reserve(&sorter->runs, sizeof *run);
    if (!run)
        return FAIL_MEMORY(err, "sorting");
    TRY(scratch_take(sorter->allowance.scratch, size, run, err));
    sorter->runs.size += sizeof *run;
    struct run_writer writer = {.allowance = &sorter->allowance, .offset = run->offset};
    const enum upend_status status = write_records(sorter, &writer, err);
    buffer_free(&writer.bytes);
    return status;
}

static int compare_addresses(const void *a, const void *b)
{
    return ((const struct sort_item *)a)->data < ((const struct sort_item *)b)->data ? -1 : 1;
}

/* The string sort leaves equal keys in their order nearly always. */
static void restore_ties(struct sort_item *items, size_t count)
{
    for (size_t end = 1; end < count; end++) {
        if (items[end - 1].data < items[end].data || items[end - 1].prefix != items[end].prefix)
            continue;
        const struct span key = sort_item_text(&items[end]);
        size_t first = end;
        while (first && span_equal(sort_item_text(&items[first - 1]), key))
            first--;
        if (first == end)
            continue;
        while (end < count && span_equal(sort_item_text(&items[end]), key))
            end++;
        qsort(items + first, end - first, sizeof *items, compare_addresses);
    }
}

static bool is_in_order(const struct sort_item *items, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (items[i - 1].prefix != items[i].prefix
                ? items[i - 1].prefix > items[i].prefix
                : span_compare(sort_item_text(&items[i - 1]), sort_item_text(&items[i])) > 0)
            return false;
    return true;
}

static enum upend_status sort_records(struct sorter *sorter, struct crew *crew, struct upend_error *err)
{
    const size_t count = sorter->count, gap = -sorter->records.size % _Alignof(struct sort_item);
    uint8_t *room = buffer_reserve(&sorter->records, gap + 2 * count * sizeof(struct sort_item));
    if (!room)
        return FAIL_MEMORY(err, "sorting");
    struct sort_item *items = (void *)(room + gap);
    const uint8_t *at = sorter->records.data;
    for (size_t i = 0; i < count; i++) {
        const struct span key = sized_at(at), value = sized_at(key.data + key.size);
        items[i] = sort_item_make(key, 0);
        at = value.data + value.size;
    }
    if (!is_in_order(items, count)) {
        if (crew)
            TRY(string_sort(crew, items, items + count, count, err));
        else
            string_sort_serial(items, items + count, count);
        restore_ties(items, count);
    }
    sorter->next_item = items;
    sorter->items_end = items + count;
    return sorter_next(sorter, err);
}

static enum upend_status spill(struct sorter *sorter, struct crew *crew, struct upend_error *err)
{
    TRY(sort_records(sorter, crew, err));
    TRY(add_run(sorter, sorter->records.size, err));
    sorter->records.size = sorter->count = 0;
    return UPEND_OK;
}

static size_t sized_bytes(struct span bytes)
{
    return divide_up(bit_width(bytes.size | 1), 7) + bytes.size;
}

enum upend_status sorter_add(struct sorter *sorter, struct span key, struct span value,
                             struct upend_error *err)
{
    const size_t size = sized_bytes(key) + sized_bytes(value);
    sorter->longest_bytes = max_u64(sorter->longest_bytes, size);
    if (sorter->records.size + size + 2 * sorter->count * sizeof(struct sort_item) >
            sorter->allowance.bytes &&
        sorter->count)
        TRY(spill(sorter, NULL, err));
    uint8_t *out = buffer_reserve(&sorter->records, size);
    if (!out)
        return FAIL_MEMORY(err, "sorting");
    out = copy_padded(varint_put(out, key.size), key);
    buffer_commit(&sorter->records, copy_padded(varint_put(out, value.size), value));
    sorter->count++;
    return UPEND_OK;
}

static enum upend_status refill(const struct sorter *sorter, struct run_reader *reader, size_t wanted,
                                struct upend_error *err)
{
    TRY(crew_check(sorter->allowance.crew, err));
    struct buffer *bytes = &reader->bytes;
    bytes->size -= reader->passed;
    if (bytes->size)
        memmove(bytes->data, bytes->data + reader->passed, bytes->size);
    reader->passed = 0;
    const size_t size = min_u64(reader->unread.size, wanted);
    uint8_t *out = buffer_reserve(bytes, size);
    if (!out)
        return FAIL_MEMORY(err, "sorting");
    TRY(file_read_at(&sorter->allowance.scratch->file, reader->unread.offset, out, size, err));
    bytes->size += size;
    reader->unread = (struct extent){reader->unread.offset + size, reader->unread.size - size};
    return UPEND_OK;
}

/* Leaves the key absent at the run's end. */
static enum upend_status read_record(const struct sorter *sorter, struct run_reader *reader,
                                     struct upend_error *err)
{
    for (;;) {
        struct cursor cursor = cursor_over(span_after(buffer_span(&reader->bytes), reader->passed));
        reader->key = cursor_sized(&cursor);
        reader->value = cursor_sized(&cursor);
        if (!cursor.failed) {
            reader->passed = (size_t)(cursor.at - reader->bytes.data);
            reader->prefix = sort_prefix(reader->key.data, reader->key.size);
            return UPEND_OK;
        }
        reader->key.data = NULL;
        if (reader->unread.size)
            TRY(refill(sorter, reader, READ_BYTES, err));
        else if (reader->passed < reader->bytes.size)
            return FAIL_SCRATCH(err);
        else
            return UPEND_OK;
    }
}

static bool comes_first(const struct run_reader *a, const struct run_reader *b)
{
    if (a->prefix != b->prefix)
        return a->prefix < b->prefix;
    const int order = span_compare(a->key, b->key);
    return order ? order < 0 : a < b;
}

static void sift_down(const struct sorter *sorter, size_t at)
{
    struct run_reader **heap = sorter->heap, *reader = heap[at];
    for (size_t child; (child = 2 * at + 1) < sorter->heap_count; at = child) {
        child += child + 1 < sorter->heap_count && comes_first(heap[child + 1], heap[child]);
        if (!comes_first(heap[child], reader))
            break;
        heap[at] = heap[child];
    }
    heap[at] = reader;
}

static void take_least(struct sorter *sorter)
{
    sorter->has_record = sorter->heap_count > 0;
    if (sorter->has_record) {
        sorter->key = sorter->heap[0]->key;
        sorter->value = sorter->heap[0]->value;
    }
}

enum upend_status sorter_next(struct sorter *sorter, struct upend_error *err)
{
    if (sorter->heap_count) {
        TRY(read_record(sorter, sorter->heap[0], err));
        if (!sorter->heap[0]->key.data)
            sorter->heap[0] = sorter->heap[--sorter->heap_count];
        sift_down(sorter, 0);
        take_least(sorter);
    } else if ((sorter->has_record = sorter->next_item != sorter->items_end)) {
        if (sorter->items_end - sorter->next_item > ITEMS_AHEAD)
            __builtin_prefetch(sorter->next_item[ITEMS_AHEAD].data);
        sorter->key = sort_item_text(sorter->next_item++);
        sorter->value = sized_at(sorter->key.data + sorter->key.size);
    }
    return UPEND_OK;
}

static void close_readers(struct sorter *sorter)
{
    while (sorter->reader_count)
        buffer_free(&sorter->readers[--sorter->reader_count].bytes);
    free(sorter->readers);
    free(sorter->heap);
    sorter->readers = NULL;
    sorter->heap = NULL;
    sorter->heap_count = 0;
}

static enum upend_status open_readers(struct sorter *sorter, size_t first, size_t count,
                                      struct upend_error *err)
{
    close_readers(sorter);
    sorter->readers = calloc(count, sizeof *sorter->readers);
    sorter->heap = calloc(count, sizeof *sorter->heap);
    if (!sorter->readers || !sorter->heap)
        return FAIL_MEMORY(err, "sorting");
    sorter->reader_count = count;
    for (size_t i = 0; i < count; i++) {
        sorter->readers[i].unread = BUFFER_ITEMS(&sorter->runs, struct extent)[first + i];
        TRY(read_record(sorter, sorter->heap[i] = &sorter->readers[i], err));
    }
    sorter->heap_count = count;
    for (size_t i = count / 2; i--;)
        sift_down(sorter, i);
    take_least(sorter);
    return UPEND_OK;
}

static size_t run_count(const struct sorter *sorter)
{
    return BUFFER_COUNT(&sorter->runs, struct extent);
}

/* Replaces each `fan_in` neighbouring runs by one. */
static enum upend_status merge_pass(struct sorter *sorter, size_t fan_in, struct upend_error *err)
{
    const size_t old_count = run_count(sorter);
    for (size_t first = 0; first < old_count; first += fan_in) {
        const size_t count = min_u64(fan_in, old_count - first);
        uint64_t size = 0;
        for (size_t i = first; i < first + count; i++)
            size += BUFFER_ITEMS(&sorter->runs, struct extent)[i].size;
        TRY(open_readers(sorter, first, count, err));
        TRY(add_run(sorter, size, err));
        for (size_t i = first; i < first + count; i++)
            scratch_give_back(sorter->allowance.scratch, BUFFER_ITEMS(&sorter->runs, struct extent) + i);
    }
    sorter->runs.size -= old_count * sizeof(struct extent);
    memmove(sorter->runs.data, BUFFER_ITEMS(&sorter->runs, struct extent) + old_count, sorter->runs.size);
    return UPEND_OK;
}

enum upend_status sorter_finish(struct sorter *sorter, struct crew *crew, struct upend_error *err)
{
    if (!sorter->runs.size)
        return sort_records(sorter, crew, err);
    TRY(spill(sorter, crew, err));
    buffer_free(&sorter->records);
    const size_t fan_in = max_u64(sorter->allowance.bytes / (READ_BYTES + sorter->longest_bytes), 2);
    while (run_count(sorter) > fan_in)
        TRY(merge_pass(sorter, fan_in, err));
    return open_readers(sorter, 0, run_count(sorter), err);
}

void sorter_begin(struct sorter *sorter, struct allowance allowance)
{
    if (sorter->runs.size || sorter->records.capacity / 2 > allowance.bytes)
        sorter_free(sorter);
    sorter->allowance = allowance;
    sorter->allowance.bytes = allowance.scratch ? min_u64(allowance.bytes, RUN_MAX_BYTES) : SIZE_MAX;
    sorter->records.size = sorter->count = sorter->longest_bytes = 0;
    sorter->has_record = false;
}

void sorter_free(struct sorter *sorter)
{
    close_readers(sorter);
    for (size_t i = 0; i < run_count(sorter); i++)
        scratch_give_back(sorter->allowance.scratch, BUFFER_ITEMS(&sorter->runs, struct extent) + i);
    buffer_free(&sorter->runs);
    buffer_free(&sorter->records);
    *sorter = (struct sorter){0};
}
