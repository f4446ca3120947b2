#include "output/names.h"

#include "base/pages.h"
#include "base/string_sort.h"
#include <stdlib.h>

enum {
    NAMES_PER_TASK = 64 * TABLE_BLOCK_KEYS,
    MIN_GROUP_BITS = 3,
    BOOKING_BYTES = 64 << 10,
    RANKING_BYTES = 2 * sizeof(struct sort_item) + 2 + 4, /* For each name: string_sort's, and its rank. */
};

struct name_loader {
    struct roll_reader reader;
    struct arena arena;
    struct name_fetcher fetcher;
    uint64_t bytes;      /* Of the names that it has read. */
    size_t booked_bytes; /* Of its arena. */
};

struct loading {
    struct name_list *names;
    struct sort_item *items; /* NULL without ranks. */
    size_t max_bytes;
    atomic_size_t used_bytes;
};

static bool keep(struct arena *arena, struct span *text)
{
    text->data = arena_copy(arena, text->data, text->size);
    return text->data != NULL;
}

/* Gives up once they pass the allowance. */
static enum upend_status load_names(struct task *task)
{
    struct loading *loading = task->context;
    const struct name_list *names = loading->names;
    struct name_loader *loader = &names->loaders[task->worker];
    const struct stretch own = task_stretch(task, NAMES_PER_TASK, names->count);
    for (size_t document = own.first; document < own.end && loading->used_bytes <= loading->max_bytes;
         document++) {
        struct span name;
        TRY(roll_read(&loader->reader, document, &name, task->err));
        struct span written = name;
        TRY(name_escape(names, &loader->fetcher, &written, task->err));
        const bool ranks_raw = loading->items && written.size != name.size && !names->shape->key_holds_name;
        if (!small_span_copy(&names->written[document], written, &loader->arena) ||
            (ranks_raw && !keep(&loader->arena, &name)))
            return FAIL_MEMORY(task->err, "the document names");
        written = small_span_bytes(&names->written[document]);
        loader->bytes += written.size;
        if (loading->items)
            loading->items[document] = sort_item_hold(ranks_raw ? name : written, (uint32_t)document);
        if (loader->arena.used_bytes - loader->booked_bytes >= BOOKING_BYTES) {
            loading->used_bytes += loader->arena.used_bytes - loader->booked_bytes;
            loader->booked_bytes = loader->arena.used_bytes;
        }
    }
    return UPEND_OK;
}

static enum upend_status measure_names(struct task *task)
{
    const struct loading *loading = task->context;
    struct name_loader *loader = &loading->names->loaders[task->worker];
    const struct stretch own = task_stretch(task, NAMES_PER_TASK, loading->names->count);
    for (size_t document = own.first; document < own.end; document++) {
        struct span name;
        TRY(roll_read(&loader->reader, document, &name, task->err));
        loader->bytes += name.size;
    }
    return UPEND_OK;
}

static enum upend_status visit_names(struct loading *loading, task_fn *visit, struct crew *crew,
                                     struct upend_error *err)
{
    struct name_list *names = loading->names;
    TRY(parallel_for(crew, divide_up(names->count, NAMES_PER_TASK), visit, loading, err));
    names->bytes = 0;
    for (unsigned i = 0; i < crew->threads; i++) {
        names->bytes += names->loaders[i].bytes;
        names->loaders[i].bytes = 0;
    }
    return UPEND_OK;
}

static enum upend_status note_ranks(struct task *task)
{
    const struct loading *loading = task->context;
    const struct stretch own = task_stretch(task, NAMES_PER_TASK, loading->names->count);
    for (size_t rank = own.first; rank < own.end; rank++)
        loading->names->ranks[loading->items[rank].value] = (uint32_t)rank;
    return UPEND_OK;
}

static enum upend_status hold_all(struct loading *loading, bool with_ranks, struct crew *crew,
                                  struct upend_error *err)
{
    struct name_list *names = loading->names;
    names->written = pages_alloc(small_span_array_bytes(names->count));
    if (with_ranks) {
        names->ranks = pages_alloc(names->count * sizeof *names->ranks);
        loading->items = pages_alloc(names->count * sizeof *loading->items);
    }
    if (!names->written || (with_ranks && !(names->ranks && loading->items)))
        return FAIL_MEMORY(err, "the document names");
    TRY(visit_names(loading, load_names, crew, err));
    if (!with_ranks || loading->used_bytes > loading->max_bytes)
        return UPEND_OK;
    TRY(string_sort(crew, loading->items, NULL, names->count, err));
    return parallel_for(crew, divide_up(names->count, NAMES_PER_TASK), note_ranks, loading, err);
}

static enum upend_status stash_all(struct name_list *names, struct allowance allowance,
                                   struct upend_error *err)
{
    names->group_bits = MIN_GROUP_BITS;
    while ((names->count >> names->group_bits) * sizeof(uint64_t) > allowance.bytes / 4)
        names->group_bits++;
    allowance.bytes -= (names->count >> names->group_bits) * sizeof(uint64_t);
    TRY(stash_open(&names->stash, names->bytes + names->count * VARINT_MAX_BYTES, allowance, err));
    for (size_t document = 0; document < names->count; document++) {
        if (document % NAMES_PER_TASK == 0)
            TRY(crew_check(allowance.crew, err));
        if (document % ((size_t)1 << names->group_bits) == 0)
            buffer_append(&names->group_starts, &names->stash.size, sizeof(uint64_t));
        struct span name;
        uint8_t size[VARINT_MAX_BYTES];
        TRY(roll_read(&names->loaders->reader, document, &name, err));
        TRY(stash_append(&names->stash, (struct span){size, (size_t)(varint_put(size, name.size) - size)},
                         err));
        TRY(stash_append(&names->stash, name, err));
    }
    buffer_append(&names->group_starts, &names->stash.size, sizeof(uint64_t));
    TRY(buffer_check(&names->group_starts, "the document names", err));
    return stash_seal(&names->stash, err);
}

static void drop_held(struct name_list *names)
{
    for (unsigned i = 0; i < names->loader_count; i++)
        arena_free(&names->loaders[i].arena);
    pages_free(names->written, small_span_array_bytes(names->count));
    pages_free(names->ranks, names->count * sizeof *names->ranks);
    names->written = NULL;
    names->ranks = NULL;
}

enum upend_status name_list_load(struct name_list *names, const struct upend_index *index,
                                 const struct line_shape *shape, bool with_ranks, struct crew *crew,
                                 struct allowance allowance, struct upend_error *err)
{
    names->count = index->manifest.totals.documents;
    names->shape = shape;
    names->loaders = crew_alloc(crew, sizeof *names->loaders);
    if (!names->loaders)
        return FAIL_MEMORY(err, "the document names");
    names->loader_count = crew->threads;
    for (unsigned i = 0; i < crew->threads; i++)
        names->loaders[i].reader = (struct roll_reader){.roll = index_roll(index), .kind = SECTION_NAMES};
    struct loading loading = {.names = names, .max_bytes = allowance.bytes};
    loading.used_bytes = names->count * (sizeof(struct small_span) + (with_ranks ? RANKING_BYTES : 0));
    const enum upend_status status =
        loading.used_bytes <= loading.max_bytes ? hold_all(&loading, with_ranks, crew, err) : UPEND_OK;
    pages_free(loading.items, names->count * sizeof *loading.items);
    if (status != UPEND_OK || loading.used_bytes <= loading.max_bytes)
        return status;
    drop_held(names);
    TRY(visit_names(&loading, measure_names, crew, err));
    return stash_all(names, allowance, err);
}

void name_list_free(struct name_list *names)
{
    drop_held(names);
    for (unsigned i = 0; i < names->loader_count; i++) {
        roll_reader_free(&names->loaders[i].reader);
        name_fetcher_free(&names->loaders[i].fetcher);
    }
    free(names->loaders);
    stash_free(&names->stash);
    buffer_free(&names->group_starts);
}

void name_list_prefetch(const struct name_list *names, const struct posting_block *block)
{
    const uint64_t *starts = BUFFER_ITEMS(&names->group_starts, uint64_t);
    for (size_t i = 0; i < block->count; i++) {
        if (names->written) {
            __builtin_prefetch(small_span_bytes(&names->written[block->documents[i]]).data);
        } else {
            const uint64_t start = starts[(uint64_t)block->documents[i] >> names->group_bits];
            const uint8_t *group = names->stash.resident + min_u64(start, names->stash.resident_bytes);
            __builtin_prefetch(group);
            __builtin_prefetch(group + PADDING_BYTES);
        }
    }
}

enum upend_status name_fetch(const struct name_list *names, struct name_fetcher *fetcher, uint32_t document,
                             struct span *name, struct upend_error *err)
{
    const uint64_t group = (uint64_t)document >> names->group_bits;
    const uint64_t *start = BUFFER_ITEMS(&names->group_starts, uint64_t) + group;
    struct span bytes;
    TRY(stash_view(&names->stash, &fetcher->window, start[0], start[1] - start[0], &bytes, err));
    struct cursor cursor = cursor_over(bytes);
    for (uint64_t before = document - (group << names->group_bits); before; before--)
        cursor_sized(&cursor);
    *name = cursor_sized(&cursor);
    return cursor.failed ? FAIL_SCRATCH(err) : UPEND_OK;
}

enum upend_status name_escape(const struct name_list *names, struct name_fetcher *fetcher, struct span *name,
                              struct upend_error *err)
{
    fetcher->written.size = 0;
    append_name(&fetcher->written, names->shape, *name);
    *name = buffer_span(&fetcher->written);
    return buffer_check(&fetcher->written, "the document names", err);
}

void name_fetcher_free(struct name_fetcher *fetcher)
{
    buffer_free(&fetcher->window.bytes);
    buffer_free(&fetcher->written);
}
