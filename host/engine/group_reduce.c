/* The reduce side of upend_group: a key's values become lines. */
#include "base/utf8.h"
#include "engine/grouping.h"
#include "group/call.h"
#include "output/style.h"
#include <inttypes.h>

struct reducing {
    const struct grouping *grouping;
    const struct plan *plan;
    struct grouper *grouper;
    struct key_group *group;
    bool is_json;
};

static void append_text(struct buffer *out, bool is_json, struct span text)
{
    (is_json ? append_json_text : buffer_append_span)(out, text);
}

/* A long value goes out in pieces, so that the writer's buffers stay small. */
static size_t piece_bytes(struct span text)
{
    return text.size <= VALUE_BLOCK_BYTES ? text.size : utf8_align(text, VALUE_BLOCK_BYTES);
}

static enum upend_status write_text(const struct reducing *reducing, struct span text)
{
    struct line_writer *writer = reducing->group->writer;
    for (size_t size; text.size; text = span_after(text, size)) {
        size = piece_bytes(text);
        append_text(writer->out, reducing->is_json, span_head(text, size));
        TRY(line_writer_check(writer));
    }
    return UPEND_OK;
}

static void open_line(const struct reducing *reducing, struct span key, bool value_is_number)
{
    struct buffer *out = reducing->group->writer->out;
    reducing->group->totals.postings++;
    if (reducing->is_json) {
        buffer_append_span(out, SPAN_LITERAL("{\"key\":\""));
        append_json_text(out, key);
        buffer_append_span(out,
                           value_is_number ? SPAN_LITERAL("\",\"value\":") : SPAN_LITERAL("\",\"value\":\""));
    } else {
        buffer_append_span(out, key);
        buffer_append_byte(out, '\t');
    }
}

static enum upend_status close_line(const struct reducing *reducing, bool value_is_number)
{
    struct line_writer *writer = reducing->group->writer;
    if (reducing->is_json)
        buffer_append_span(writer->out, value_is_number ? SPAN_LITERAL("}") : SPAN_LITERAL("\"}"));
    buffer_append_byte(writer->out, '\n');
    return line_writer_check(writer);
}

static enum upend_status write_pair(void *context, struct pair pair, struct upend_error *err)
{
    (void)err;
    const struct reducing *reducing = context;
    const enum reducer_kind reducer = reducing->plan->reducer;
    const bool is_number =
        (reducer == REDUCER_COUNT || reducer == REDUCER_SUM) && !reducing->plan->then.count;
    open_line(reducing, pair.key, is_number);
    TRY(write_text(reducing, pair.value));
    return close_line(reducing, is_number);
}

/* Passes a result through the --then steps. */
static enum upend_status emit_pair(struct reducing *reducing, struct pair pair)
{
    struct key_group *group = reducing->group;
    struct grouper *grouper = reducing->grouper;
    const enum upend_status status = chain_run(&grouper->then, pair, write_pair, reducing, group->err);
    if (status != UPEND_ERR_INPUT)
        return status;
    grouper->lines_skipped += grouper->then.is_line_skip;
    return key_group_reject(group, (struct span){0}, group->err->message);
}

static enum upend_status emit(struct reducing *reducing, struct span value)
{
    return emit_pair(reducing, (struct pair){reducing->group->merge.term, value});
}

/* Takes at least `wanted` bytes of the value, and returns how many. */
static size_t append_escaped(struct buffer *out, struct span value, size_t wanted, struct span separator)
{
    size_t at = 0;
    while (at < wanted) {
        const struct span rest = span_after(value, at);
        const size_t size = span_starts_with(rest, separator) ? separator.size : 1;
        /* The start of a longer separator is escaped too where the separator after it could complete it. */
        const bool ends_in_part = rest.size < separator.size && span_starts_with(separator, rest) &&
                                  span_starts_with(separator, span_after(separator, rest.size));
        if (value.data[at] == '\\' || span_starts_with(rest, separator) || ends_in_part)
            buffer_append_byte(out, '\\');
        buffer_append(out, value.data + at, size);
        at += size;
    }
    return at;
}

/* Whether padded text holds the byte or a backslash. */
static inline bool may_need_escape(struct span text, uint8_t byte)
{
    typedef uint8_t bytes __attribute__((vector_size(16)));
    static const uint8_t inside[32] = {255, 255, 255, 255, 255, 255, 255, 255,
                                       255, 255, 255, 255, 255, 255, 255, 255};
    bytes found = {0}, chunk, mask;
    for (size_t at = 0; at < text.size; at += 16) {
        memcpy(&chunk, text.data + at, sizeof chunk);
        memcpy(&mask, inside + 16 - min_u64(text.size - at, 16), sizeof mask);
        found |= (bytes)((chunk == byte) | (chunk == '\\')) & mask;
    }
    return load_u64(&found) | load_u64((const uint8_t *)&found + 8);
}

static void append_joined(struct buffer *out, const struct values *values, struct span separator)
{
    for (size_t i = 0; i < values->count; i++) {
        struct span value = values->block[i];
        if (may_need_escape(value, separator.data[0])) {
            append_escaped(out, value, value.size, separator);
            value.size = 0;
        }
        uint8_t *end = buffer_reserve(out, value.size + separator.size);
        if (end)
            buffer_commit(out, copy_padded(copy_padded(end, value), separator));
    }
}

/* Only a block's last value can be long. */
static enum upend_status join_long_value(struct reducing *reducing, struct span value)
{
    struct buffer *joined = &reducing->grouper->joined;
    while (value.size) {
        joined->size = 0;
        value =
            span_after(value, append_escaped(joined, value, piece_bytes(value), reducing->plan->separator));
        if (!value.size)
            buffer_append_span(joined, reducing->plan->separator);
        TRY(buffer_check(joined, "the values of one key", reducing->group->err));
        TRY(write_text(reducing, buffer_span(joined)));
    }
    return UPEND_OK;
}

static enum upend_status join_streaming(struct reducing *reducing)
{
    struct key_group *group = reducing->group;
    struct values *values = &reducing->grouper->values;
    struct buffer *joined = &reducing->grouper->joined;
    open_line(reducing, group->merge.term, false);
    while (values->count) {
        const struct span last = values->block[values->count - 1];
        values->count -= last.size > VALUE_BLOCK_BYTES;
        joined->size = 0;
        append_joined(reducing->is_json ? joined : group->writer->out, values, reducing->plan->separator);
        TRY(buffer_check(joined, "the values of one key", group->err));
        if (reducing->is_json)
            append_json_text(group->writer->out, buffer_span(joined));
        TRY(last.size > VALUE_BLOCK_BYTES ? join_long_value(reducing, last)
                                          : line_writer_check(group->writer));
        TRY(values_next(values, group->err));
    }
    return close_line(reducing, false);
}

/* A step needs the whole value, which is then a record like any other. A long one is made in the task's turn,
 * so that one thread at a time holds one. */
static enum upend_status join_whole(struct reducing *reducing)
{
    struct key_group *group = reducing->group;
    struct values *values = &reducing->grouper->values;
    struct buffer *joined = &reducing->grouper->joined;
    const struct reading *reading = &group->pipeline->reading;
    const uint64_t max_bytes = reading->crew->memory_bytes / reading->budget_per_line_byte;
    uint64_t bytes = 0;
    for (joined->size = 0; values->count;) {
        if (bytes > max_bytes) /* The rest is only measured. */
            joined->size = 0;
        else if (bytes > group->values.allowance.bytes / 4)
            TRY(task_await_turn(group->values.task));
        const size_t start = joined->size;
        append_joined(joined, values, reducing->plan->separator);
        bytes += joined->size - start;
        TRY(values_next(values, group->err));
    }
    TRY(buffer_check(joined, "the values of one key", group->err));
    if (bytes > max_bytes)
        return FAIL(
            group->err, UPEND_ERR_MEMORY,
            "the key '%.*s' has %" PRIu64 " bytes of joined values, which --then takes as one record and "
            "so needs --memory %" PRIu64 "M",
            SPAN_FORMAT(group->merge.term), bytes, divide_up(bytes * reading->budget_per_line_byte, MIB));
    return emit(reducing, buffer_span(joined));
}

static enum upend_status emit_each(struct reducing *reducing)
{
    for (struct values *values = &reducing->grouper->values; values->count;) {
        for (size_t i = 0; i < values->count; i++)
            TRY(emit(reducing, values->block[i]));
        TRY(values_next(values, reducing->group->err));
    }
    return UPEND_OK;
}

static enum upend_status emit_total(struct reducing *reducing)
{
    int64_t total = 0;
    for (struct values *values = &reducing->grouper->values; values->count;) {
        for (size_t i = 0; reducing->plan->reducer == REDUCER_SUM && i < values->count; i++) {
            int64_t sum;
            if (__builtin_add_overflow(total, (int64_t)load_u64(values->block[i].data), &sum))
                TRY(key_group_reject(reducing->group, span_after(values->block[i], sizeof sum),
                                     "the sum would overflow 64 bits"));
            else
                total = sum;
        }
        total += reducing->plan->reducer == REDUCER_COUNT ? (int64_t)values->count : 0;
        TRY(values_next(values, reducing->group->err));
    }
    uint8_t text[1 + DECIMAL_MAX_BYTES + PADDING_BYTES] = "-";
    const uint8_t *end = decimal_put(text + (total < 0), total < 0 ? -(uint64_t)total : (uint64_t)total);
    return emit(reducing, (struct span){text, (size_t)(end - text)});
}

static enum upend_status take_result(void *context, struct pair pair, struct upend_error *err)
{
    struct reducing *reducing = context;
    TRY(group_check_line_breaks(reducing->grouping, pair, err));
    return emit_pair(reducing, pair);
}

static enum upend_status call_reducer(struct reducing *reducing)
{
    struct key_group *group = reducing->group;
    struct call call = {.shown = {reducing->plan->reduce_context, group->worker, NULL},
                        .sink = take_result,
                        .sink_context = reducing,
                        .copy = &reducing->grouper->joined,
                        .values = &reducing->grouper->values,
                        .err = group->err};
    const enum upend_status status =
        call_finish(&call, reducing->plan->reduce_function(&call.shown, call_bytes(group->merge.term)));
    return status == UPEND_ERR_INPUT ? key_group_reject(group, (struct span){0}, group->err->message)
                                     : status;
}

enum upend_status group_reduce_key(void *context, struct key_group *group)
{
    const struct grouping *grouping = context;
    const struct upend_text_output *output = grouping->pairs.output;
    const enum reducer_kind reducer = grouping->plan.reducer;
    struct reducing reducing = {grouping, &grouping->plan, &grouping->groupers[group->worker], group,
                                output->style == UPEND_STYLE_JSONL};
    const bool is_total = reducer == REDUCER_COUNT || reducer == REDUCER_SUM;
    TRY(values_begin(&reducing.grouper->values, &group->values, is_total ? UPEND_ORDER_DOC : output->order,
                     reducer == REDUCER_DISTINCT || reducer == REDUCER_UNIQUE, group->err));
    TRY(values_next(&reducing.grouper->values, group->err));
    if (reducer == REDUCER_FUNCTION)
        return call_reducer(&reducing);
    if (is_total)
        return emit_total(&reducing);
    if (reducer != REDUCER_JOIN && reducer != REDUCER_DISTINCT)
        return emit_each(&reducing);
    TRY(grouping->plan.then.count ? join_whole(&reducing) : join_streaming(&reducing));
    if (reducing.grouper->joined.capacity > group->values.allowance.bytes / 2)
        buffer_free(&reducing.grouper->joined);
    return UPEND_OK;
}
