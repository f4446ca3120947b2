#include "engine/store.h"

#include "index/postings.h"
#include "index/stored.h"
#include <stdlib.h>

enum { BLOCKS_PER_TASK = 32 };

/* A block in the scratch file. Its documents are rows of its portion at first. */
struct text_block {
    uint64_t offset;
    uint32_t size, first_document, last_document;
};

struct text_packer {
    PER_THREAD struct stored_block block;
    uint32_t last_row;
    struct buffer packed;

    struct stored_block unpacked; /* These serve store_write. */
    struct buffer share, entries;
};

enum upend_status store_open(struct store *store, struct job *job, struct upend_error *err)
{
    store->packers = crew_alloc(&job->crew, sizeof *store->packers);
    if (!store->packers)
        return FAIL_MEMORY(err, "the stored text");
    store->threads = job->crew.threads;
    return file_create_scratch(&store->file, job_scratch_folder(job), err);
}

enum upend_status store_flush(struct store *store, unsigned worker, struct portion *portion,
                              struct upend_error *err)
{
    struct text_packer *packer = &store->packers[worker];
    const uint32_t pieces = (uint32_t)stored_piece_count(&packer->block);
    if (!pieces)
        return buffer_check(&packer->block.ends, "the stored text", err);
    TRY(stored_pack(&packer->block, &packer->packed, err));
    const struct text_block block = {atomic_fetch_add(&store->file_bytes, packer->packed.size),
                                     (uint32_t)packer->packed.size, packer->last_row + 1 - pieces,
                                     packer->last_row};
    buffer_append(&portion->text_blocks, &block, sizeof block);
    TRY(buffer_check(&portion->text_blocks, "the stored text", err));
    return file_write_at(&store->file, block.offset, buffer_span(&packer->packed), err);
}

enum upend_status store_add(struct store *store, unsigned worker, struct portion *portion, struct span text,
                            struct upend_error *err)
{
    struct text_packer *packer = &store->packers[worker];
    const uint32_t row = (uint32_t)BUFFER_COUNT(&portion->rows, struct document_row) - 1;
    for (;;) {
        if (stored_add(&packer->block, !packer->block.ends.size || row != packer->last_row, &text)) {
            packer->last_row = row;
            if (!text.size)
                return UPEND_OK;
        }
        TRY(store_flush(store, worker, portion, err));
    }
}

static void append_shifted(struct buffer *to, const struct buffer *from, struct stretch blocks,
                           uint32_t shift)
{
    for (size_t i = blocks.first; i < blocks.end; i++) {
        struct text_block block = BUFFER_ITEMS(from, struct text_block)[i];
        block.first_document += shift;
        block.last_document += shift;
        buffer_append(to, &block, sizeof block);
    }
}

enum upend_status store_add_run(struct store *store, const struct run *run, struct upend_error *err)
{
    for (size_t i = 0; i < run_passage_count(run); i++) {
        struct passage *passage = run_passage(run, i);
        passage->text_blocks.first = BUFFER_COUNT(&store->blocks, struct text_block);
        for (size_t k = 0; k < passage->portion_count; k++) {
            const struct portion *portion = run_portion(run, passage->first_portion + k);
            const struct stretch all = {0, BUFFER_COUNT(&portion->text_blocks, struct text_block)};
            append_shifted(&store->blocks, &portion->text_blocks, all, (uint32_t)portion->first_document);
        }
        passage->text_blocks.end = BUFFER_COUNT(&store->blocks, struct text_block);
    }
    return buffer_check(&store->blocks, "the stored text", err);
}

/* Puts the blocks in input order, under their documents' provisional numbers. */
static enum upend_status arrange(struct store *store, const struct ledger *ledger, struct upend_error *err)
{
    struct buffer arranged = {0};
    for (size_t i = 0; i < ledger_count(ledger); i++) {
        const struct passage *passage = ledger_passage(ledger, i);
        append_shifted(&arranged, &store->blocks, passage->text_blocks,
                       (uint32_t)(passage->first_document - passage->first_row));
    }
    buffer_free(&store->blocks);
    store->blocks = arranged;
    return buffer_check(&store->blocks, "the stored text", err);
}

struct writing {
    const struct store *store;
    const struct documents *documents;
    const struct segment_writer *writer;
    uint64_t offset;

    uint64_t size; /* These change in a task's turn. */
    struct buffer directory;
};

static enum upend_status repack(const struct writing *writing, struct text_packer *packer,
                                struct text_block block, struct upend_error *err)
{
    const size_t pieces = block.last_document - block.first_document + 1;
    TRY(stored_unpack(&packer->unpacked, buffer_span(&packer->packed), pieces, writing->store->file.path,
                      err));
    for (size_t i = 0; i < pieces; i++) {
        struct span piece = stored_piece(&packer->unpacked, i);
        if (!documents_is_dropped(writing->documents, block.first_document + i))
            stored_add(&packer->block, true, &piece);
    }
    return stored_pack(&packer->block, &packer->packed, err);
}

static enum upend_status add_to_share(const struct writing *writing, struct text_packer *packer,
                                      struct text_block block, struct upend_error *err)
{
    struct stored_entry entry = {.first_document = NO_DOCUMENT};
    for (uint64_t number = block.first_document; number <= block.last_document; number++) {
        const uint32_t final = documents_final_number(writing->documents, (uint32_t)number);
        if (final != NO_DOCUMENT)
            entry = (struct stored_entry){0, (uint32_t)min_u64(entry.first_document, final), final};
    }
    if (entry.first_document == NO_DOCUMENT)
        return UPEND_OK;
    packer->packed.size = 0;
    if (!buffer_reserve(&packer->packed, block.size))
        return FAIL_MEMORY(err, "the stored text");
    TRY(file_read_at(&writing->store->file, block.offset, packer->packed.data, block.size, err));
    packer->packed.size = block.size;
    if (entry.last_document - entry.first_document != block.last_document - block.first_document)
        TRY(repack(writing, packer, block, err));
    buffer_append_span(&packer->share, buffer_span(&packer->packed));
    entry.end = packer->share.size;
    buffer_append(&packer->entries, &entry, sizeof entry);
    packer->share.failed |= packer->entries.failed;
    return buffer_check(&packer->share, "the stored text", err);
}

static enum upend_status write_share(struct task *task)
{
    struct writing *writing = task->context;
    const struct buffer *blocks = &writing->store->blocks;
    struct text_packer *packer = &writing->store->packers[task->worker];
    const struct stretch own = task_stretch(task, BLOCKS_PER_TASK, BUFFER_COUNT(blocks, struct text_block));
    packer->share.size = packer->entries.size = 0;
    for (size_t i = own.first; i < own.end; i++)
        TRY(add_to_share(writing, packer, BUFFER_ITEMS(blocks, struct text_block)[i], task->err));

    TRY(task_await_turn(task));
    const uint64_t start = writing->size;
    for (size_t i = 0; i < BUFFER_COUNT(&packer->entries, struct stored_entry); i++)
        BUFFER_ITEMS(&packer->entries, struct stored_entry)[i].end += start;
    buffer_append_span(&writing->directory, buffer_span(&packer->entries));
    writing->size += packer->share.size;
    task_end_turn(task);
    return segment_write_at(writing->writer, writing->offset + start, buffer_span(&packer->share), task->err);
}

static enum upend_status write_sections(struct writing *writing, struct segment_writer *writer,
                                        struct upend_error *err)
{
    const size_t task_count =
        divide_up(BUFFER_COUNT(&writing->store->blocks, struct text_block), BLOCKS_PER_TASK);
    writing->offset = segment_add_section(writer, SECTION_TEXT, 0);
    TRY(parallel_for(writer->crew, task_count, write_share, writing, err));
    segment_add_section(writer, SECTION_TEXT, writing->size);
    TRY(buffer_check(&writing->directory, "the stored text", err));
    const uint64_t offset = segment_add_section(writer, SECTION_TEXT_DIRECTORY, writing->directory.size);
    return segment_write_at(writer, offset, buffer_span(&writing->directory), err);
}

enum upend_status store_write(struct store *store, const struct ledger *ledger,
                              const struct documents *documents, struct segment_writer *writer,
                              struct upend_error *err)
{
    TRY(arrange(store, ledger, err));
    struct writing writing = {.store = store, .documents = documents, .writer = writer};
    const enum upend_status status = write_sections(&writing, writer, err);
    buffer_free(&writing.directory);
    file_close(&store->file);
    return status;
}

void store_free(struct store *store)
{
    for (struct text_packer *packer = store->packers; packer && packer < store->packers + store->threads;
         packer++) {
        stored_block_free(&packer->block);
        stored_block_free(&packer->unpacked);
        buffer_free(&packer->packed);
        buffer_free(&packer->share);
        buffer_free(&packer->entries);
    }
    free(store->packers);
    buffer_free(&store->blocks);
    file_close(&store->file);
}
