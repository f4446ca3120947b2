#include "output/names.h"

#include "base/pages.h"
#include "base/string_sort.h"
#include <stdlib.h>

enum { NAMES_PER_TASK = 64 * TABLE_BLOCK_KEYS };

struct name_loader {
    PER_THREAD struct arena arena;
    struct table_reader reader;
    struct buffer written;
    uint64_t written_bytes;
};

struct loading {
    struct name_list *names;
    const struct line_shape *shape;
    const struct segment *segment;
    uint64_t first_document;
    struct sort_item *items; /* NULL without ranks. */
};

static bool keep(struct arena *arena, struct span *text)
{
    text->data = arena_copy(arena, text->data, text->size);
    return text->data != NULL;
}

static enum upend_status load_names(struct task *task)
{
    const struct loading *loading = task->context;
    struct name_loader *loader = &loading->names->loaders[task->worker];
    const struct stretch own = task_stretch(task, NAMES_PER_TASK, loading->segment->footer.totals.documents);
    table_open(&loader->reader, loading->segment, SECTION_NAMES);
    for (size_t i = own.first; i < own.end; i++) {
        TRY(table_seek_name(&loader->reader, i, task->err));
        struct span name = buffer_span(&loader->reader.key);
        loader->written.size = 0;
        append_name(&loader->written, loading->shape, name);
        struct span written = buffer_span(&loader->written);
        const bool ranks_raw = loading->items && written.size != name.size && !loading->shape->key_holds_name;
        if (loader->written.failed || !keep(&loader->arena, &written) ||
            (ranks_raw && !keep(&loader->arena, &name)))
            return FAIL_MEMORY(task->err, "the document names");

        const uint64_t document = loading->first_document + i;
        loading->names->written[document] = written;
        loader->written_bytes += written.size;
        if (loading->items)
            loading->items[document] = sort_item_make(ranks_raw ? name : written, (uint32_t)document);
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

static enum upend_status run(struct loading *loading, const struct upend_index *index, struct crew *crew,
                             struct upend_error *err)
{
    struct name_list *names = loading->names;
    for (size_t i = 0; i < index->list.count; i++) {
        loading->segment = &index->list.segments[i];
        loading->first_document = index->first_documents[i];
        TRY(parallel_for(crew, divide_up(loading->segment->footer.totals.documents, NAMES_PER_TASK),
                         load_names, loading, err));
    }
    for (unsigned i = 0; i < crew->threads; i++)
        names->written_bytes += names->loaders[i].written_bytes;
    if (!loading->items)
        return UPEND_OK;
    TRY(string_sort(crew, loading->items, names->count, err));
    return parallel_for(crew, divide_up(names->count, NAMES_PER_TASK), note_ranks, loading, err);
}

enum upend_status name_list_load(struct name_list *names, const struct upend_index *index,
                                 const struct line_shape *shape, bool with_ranks, struct crew *crew,
                                 struct upend_error *err)
{
    struct loading loading = {.names = names, .shape = shape};
    names->count = index->manifest.totals.documents;
    names->written = pages_alloc(names->count * sizeof *names->written);
    names->loaders = crew_alloc(crew, sizeof *names->loaders);
    names->loader_count = names->loaders ? crew->threads : 0;
    if (with_ranks) {
        names->ranks = pages_alloc(names->count * sizeof *names->ranks);
        loading.items = pages_alloc(names->count * sizeof *loading.items);
    }
    const bool has_memory =
        names->written && names->loaders && (!with_ranks || (names->ranks && loading.items));
    const enum upend_status status =
        has_memory ? run(&loading, index, crew, err) : FAIL_MEMORY(err, "the document names");
    pages_free(loading.items, names->count * sizeof *loading.items);
    return status;
}

void name_list_free(struct name_list *names)
{
    for (unsigned i = 0; i < names->loader_count; i++) {
        arena_free(&names->loaders[i].arena);
        table_reader_free(&names->loaders[i].reader);
        buffer_free(&names->loaders[i].written);
    }
    free(names->loaders);
    pages_free(names->written, names->count * sizeof *names->written);
    pages_free(names->ranks, names->count * sizeof *names->ranks);
}
