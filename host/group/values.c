#include "group/values.h"

#include "base/keyed_sort.h"
#include "base/string_sort.h"

#define RELEASE_BYTES (4 * MIB)

/* Reads up to a block of values, all from one list. */
static void read_block(struct values *values)
{
    struct cursor cursor = values->cursor;
    size_t count = 0;
    while (count < VALUE_BLOCK && cursor.at < cursor.end && !cursor.failed)
        values->block[count++] = cursor_sized(&cursor);
    values->cursor = cursor;
    values->count = count;
}

static void release_between(struct values *values, const uint8_t *first, const uint8_t *end,
                            const uint8_t *next_resident)
{
    if ((size_t)(end - first) < RELEASE_BYTES)
        return;
    mapping_release((struct span){first, (size_t)(end - first)});
    values->resident = next_resident;
}

/* Returns the bytes that the block came from. */
static struct span next_in_input_order(struct values *values)
{
    if (values->cursor.at == values->cursor.end && values->next_list < values->merge->value_count) {
        release_between(values, values->resident, values->cursor.at, NULL);
        values->cursor = cursor_over(values->merge->values[values->next_list++].bytes);
        values->resident = values->cursor.at;
    }
    const uint8_t *start = values->cursor.at;
    release_between(values, values->resident, start, start);
    read_block(values);
    return (struct span){start, (size_t)(values->cursor.at - start)};
}

static void next_in_reverse(struct values *values)
{
    values->count = 0;
    if (!values->entries.size)
        return;
    values->entries.size -= sizeof(struct span);
    const struct span bytes =
        BUFFER_ITEMS(&values->entries, struct span)[BUFFER_COUNT(&values->entries, struct span)];
    if (values->cursor.at && bytes.data + bytes.size != values->cursor.at) /* Another list begins. */
        values->resident = bytes.data + bytes.size;
    release_between(values, bytes.data + bytes.size, values->resident, bytes.data + bytes.size);
    values->cursor = cursor_over(bytes);
    read_block(values);
    values->cursor.at = bytes.data;
    for (size_t i = 0; i < values->count / 2; i++) {
        const struct span value = values->block[i];
        values->block[i] = values->block[values->count - 1 - i];
        values->block[values->count - 1 - i] = value;
    }
}

static void sort_by_bytes(struct values *values)
{
    while (next_in_input_order(values).size)
        for (size_t i = 0; i < values->count; i++)
            buffer_append(&values->sorting, (struct sort_item[]){sort_item_make(values->block[i], 0)},
                          sizeof(struct sort_item));
    const size_t count = BUFFER_COUNT(&values->sorting, struct sort_item);
    struct sort_item *scratch =
        count <= UINT32_MAX ? (void *)buffer_reserve(&values->sorting, values->sorting.size) : NULL;
    values->sorting.failed |= !scratch;
    if (!scratch)
        return;
    struct sort_item *items = BUFFER_ITEMS(&values->sorting, struct sort_item);
    string_sort_serial(items, scratch, count);
    for (size_t i = 0; i < count; i++)
        buffer_append(&values->entries, (struct span[]){sort_item_text(&items[i])}, sizeof(struct span));
}

/* The commonest value first, with its repeats; ties in the order of their first appearance. */
static void sort_by_count(struct values *values)
{
    while (next_in_input_order(values).size) {
        for (size_t i = 0; i < values->count; i++) {
            const size_t number = span_set_add(&values->seen, values->block[i]);
            if (number == BUFFER_COUNT(&values->sorting, struct keyed))
                keyed_append(&values->sorting, UINT64_MAX, number);
            if (number < BUFFER_COUNT(&values->sorting, struct keyed))
                BUFFER_ITEMS(&values->sorting, struct keyed)[number].key--;
        }
    }
    keyed_sort(&values->sorting);
    for (size_t i = 0; i < BUFFER_COUNT(&values->sorting, struct keyed); i++) {
        const struct keyed tally = BUFFER_ITEMS(&values->sorting, struct keyed)[i];
        const struct span value = span_set_member(&values->seen, tally.value);
        for (uint64_t repeats = values->is_distinct ? 1 : ~tally.key; repeats; repeats--)
            buffer_append(&values->entries, &value, sizeof value);
    }
    values->is_distinct = false;
}

static enum upend_status check(const struct values *values, struct upend_error *err)
{
    if (values->cursor.failed)
        return FAIL(err, UPEND_ERR_IO, "a temporary file is damaged; check the disk");
    if (values->entries.failed || values->sorting.failed || values->seen.members.failed)
        return FAIL(err, UPEND_ERR_MEMORY, "out of memory for the values of the key '%.*s'",
                    SPAN_FORMAT(values->merge->term));
    return UPEND_OK;
}

enum upend_status values_begin(struct values *values, const struct term_merge *merge, enum upend_order order,
                               bool is_distinct, struct upend_error *err)
{
    values->merge = merge;
    values->order = order;
    values->is_distinct = is_distinct;
    values->cursor = (struct cursor){0};
    values->resident = NULL;
    values->next_list = values->passed = values->entries.size = values->sorting.size = 0;
    span_set_clear(&values->seen);
    if (order == UPEND_ORDER_NAME)
        sort_by_bytes(values);
    if (order == UPEND_ORDER_COUNT)
        sort_by_count(values);
    if (order == UPEND_ORDER_REVERSE) {
        for (struct span bytes; (bytes = next_in_input_order(values)).size;)
            buffer_append(&values->entries, &bytes, sizeof bytes);
        values->resident = values->cursor.at;
    }
    return check(values, err);
}

static void next_with_repeats(struct values *values)
{
    if (values->order == UPEND_ORDER_DOC) {
        next_in_input_order(values);
    } else if (values->order == UPEND_ORDER_REVERSE) {
        next_in_reverse(values);
    } else {
        values->count = min_u64(VALUE_BLOCK, BUFFER_COUNT(&values->entries, struct span) - values->passed);
        for (size_t i = 0; i < values->count; i++)
            values->block[i] = BUFFER_ITEMS(&values->entries, struct span)[values->passed++];
    }
}

enum upend_status values_next(struct values *values, struct upend_error *err)
{
    for (next_with_repeats(values); values->is_distinct && values->count; next_with_repeats(values)) {
        size_t kept = 0;
        for (size_t i = 0; i < values->count; i++) {
            const size_t known = span_set_count(&values->seen);
            if (span_set_add(&values->seen, values->block[i]) == known)
                values->block[kept++] = values->block[i];
        }
        values->count = kept;
        if (kept)
            break;
    }
    return check(values, err);
}

void values_free(struct values *values)
{
    span_set_free(&values->seen);
    buffer_free(&values->entries);
    buffer_free(&values->sorting);
}
