#include "engine/indexer.h"

#include "engine/drops.h"
#include "engine/spill.h"
#include "index/postings.h"
#include <stdio.h>
#include <stdlib.h>

struct list_writer {
    PER_THREAD struct postings_encoder encoder;
    uint64_t posting_count;
    struct term_merge merge;
};

struct indexer {
    struct pipeline pipeline;
    struct run run;
    struct documents documents;
    struct spills spills;
    struct term_ranges ranges;
    struct list_writer *writers;
};

static enum upend_status map_document(void *context, const struct record *record, struct upend_error *err)
{
    struct worker *worker = context;
    struct portion *portion = worker->batcher.portion;
    if (!record->continues || !portion->rows.size) {
        if (record->url.size > URL_MAX_BYTES)
            return FAIL(err, UPEND_ERR_INPUT, "its URL passes the limit of 1 MiB");
        portion->continues_document |= record->continues;
        buffer_append_span(&portion->ids, record->id);
        buffer_append_span(&portion->ids, record->url);
        const struct document_row row = {.name_end = portion->ids.size,
                                         .line = record->place.line,
                                         .url_bytes = record->url.size,
                                         .file = record->place.file};
        buffer_append(&portion->rows, &row, sizeof row);
        if (portion->ids.failed || portion->rows.failed)
            return FAIL_MEMORY(err, "the document names");
    }
    for (size_t i = 0; i < record->text_count; i++) {
        for (struct span text = record->texts[i]; text.size;) {
            TRY(tokenizer_next(&worker->tokenizer, &text, err));
            TRY(batcher_add_tokens(&worker->batcher, &worker->tokenizer, err));
        }
    }
    return UPEND_OK;
}

/* An entry is a document above a count. */
static void scatter_postings(const struct pile *pile, const uint64_t *pairs, size_t count, uint32_t *places,
                             uint32_t first_id, uint64_t *entries)
{
    const uint32_t *documents = pile->labels;
    for (size_t i = 0; i < count; i++)
        entries[places[pair_term(pairs[i]) - first_id]++] =
            (uint64_t)documents[pair_piece(pairs[i])] << 32 | pair_count(pairs[i]);
}

static bool encode_postings(void *context, unsigned worker, const uint64_t *entries, size_t count,
                            struct arena *arena, struct span *list)
{
    const struct indexer *indexer = context;
    struct list_writer *writer = &indexer->writers[worker];
    if (indexer->documents.dropped_count) {
        for (size_t i = 0; i < count; i++)
            if (entries[i] >> 32 != NO_DOCUMENT)
                postings_add_packed(&writer->encoder, &entries[i], 1);
    } else {
        postings_add_packed(&writer->encoder, entries, count);
    }
    struct span encoded;
    writer->posting_count += postings_finish(&writer->encoder, &encoded);
    uint8_t *copy = arena_alloc(arena, encoded.size);
    if (copy)
        copy_padded(copy, encoded);
    *list = (struct span){copy, encoded.size};
    return copy && !writer->encoder.blocks.failed;
}

static enum upend_status merge_term(const struct indexer *indexer, struct list_writer *writer,
                                    struct upend_error *err)
{
    for (size_t i = 0; i < writer->merge.value_count; i++) {
        const struct term_value *value = &writer->merge.values[i];
        struct postings_decoder decoder;
        struct posting_block block;
        const struct passage *passage =
            BUFFER_ITEMS(&indexer->spills.passages, const struct passage *)[value->segment];
        const uint32_t shift = (uint32_t)(passage->first_document - passage->first_row);
        postings_begin(&decoder, value->bytes, passage->first_row + passage->row_count);
        while (postings_next(&decoder, &block)) {
            for (size_t k = 0; k < block.count; k++) {
                const uint32_t document =
                    documents_final_number(&indexer->documents, block.documents[k] + shift);
                if (document != NO_DOCUMENT)
                    postings_add(&writer->encoder, document, block.counts[k]);
            }
        }
        if (decoder.cursor.failed)
            return FAIL(err, UPEND_ERR_IO, "the temporary file %s is damaged; check the disk",
                        spills_list(&indexer->spills).segments[value->segment].path);
    }
    return UPEND_OK;
}

static enum upend_status merge_range(struct task *task, struct table_builder *builder)
{
    const struct indexer *indexer = task->context;
    struct list_writer *writer = &indexer->writers[task->worker];
    struct term_merge *merge = &writer->merge;
    TRY(term_merge_begin(merge, spills_list(&indexer->spills), &indexer->ranges, task->item, task->err));
    while (merge->has_term) {
        TRY(merge_term(indexer, writer, task->err));
        struct span list;
        writer->posting_count += postings_finish(&writer->encoder, &list);
        if (list.size)
            table_add_term(builder, merge->term, list);
        TRY(term_merge_next(merge, task->err));
    }
    return buffer_check(&writer->encoder.blocks, "merging postings", task->err);
}

static struct reducer postings_reducer(struct indexer *indexer)
{
    return (struct reducer){scatter_postings, encode_postings, indexer};
}

/* Spills every run, unless the first holds the whole input: that one stays in indexer->run. */
static enum upend_status read_input(struct indexer *indexer, struct job *job, struct upend_error *err)
{
    struct run *run = &indexer->run;
    for (bool is_last = false; !is_last; run_free(run)) {
        TRY(pipeline_next_run(&indexer->pipeline, run, err));
        is_last = run->is_last;
        if (is_last)
            pipeline_stop(&indexer->pipeline);
        TRY(documents_add(&indexer->documents, job, &indexer->pipeline.listing, run, err));
        job_lap(job, "documents");
        if (is_last && job->report->runs == 1)
            break;
        TRY(documents_label(&indexer->documents, &job->crew, run, err));
        TRY(spills_add(&indexer->spills, job, run, postings_reducer(indexer), err));
    }
    return spills_arrange(&indexer->spills, &indexer->pipeline.ledger, err);
}

static enum upend_status write_terms(struct indexer *indexer, struct job *job, struct segment_writer *writer,
                                     struct upend_error *err)
{
    if (job->report->runs == 1) {
        TRY(documents_label(&indexer->documents, &job->crew, &indexer->run, err));
        return reduce_passage(job, &indexer->run, 0, postings_reducer(indexer), writer, err);
    }
    for (unsigned i = 0; i < job->crew.threads; i++)
        indexer->writers[i].posting_count = 0;
    TRY(spills_plan(&indexer->spills, MIB, &indexer->ranges, err));
    TRY(segment_write_table(writer, SECTION_TERMS, term_ranges_count(&indexer->ranges), merge_range, indexer,
                            err));
    job_lap(job, "merge");
    return UPEND_OK;
}

static enum upend_status index_input(struct indexer *indexer, struct job *job, struct segment_writer *writer,
                                     struct upend_error *err)
{
    struct documents *documents = &indexer->documents;
    TRY(read_input(indexer, job, err));
    job_progress(job, "writing", 0, 0);
    TRY(documents_seal(documents, &indexer->pipeline.ledger, err));
    TRY(drops_apply(documents, &indexer->pipeline, err));
    if (documents->count == documents->dropped_count)
        return pipeline_fail_empty(&indexer->pipeline, "documents", err);
    job_lap(job, "documents");

    TRY(write_terms(indexer, job, writer, err));
    for (unsigned i = 0; i < job->crew.threads; i++)
        writer->footer.totals.postings += indexer->writers[i].posting_count;
    TRY(documents_write(documents, writer, &job->report->long_tokens, err));
    TRY(segment_finish(writer, err));
    job_report_totals(job, &writer->footer.totals);
    return UPEND_OK;
}

static void destroy(struct indexer *indexer, unsigned threads)
{
    pipeline_close(&indexer->pipeline);
    run_free(&indexer->run);
    documents_free(&indexer->documents);
    for (unsigned i = 0; indexer->writers && i < threads; i++) {
        buffer_free(&indexer->writers[i].encoder.blocks);
        term_merge_free(&indexer->writers[i].merge);
    }
    free(indexer->writers);
    term_ranges_free(&indexer->ranges);
    spills_free(&indexer->spills);
    free(indexer);
}

enum upend_status indexer_run(struct job *job, const struct upend_input *input,
                              const struct analyzer *analyzer, const struct file *file, bool will_sync,
                              struct indexer_result *result, struct upend_error *err)
{
    struct indexer *indexer = calloc(1, sizeof *indexer);
    if (!indexer)
        return FAIL_MEMORY(err, "the job");
    struct segment_writer writer = {.file = file, .crew = &job->crew, .will_sync = will_sync};
    indexer->writers = crew_alloc(&job->crew, sizeof *indexer->writers);
    enum upend_status status = indexer->writers ? UPEND_OK : FAIL_MEMORY(err, "the job");
    if (status == UPEND_OK)
        status = pipeline_open(
            &indexer->pipeline, job, input,
            (struct mapper){.mode = SHUFFLE_COUNT, .analyzer = analyzer, .take = map_document}, err);
    if (status == UPEND_OK)
        status = index_input(indexer, job, &writer, err);
    if (status == UPEND_OK) {
        result->footer = writer.footer;
        (void)snprintf(result->root, sizeof result->root, "%s", indexer->pipeline.listing.root);
    }
    destroy(indexer, job->crew.threads);
    job_lap(job, "write");
    return status;
}
