#include "index/segment_writer.h"

#include "base/hash.h"
#include "base/numbers.h"
#include <stdlib.h>

enum { PAGES_PER_READ = 16, PAGES_PER_TASK = 8 * PAGES_PER_READ, STREAMED_BYTES = 2 << 20 };

uint64_t segment_add_section(struct segment_writer *writer, enum section_kind kind, uint64_t size)
{
    const uint64_t offset = max_u64(writer->footer.body_bytes, sizeof(struct file_header));
    writer->footer.sections[kind] = (struct section){offset, size};
    writer->footer.body_bytes = offset + size;
    return offset;
}

enum upend_status segment_write_at(const struct segment_writer *writer, uint64_t offset, struct span bytes,
                                   struct upend_error *err)
{
    TRY(file_write_at(writer->file, offset, bytes, err));
    if (writer->will_sync)
        file_start_sync(writer->file, offset, bytes.size);
    return UPEND_OK;
}

struct share {
    struct table_builder builder; /* First, so that it leads back to its share. */
    struct table_writing *writing;
};

struct table_writing {
    struct segment_writer *writer;
    table_fill_fn *fill;
    void *context;
    struct share *shares;
    uint64_t offset;

    uint64_t size, key_count; /* These change in a task's turn. */
    struct buffer directory;
};

/* Takes the task's turn, and sets *offset to the place of the builder's bytes in the file. */
static enum upend_status claim_place(struct task *task, const struct share *share, uint64_t *offset)
{
    struct table_writing *writing = share->writing;
    const struct table_builder *builder = &share->builder;
    TRY(buffer_check(&builder->bytes, "writing the index", task->err));
    TRY(task_await_turn(task));
    const uint64_t start = writing->size;
    for (size_t i = 0; i < BUFFER_COUNT(&builder->block_starts, uint64_t); i++)
        buffer_append(&writing->directory,
                      &(uint64_t){start + BUFFER_ITEMS(&builder->block_starts, uint64_t)[i]}, 8);
    writing->size += builder->bytes.size;
    writing->key_count += builder->key_count;
    *offset = writing->offset + start;
    return UPEND_OK;
}

enum upend_status segment_stream_term(struct task *task, struct table_builder *builder, struct span term,
                                      struct span value)
{
    const struct share *share = (const struct share *)builder;
    const struct segment_writer *writer = share->writing->writer;
    /* The entry ends in the size of its value, which is put right. */
    table_add_term(builder, term, buffer_span(&(struct buffer){0}));
    builder->bytes.size -= !builder->bytes.failed;
    buffer_append_varint(&builder->bytes, value.size);

    uint64_t offset;
    TRY(claim_place(task, share, &offset));
    share->writing->size += value.size;
    TRY(segment_write_at(writer, offset, buffer_span(&builder->bytes), task->err));
    offset += builder->bytes.size;
    table_builder_clear(builder);
    for (size_t done = 0; done < value.size; done += STREAMED_BYTES) {
        const struct span piece = {value.data + done, min_u64(STREAMED_BYTES, value.size - done)};
        TRY(segment_write_at(writer, offset + done, piece, task->err));
        mapping_release(span_head(value, done + piece.size));
    }
    return UPEND_OK;
}

static enum upend_status write_share(struct task *task)
{
    struct table_writing *writing = task->context;
    struct share *share = &writing->shares[task->worker];
    struct task own = *task;
    own.context = writing->context;
    share->writing = writing;
    table_builder_clear(&share->builder);
    TRY(writing->fill(&own, &share->builder));

    uint64_t offset;
    TRY(claim_place(task, share, &offset));
    task_end_turn(task);
    return segment_write_at(writing->writer, offset, buffer_span(&share->builder.bytes), task->err);
}

static enum upend_status write_table(struct table_writing *writing, enum section_kind kind, size_t task_count,
                                     struct upend_error *err)
{
    struct segment_writer *writer = writing->writer;
    writing->offset = segment_add_section(writer, kind, 0);
    TRY(parallel_for(writer->crew, task_count, write_share, writing, err));
    segment_add_section(writer, kind, writing->size);
    if (kind == SECTION_TERMS)
        writer->footer.totals.terms = writing->key_count;

    buffer_append(&writing->directory, &writing->size, sizeof writing->size);
    TRY(buffer_check(&writing->directory, "writing the index", err));
    const uint64_t offset = segment_add_section(writer, kind + 1, writing->directory.size);
    return file_write_at(writer->file, offset, buffer_span(&writing->directory), err);
}

enum upend_status segment_write_table(struct segment_writer *writer, enum section_kind kind,
                                      size_t task_count, table_fill_fn *fill, void *context,
                                      struct upend_error *err)
{
    struct table_writing writing = {.writer = writer, .fill = fill, .context = context};
    writing.shares = crew_alloc(writer->crew, sizeof *writing.shares);
    if (!writing.shares)
        return FAIL_MEMORY(err, "writing the index");
    const enum upend_status status = write_table(&writing, kind, task_count, err);
    for (unsigned i = 0; i < writer->crew->threads; i++)
        table_builder_free(&writing.shares[i].builder);
    free(writing.shares);
    buffer_free(&writing.directory);
    return status;
}

struct summing {
    const struct segment_writer *writer;
    uint64_t *checksums;
    size_t page_count;
};

/* Shares begin anywhere in a page, so the pages are summed afterwards, from the page cache. */
static enum upend_status sum_pages(struct task *task)
{
    const struct summing *summing = task->context;
    const struct stretch own = task_stretch(task, PAGES_PER_TASK, summing->page_count);
    uint8_t bytes[PAGES_PER_READ * PAGE_BYTES];
    for (size_t page = own.first; page < own.end;) {
        const size_t size = min_u64(sizeof bytes, summing->writer->footer.body_bytes - page * PAGE_BYTES);
        TRY(file_read_at(summing->writer->file, page * PAGE_BYTES, bytes, size, task->err));
        for (size_t at = 0; at < size; at += PAGE_BYTES, page++)
            summing->checksums[page] =
                hash_bytes((struct span){bytes + at, min_u64(PAGE_BYTES, size - at)}, page);
    }
    return UPEND_OK;
}

static enum upend_status write_ending(struct segment_writer *writer, struct summing *summing,
                                      struct upend_error *err)
{
    struct segment_footer *footer = &writer->footer;
    TRY(parallel_for(writer->crew, divide_up(summing->page_count, PAGES_PER_TASK), sum_pages, summing, err));
    const struct span checksums = {(const uint8_t *)summing->checksums, 8 * summing->page_count};
    footer->pages_checksum = hash_bytes(checksums, 0);
    footer->checksum =
        hash_bytes((struct span){(const uint8_t *)footer, offsetof(struct segment_footer, checksum)}, 0);
    TRY(file_write_at(writer->file, footer->body_bytes, checksums, err));
    return file_write_at(writer->file, footer->body_bytes + checksums.size,
                         (struct span){(const uint8_t *)footer, sizeof *footer}, err);
}

enum upend_status segment_finish(struct segment_writer *writer, struct upend_error *err)
{
    const struct file_header header = {SEGMENT_MAGIC, FORMAT_VERSION,
                                       writer->has_positions ? FEATURE_POSITIONS : 0};
    TRY(file_write_at(writer->file, 0, (struct span){(const uint8_t *)&header, sizeof header}, err));
    struct summing summing = {writer, NULL, divide_up(writer->footer.body_bytes, PAGE_BYTES)};
    summing.checksums = calloc(summing.page_count + 1, sizeof *summing.checksums);
    if (!summing.checksums)
        return FAIL_MEMORY(err, "writing the index");
    const enum upend_status status = write_ending(writer, &summing, err);
    free(summing.checksums);
    return status;
}
