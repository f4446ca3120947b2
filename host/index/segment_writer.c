#include "index/segment_writer.h"

#include "base/hash.h"
#include "base/numbers.h"
#include "base/tuning.h"
#include "index/name_guide.h"
#include <libgen.h>
#include <stdlib.h>

enum { PAGES_PER_READ = 16, PAGES_PER_TASK = 16 * PAGES_PER_READ };

/* A thread's share and the list that it encodes hold several times as much. */
enum { HELD_BYTES = 1 << 20, MEMORY_PER_HELD_BYTE = 32 };

/* A share holds up to three times HELD_BYTES, so the spare ones take a tenth of the memory at most. */
enum { MEMORY_PER_SPARE_SHARE = 32 << 20, MAX_SPARE_SHARES = 256 };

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

enum upend_status segment_write_count_sum(struct segment_writer *writer, uint64_t sum,
                                          struct upend_error *err)
{
    if (sum == writer->footer.totals.tokens)
        return UPEND_OK;
    return segment_write_at(writer, segment_add_section(writer, SECTION_COUNT_SUM, sizeof sum),
                            (struct span){(const uint8_t *)&sum, sizeof sum}, err);
}

struct share {
    struct table_builder builder; /* First, so that it leads back to its share. */
    struct table_writing *writing;
    struct trail drained;
    struct share *next; /* Among the idle ones. */
};

struct table_writing {
    struct segment_writer *writer;
    enum section_kind kind;
    table_fill_fn *fill;
    void *context;
    uint64_t offset, held_bytes;
    struct scratch scratch;
    size_t window; /* The most shares that are begun and have no place yet. */

    pthread_mutex_t mutex; /* Guards the rest. */
    struct share *idle;
    struct share **filled; /* By their item, modulo the window. */
    size_t placed_count;
    uint64_t size, key_count;
    struct trail drained_directory;
    struct buffer directory;
};

uint64_t segment_held_bytes(const struct table_builder *builder)
{
    return ((const struct share *)builder)->writing->held_bytes;
}

struct scratch *segment_scratch(const struct table_builder *builder)
{
    return &((const struct share *)builder)->writing->scratch;
}

static enum upend_status drain(struct share *share, struct trail *more, struct upend_error *err)
{
    TRY(overflow_drain(&share->writing->scratch, &share->builder.bytes, &share->drained, err));
    trail_join(&share->drained, more);
    share->builder.drained_bytes = share->drained.bytes;
    return UPEND_OK;
}

enum upend_status segment_ease(struct table_builder *builder, struct upend_error *err)
{
    if (builder->bytes.size < 2 * segment_held_bytes(builder))
        return UPEND_OK;
    return drain((struct share *)builder, &(struct trail){0}, err);
}

enum upend_status segment_add_long_term(struct table_builder *builder, struct span term, struct span head,
                                        struct trail *rest, struct upend_error *err)
{
    table_begin_term(builder, term, head.size + rest->bytes);
    buffer_append_span(&builder->bytes, head);
    return drain((struct share *)builder, rest, err);
}

/* Sets *offset to the place of the next share in the file. */
static enum upend_status claim_place(struct share *share, uint64_t *offset, struct upend_error *err)
{
    struct table_writing *writing = share->writing;
    const struct table_builder *builder = &share->builder;
    if (builder->bytes.failed || builder->block_starts.failed)
        return FAIL_MEMORY(err, "writing the index");
    const size_t entry_words = writing->kind == SECTION_TEXT ? 2 : 1;
    for (size_t i = 0; i < BUFFER_COUNT(&builder->block_starts, uint64_t); i += entry_words)
        BUFFER_ITEMS(&builder->block_starts, uint64_t)[i] += writing->size;
    buffer_append_span(&writing->directory, buffer_span(&builder->block_starts));
    *offset = writing->offset + writing->size;
    writing->size += builder->drained_bytes + builder->bytes.size;
    writing->key_count += builder->key_count;
    if (writing->directory.size < writing->held_bytes)
        return UPEND_OK;
    return overflow_drain(&writing->scratch, &writing->directory, &writing->drained_directory, err);
}

static enum upend_status write_parts(struct table_writing *writing, struct trail *drained,
                                     const struct buffer *held, uint64_t offset, struct upend_error *err)
{
    const struct segment_writer *writer = writing->writer;
    const uint64_t drained_bytes = drained->bytes;
    TRY(overflow_deliver(&writing->scratch, drained, writer->crew, writer->file, offset, err));
    if (writer->will_sync)
        file_start_sync(writer->file, offset, drained_bytes);
    return segment_write_at(writer, offset + drained_bytes, buffer_span(held), err);
}

static void make_idle(struct table_writing *writing, struct share *share)
{
    share->next = writing->idle;
    writing->idle = share;
}

static struct share *take_share(struct table_writing *writing)
{
    pthread_mutex_lock(&writing->mutex);
    struct share *share = writing->idle;
    if (share)
        writing->idle = share->next;
    pthread_mutex_unlock(&writing->mutex);
    if (!share && (share = aligned_alloc(_Alignof(struct share), sizeof *share)))
        *share = (struct share){.writing = writing};
    return share;
}

/* Writes each filled share whose turn has come. Called with the mutex, which it gives up while it writes. */
static enum upend_status write_filled(struct table_writing *writing, struct task turn)
{
    enum upend_status status = UPEND_OK;
    for (struct share *share;
         status == UPEND_OK && (share = writing->filled[writing->placed_count % writing->window]);) {
        uint64_t offset;
        writing->filled[writing->placed_count % writing->window] = NULL;
        if ((status = claim_place(share, &offset, turn.err)) == UPEND_OK) {
            turn.item = writing->placed_count++;
            task_end_turn(&turn);
            pthread_mutex_unlock(&writing->mutex);
            status = write_parts(writing, &share->drained, &share->builder.bytes, offset, turn.err);
            pthread_mutex_lock(&writing->mutex);
        }
        make_idle(writing, share);
    }
    return status;
}

/* A share that is ready before its turn is left to the thread that brings the turn. So one long list holds up
 * the other threads only once they are a window ahead. */
static enum upend_status write_share(struct task *task)
{
    struct table_writing *writing = task->context;
    TRY(task_await_turn_within(task, writing->window - 1));
    struct share *share = take_share(writing);
    if (!share)
        return FAIL_MEMORY(task->err, "writing the index");
    struct task own = *task;
    own.context = writing->context;
    table_builder_clear(&share->builder);
    enum upend_status status = writing->fill(&own, &share->builder);

    pthread_mutex_lock(&writing->mutex);
    if (status == UPEND_OK) {
        writing->filled[task->item % writing->window] = share;
        status = write_filled(writing, *task);
    } else {
        make_idle(writing, share);
    }
    pthread_mutex_unlock(&writing->mutex);
    return status;
}

static void free_shares(struct table_writing *writing)
{
    for (size_t i = 0; i < writing->window; i++)
        if (writing->filled[i])
            make_idle(writing, writing->filled[i]);
    for (struct share *share = writing->idle, *next; share; share = next) {
        next = share->next;
        table_builder_free(&share->builder);
        buffer_free(&share->drained.pieces);
        free(share);
    }
    free(writing->filled);
}

static enum upend_status write_table(struct table_writing *writing, size_t task_count,
                                     struct upend_error *err)
{
    struct segment_writer *writer = writing->writer;
    const enum section_kind kind = writing->kind;
    writing->offset = segment_add_section(writer, kind, 0);
    TRY(parallel_for(writer->crew, task_count, write_share, writing, err));
    segment_add_section(writer, kind, writing->size);
    if (kind == SECTION_TERMS)
        writer->footer.totals.terms = writing->key_count;

    if (kind != SECTION_TEXT)
        buffer_append(&writing->directory, &writing->size, sizeof writing->size);
    TRY(buffer_check(&writing->directory, "writing the index", err));
    const uint64_t offset =
        segment_add_section(writer, kind + 1, writing->drained_directory.bytes + writing->directory.size);
    return write_parts(writing, &writing->drained_directory, &writing->directory, offset, err);
}

static uint64_t held_bytes_for(const struct crew *crew)
{
    const uint64_t affordable = crew->memory_bytes / crew->threads / MEMORY_PER_HELD_BYTE;
    return max_u64(tuning_get("held_bytes", affordable ? min_u64(affordable, HELD_BYTES) : HELD_BYTES), 1);
}

enum upend_status segment_write_table(struct segment_writer *writer, enum section_kind kind,
                                      size_t task_count, table_fill_fn *fill, void *context,
                                      struct upend_error *err)
{
    char path[PATH_MAX];
    struct table_writing writing = {
        .writer = writer,
        .kind = kind,
        .fill = fill,
        .context = context,
        .window = writer->crew->threads +
                  min_u64(writer->crew->memory_bytes / MEMORY_PER_SPARE_SHARE, MAX_SPARE_SHARES),
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .held_bytes = held_bytes_for(writer->crew),
        .scratch = {.folder = dirname(memcpy(path, writer->file->path, sizeof path))}};
    if (!(writing.filled = calloc(writing.window, sizeof(struct share *))))
        return FAIL_MEMORY(err, "writing the index");
    const enum upend_status status = write_table(&writing, task_count, err);
    free_shares(&writing);
    buffer_free(&writing.directory);
    buffer_free(&writing.drained_directory.pieces);
    scratch_close(&writing.scratch);
    return status;
}

struct summing {
    const struct segment_writer *writer;
    size_t page_count;
    atomic_uint_least64_t sum;
};

/* Shares begin anywhere in a page, so the pages are summed afterwards, from the page cache. */
static enum upend_status sum_pages(struct task *task)
{
    struct summing *summing = task->context;
    const struct segment_writer *writer = summing->writer;
    const struct stretch own = task_stretch(task, PAGES_PER_TASK, summing->page_count);
    uint8_t bytes[PAGES_PER_READ * PAGE_BYTES];
    uint64_t checksums[PAGES_PER_TASK], sum = 0;
    for (size_t page = own.first; page < own.end;) {
        const size_t size = min_u64(sizeof bytes, writer->footer.body_bytes - page * PAGE_BYTES);
        TRY(file_read_at(writer->file, page * PAGE_BYTES, bytes, size, task->err));
        for (size_t at = 0; at < size; at += PAGE_BYTES, page++)
            sum += checksums[page - own.first] =
                hash_bytes((struct span){bytes + at, min_u64(PAGE_BYTES, size - at)}, page);
    }
    atomic_fetch_add(&summing->sum, sum);
    return file_write_at(writer->file, writer->footer.body_bytes + 8 * own.first,
                         (struct span){(const uint8_t *)checksums, 8 * (own.end - own.first)}, task->err);
}

enum upend_status segment_finish(struct segment_writer *writer, struct upend_error *err)
{
    struct segment_footer *footer = &writer->footer;
    const struct file_header header = {SEGMENT_MAGIC, FORMAT_VERSION,
                                       writer->has_positions ? FEATURE_POSITIONS : 0};
    TRY(file_write_at(writer->file, 0, (struct span){(const uint8_t *)&header, sizeof header}, err));
    if (writer->will_sync)
        TRY(name_guide_write(writer, err));
    footer->body_bytes = max_u64(footer->body_bytes, sizeof header);
    struct summing summing = {writer, divide_up(footer->body_bytes, PAGE_BYTES), 0};
    TRY(parallel_for(writer->crew, divide_up(summing.page_count, PAGES_PER_TASK), sum_pages, &summing, err));
    footer->pages_checksum = summing.sum;
    footer->checksum =
        hash_bytes((struct span){(const uint8_t *)footer, offsetof(struct segment_footer, checksum)}, 0);
    return file_write_at(writer->file, footer->body_bytes + 8 * summing.page_count,
                         (struct span){(const uint8_t *)footer, sizeof *footer}, err);
}
