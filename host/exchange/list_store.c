/* A value is varint(offset << 1 | is spooled), and then the list or its place. An item points to a term that
 * its value follows, and its own `value` is that one's size. */
#include "exchange/list_store.h"

#include "base/pages.h"
#include "base/tuning.h"
#include "index/cascade.h"
#include <inttypes.h>
#include <stdlib.h>

enum { SHARE_BYTES = 256 << 10, ITEMS_PER_CHECK = 1 << 16 };

struct store_thread {
    PER_THREAD struct arena arena;
    size_t settled_bytes;
    struct term_merge merge;
};

enum upend_status list_store_init(struct list_store *store, struct job *job, const struct ciff_file *file,
                                  struct upend_error *err)
{
    store->job = job;
    store->file = file;
    /* The items and the copy that sorting takes may use half as much again. */
    store->run_bytes = max_u64(tuning_get("run_bytes", min_u64(job->budget_bytes / 3, GIB)), 1);
    store->item_room = min_u64(file->header.lists, store->run_bytes / 4 / sizeof *store->items + 1);
    store->items = pages_alloc(store->item_room * sizeof *store->items);
    store->threads = crew_alloc(&job->crew, sizeof *store->threads);
    return store->items && store->threads ? UPEND_OK : FAIL_MEMORY(err, "the terms");
}

size_t list_store_room(const struct list_store *store)
{
    return store->used_bytes < store->run_bytes ? store->item_room - store->item_count : 0;
}

enum upend_status list_store_put(struct list_store *store, unsigned worker, size_t item,
                                 const struct stored_list *list, struct upend_error *err)
{
    store->items[item] = (struct sort_item){0};
    if (!list->term.size)
        return UPEND_OK;
    uint8_t head[3 * VARINT_MAX_BYTES + 16],
        *end = varint_put(head, list->offset << 1 | (list->place.size > 0));
    if (list->place.size)
        end = varint_put(varint_put(end, list->place.offset), list->place.size);
    const size_t head_bytes = (size_t)(end - head), value_bytes = head_bytes + list->bytes.size;
    uint8_t *entry = arena_alloc(&store->threads[worker].arena, list->term.size + value_bytes);
    if (!entry)
        return FAIL_MEMORY(err, "the postings");
    copy_padded(copy_padded(copy_padded(entry, list->term), (struct span){head, head_bytes}), list->bytes);
    store->items[item] = sort_item_make((struct span){entry, list->term.size}, (uint32_t)value_bytes);
    return UPEND_OK;
}

void list_store_settle(struct list_store *store, unsigned worker)
{
    struct store_thread *thread = &store->threads[worker];
    store->used_bytes += thread->arena.used_bytes - thread->settled_bytes;
    thread->settled_bytes = thread->arena.used_bytes;
}

static struct span value_of(const struct sort_item *item)
{
    return (struct span){item->data + item->size, item->value};
}

static struct stored_list list_of(const struct list_store *store, struct span term, struct span value)
{
    struct cursor cursor = cursor_over(value);
    const uint64_t code = cursor_varint(&cursor);
    struct stored_list list = {term, {cursor.at, cursor_left(&cursor)}, .offset = code >> 1};
    if (code & 1) {
        list.place.offset = cursor_varint(&cursor);
        list.place.size = cursor_varint(&cursor);
        list.bytes = (struct span){store->spool.mapping.data + list.place.offset, list.place.size};
    }
    return list;
}

static enum upend_status fail_repeat(const struct list_store *store, struct span term, struct span one,
                                     struct span other, struct upend_error *err)
{
    struct cursor first = cursor_over(one), second = cursor_over(other);
    const uint64_t a = cursor_varint(&first) >> 1, b = cursor_varint(&second) >> 1;
    return FAIL_CIFF(store->file, max_u64(a, b), err, "the term %s already has a list, at byte %" PRIu64,
                     quoted(term).text, min_u64(a, b));
}

struct checking {
    const struct list_store *store;
    bool is_sorted_once;
    atomic_bool is_out_of_order;
};

static enum upend_status check_order(struct task *task)
{
    struct checking *checking = task->context;
    const struct list_store *store = checking->store;
    const struct stretch own = task_stretch(task, ITEMS_PER_CHECK, store->item_count);
    for (size_t i = max_u64(own.first, 1); i < own.end; i++) {
        const struct sort_item *item = &store->items[i];
        if (!checking->is_sorted_once && item[-1].prefix < item->prefix)
            continue;
        if (span_compare(sort_item_text(item - 1), sort_item_text(item)) < 0)
            continue;
        if (checking->is_sorted_once)
            return fail_repeat(store, sort_item_text(item), value_of(item - 1), value_of(item), task->err);
        checking->is_out_of_order = true;
        break;
    }
    return UPEND_OK;
}

static enum upend_status sort_run(struct list_store *store, struct upend_error *err)
{
    size_t kept = 0;
    for (size_t i = 0; i < store->item_count; i++)
        if (store->items[i].size)
            store->items[kept++] = store->items[i];
    store->item_count = kept;

    struct crew *crew = &store->job->crew;
    struct checking checking = {.store = store};
    TRY(parallel_for(crew, divide_up(kept, ITEMS_PER_CHECK), check_order, &checking, err));
    if (checking.is_out_of_order) {
        TRY(string_sort(crew, store->items, NULL, kept, err));
        checking.is_sorted_once = true;
        TRY(parallel_for(crew, divide_up(kept, ITEMS_PER_CHECK), check_order, &checking, err));
    }

    store->share_ends.size = 0;
    for (size_t end = 1, bytes = 0; end <= kept; end++) {
        bytes += store->items[end - 1].size + store->items[end - 1].value;
        if (bytes >= SHARE_BYTES || end == kept) {
            buffer_append(&store->share_ends, &end, sizeof end);
            bytes = 0;
        }
    }
    job_lap(store->job, "sort");
    return buffer_check(&store->share_ends, "the terms", err);
}

static struct stretch share_items(const struct list_store *store, size_t share)
{
    const size_t *ends = BUFFER_ITEMS(&store->share_ends, size_t);
    return (struct stretch){share ? ends[share - 1] : 0, ends[share]};
}

static enum upend_status fill_spill(struct task *task, struct table_builder *builder)
{
    const struct list_store *store = task->context;
    const struct stretch own = share_items(store, task->item);
    for (size_t i = own.first; i < own.end; i++)
        table_add_term(builder, sort_item_text(&store->items[i]), value_of(&store->items[i]));
    return UPEND_OK;
}

static struct segment_list spills_of(const struct list_store *store)
{
    return (struct segment_list){BUFFER_ITEMS(&store->spills, struct segment),
                                 BUFFER_COUNT(&store->spills, struct segment)};
}

static enum upend_status write_spill(struct list_store *store, struct file *file, struct upend_error *err)
{
    struct segment_writer writer = {.file = file, .crew = &store->job->crew};
    TRY(file_create_scratch(file, job_scratch_folder(store->job), err));
    TRY(segment_write_table(&writer, SECTION_TERMS, BUFFER_COUNT(&store->share_ends, size_t), fill_spill,
                            store, err));
    TRY(segment_finish(&writer, err));
    buffer_append(&store->spills, &(struct segment){0}, sizeof(struct segment));
    TRY(buffer_check(&store->spills, "the list of runs", err));
    return segment_open_aside(&spills_of(store).segments[spills_of(store).count - 1], file, err);
}

enum upend_status list_store_spill(struct list_store *store, struct upend_error *err)
{
    TRY(sort_run(store, err));
    struct file file = {0};
    const enum upend_status status = write_spill(store, &file, err);
    file_close(&file);
    for (unsigned i = 0; i < store->job->crew.threads; i++) {
        arena_free(&store->threads[i].arena);
        store->threads[i].settled_bytes = 0;
    }
    store->used_bytes = store->item_count = 0;
    job_lap(store->job, "write");
    return status;
}

static enum upend_status check_single(const struct list_store *store, const struct term_merge *merge,
                                      struct upend_error *err)
{
    return merge->value_count > 1
               ? fail_repeat(store, merge->term, merge->values[0].bytes, merge->values[1].bytes, err)
               : UPEND_OK;
}

struct narrowing {
    struct list_store *store;
    struct segment_list sources;
};

static enum upend_status copy_range(struct task *task, struct table_builder *builder)
{
    const struct narrowing *narrowing = task->context;
    const struct list_store *store = narrowing->store;
    struct term_merge *merge = &store->threads[task->worker].merge;
    TRY(term_merge_begin(merge, narrowing->sources, &store->ranges, task->item, task->err));
    while (merge->has_term) {
        TRY(check_single(store, merge, task->err));
        table_add_term(builder, merge->term, merge->values->bytes);
        TRY(segment_ease(builder, task->err));
        TRY(term_merge_next(merge, task->err));
    }
    return UPEND_OK;
}

static enum upend_status merge_spills(void *context, const struct cascade_step *step, struct upend_error *err)
{
    struct list_store *store = context;
    TRY(term_ranges_plan(&store->ranges, step->sources, cascade_range_bytes(step->sources), NULL, err));
    TRY(segment_write_table(step->writer, SECTION_TERMS, term_ranges_count(&store->ranges), copy_range,
                            &(struct narrowing){store, step->sources}, err));
    term_ranges_free(&store->ranges);
    for (unsigned i = 0; i < store->job->crew.threads; i++)
        term_merge_free(&store->threads[i].merge);
    return UPEND_OK;
}

static void free_items(struct list_store *store)
{
    pages_free(store->items, store->item_room * sizeof *store->items);
    store->items = NULL;
}

enum upend_status list_store_seal(struct list_store *store, size_t *share_count, struct upend_error *err)
{
    TRY(spool_map(&store->spool, err));
    /* The documents get what the run took, if they may need it. */
    const bool is_crowded = store->file->header.documents > store->job->budget_bytes / 256;
    if (!store->spills.size && !is_crowded) {
        TRY(sort_run(store, err));
        *share_count = BUFFER_COUNT(&store->share_ends, size_t);
        return UPEND_OK;
    }
    TRY(list_store_spill(store, err));
    free_items(store);
    struct job *job = store->job;
    job->report->runs = spills_of(store).count;
    struct cascade cascade = {spills_of(store), job->budget_bytes / 4, job_scratch_folder(job)};
    const enum upend_status status = cascade_narrow(&cascade, &job->crew, merge_spills, store, err);
    store->spills.size = cascade.list.count * sizeof *cascade.list.segments;
    TRY(status);
    TRY(term_ranges_plan(&store->ranges, cascade.list, cascade_range_bytes(cascade.list), NULL, err));
    *share_count = term_ranges_count(&store->ranges);
    return UPEND_OK;
}

enum upend_status list_store_visit(const struct list_store *store, struct task *task, stored_list_fn *visit,
                                   struct table_builder *builder)
{
    if (!store->spills.size) {
        const struct stretch own = share_items(store, task->item);
        for (const struct sort_item *item = store->items + own.first; item < store->items + own.end; item++) {
            const struct stored_list list = list_of(store, sort_item_text(item), value_of(item));
            TRY(visit(task, &list, builder));
        }
        return UPEND_OK;
    }
    struct term_merge *merge = &store->threads[task->worker].merge;
    TRY(term_merge_begin(merge, spills_of(store), &store->ranges, task->item, task->err));
    while (merge->has_term) {
        TRY(check_single(store, merge, task->err));
        const struct stored_list list = list_of(store, merge->term, merge->values->bytes);
        TRY(visit(task, &list, builder));
        TRY(term_merge_next(merge, task->err));
    }
    return UPEND_OK;
}

void list_store_free(struct list_store *store)
{
    for (unsigned i = 0; store->threads && i < store->job->crew.threads; i++) {
        arena_free(&store->threads[i].arena);
        term_merge_free(&store->threads[i].merge);
    }
    free(store->threads);
    free_items(store);
    buffer_free(&store->share_ends);
    for (size_t i = 0; i < spills_of(store).count; i++)
        segment_close(&spills_of(store).segments[i]);
    buffer_free(&store->spills);
    term_ranges_free(&store->ranges);
    spool_close(&store->spool);
}
