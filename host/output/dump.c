#include "output/dump.h"

#include "base/numbers.h"
#include "output/dumping.h"
#include "output/folder.h"
#include <stdlib.h>

/* Moves the merge on. */
static enum upend_status write_term(const struct dumping *dumping, struct dumper *dumper,
                                    struct line_writer *writer)
{
    const struct line_shape *shape = dumping->shape;
    const bool line_per_posting = dumping->stage == UPEND_STAGE_COUNTS;
    const struct posting_block *block = &dumper->ordered.reader.block;
    struct upend_error *err = writer->task->err;
    line_choose_part_of(writer, dumper->merge.term);
    dumper->line_start.size = 0;
    line_open(line_per_posting ? &dumper->line_start : writer->out, shape, dumper->merge.term);
    TRY(buffer_check(&dumper->line_start, "the output", err));

    TRY(ordered_begin(&dumper->ordered, &dumping->ordering, &dumper->merge, err));
    TRY(ordered_next(&dumper->ordered, err));
    for (const struct glue *before = &no_glue; block->count;) {
        name_list_prefetch(&dumping->names, block);
        for (size_t i = 0; i < block->count; i++, before = &shape->between) {
            struct span name;
            TRY(ordered_name(&dumper->ordered, i, &name, err));
            if (line_per_posting)
                buffer_append_span(writer->out, buffer_span(&dumper->line_start));
            line_add_posting(writer->out, shape, before, name, block->counts[i]);
            if (line_per_posting)
                line_close(writer->out, shape);
            TRY(line_writer_check(writer));
        }
        TRY(ordered_next(&dumper->ordered, err));
    }
    if (!line_per_posting)
        line_close(writer->out, shape);
    return term_merge_next(&dumper->merge, err);
}

/* Its count is 0 unless the term has exactly one. */
static struct posting only_posting(const struct upend_index *index, const struct term_merge *merge)
{
    const struct segment *segment = &index->list.segments[merge->values->segment];
    if (merge->value_count > 1)
        return (struct posting){0};
    struct posting only =
        postings_only(merge->values->bytes, segment->footer.totals.documents, segment->has_positions);
    only.document += (uint32_t)index->first_documents[merge->values->segment];
    return only;
}

/* Most terms have one posting. Its name is fetched while the merge moves on. */
static enum upend_status write_rare_term(const struct dumping *dumping, struct dumper *dumper,
                                         struct posting posting, struct line_writer *writer)
{
    const struct small_span *name = &dumping->names.written[posting.document];
    __builtin_prefetch(name);
    line_choose_part_of(writer, dumper->merge.term);
    line_open(writer->out, dumping->shape, dumper->merge.term);
    TRY(term_merge_next(&dumper->merge, writer->task->err));
    line_add_posting(writer->out, dumping->shape, &no_glue, small_span_bytes(name), posting.count);
    line_close(writer->out, dumping->shape);
    return line_writer_check(writer);
}

static enum upend_status write_terms(struct task *task, struct line_writer *writer)
{
    const struct dumping *dumping = task->context;
    struct dumper *dumper = &dumping->dumpers[task->worker];
    TRY(term_merge_begin(&dumper->merge, dumping->ordering.index->list, &dumping->ranges, task->item,
                         task->err));
    while (dumper->merge.has_term) {
        const struct posting only = only_posting(dumping->ordering.index, &dumper->merge);
        TRY(only.count && dumping->names.written ? write_rare_term(dumping, dumper, only, writer)
                                                 : write_term(dumping, dumper, writer));
    }
    return UPEND_OK;
}

static enum upend_status write_name_lines(const struct upend_index *index, const struct crew *crew,
                                          struct roll_reader *names, struct file *file, struct buffer *text,
                                          struct upend_error *err)
{
    for (uint64_t document = 0, count = index->manifest.totals.documents; document < count;) {
        struct span name;
        TRY(roll_read(names, document++, &name, err));
        append_listed_name(text, name);
        buffer_append_byte(text, '\n');
        if (text->size < MIB && document < count)
            continue;
        TRY(crew_check(crew, err));
        TRY(buffer_check(text, "the document names", err));
        TRY(file_write(file, buffer_span(text), err));
        text->size = 0;
    }
    return file_finish(file, err);
}

/* What stage two needs to read the counts back: the names in their order, and the style. */
static enum upend_status write_companions(const struct upend_index *index, const struct parts *parts,
                                          struct upend_error *err)
{
    struct roll_reader names = {.roll = index_roll(index), .kind = SECTION_NAMES};
    struct buffer text = {0};
    struct file file = {0};
    enum upend_status status = file_create(&file, parts->staging, DOCUMENTS_NAME, err);
    if (status == UPEND_OK)
        status = write_name_lines(index, parts->crew, &names, &file, &text, err);
    buffer_printf(&text, "%s\n", style_name(parts->output->style));
    if (status == UPEND_OK)
        status = buffer_check(&text, "the output", err);
    if (status == UPEND_OK)
        status = file_save(parts->staging, STYLE_NAME, buffer_span(&text), err);
    file_close(&file);
    buffer_free(&text);
    roll_reader_free(&names);
    return status;
}

/* A range's text should fill a part of a thread's buffers, so that tasks seldom have to stream. */
static uint64_t range_bytes(const struct dumping *dumping, const struct parts *parts)
{
    const struct totals *totals = &dumping->ordering.index->manifest.totals;
    const double posting_bytes = (double)dumping->names.bytes / (double)max_u64(totals->documents, 1) + 16;
    const double text_bytes = posting_bytes * (double)totals->postings + 16 * (double)totals->terms + 1;
    const double index_bytes = (double)upend_index_stats(dumping->ordering.index).bytes;
    return (uint64_t)((double)parts->buffer_bytes / 8 * index_bytes / text_bytes);
}

static enum upend_status run(struct dumping *dumping, struct parts *parts, struct upend_error *err)
{
    const bool joins_keys = dumping->shape->key_holds_name;
    const struct upend_index *index = dumping->ordering.index;
    TRY(name_list_load(&dumping->names, index, dumping->shape, dumping->ordering.order == UPEND_ORDER_NAME,
                       parts->crew, allowance_share(parts->allowance, 2), err));
    TRY(term_ranges_plan(&dumping->ranges, index->list, range_bytes(dumping, parts),
                         joins_keys ? joined_keys_range_start : NULL, err));
    TRY(parts_write(parts, term_ranges_count(&dumping->ranges), joins_keys ? joined_keys_write : write_terms,
                    dumping, err));
    return parts->staging && dumping->stage == UPEND_STAGE_COUNTS ? write_companions(index, parts, err)
                                                                  : UPEND_OK;
}

enum upend_status dump_write(const struct upend_index *index, enum upend_text_stage stage,
                             struct parts *parts, struct upend_error *err)
{
    struct dumping dumping = {.stage = stage,
                              .shape = line_shape_of(parts->output->style, stage),
                              .dumpers = crew_alloc(parts->crew, sizeof *dumping.dumpers)};
    dumping.ordering = (struct ordering){
        index, &dumping.names, dumping.shape->key_holds_name ? UPEND_ORDER_NAME : parts->output->order,
        parts_thread_allowance(parts)};
    if (!dumping.dumpers)
        return FAIL_MEMORY(err, "the output");
    const enum upend_status status = run(&dumping, parts, err);
    for (unsigned i = 0; i < parts->crew->threads; i++) {
        term_merge_free(&dumping.dumpers[i].merge);
        ordered_free(&dumping.dumpers[i].ordered);
        buffer_free(&dumping.dumpers[i].line_start);
        joined_keys_free(&dumping.dumpers[i]);
    }
    free(dumping.dumpers);
    term_ranges_free(&dumping.ranges);
    name_list_free(&dumping.names);
    return status;
}
