#include "engine/indexer.h"

#include "base/tuning.h"
#include "engine/budget.h"
#include "engine/document_reader.h"
#include "engine/drops.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* A line break separates a record's fields. */
static enum upend_status store_record(struct store *store, const struct worker *worker,
                                      const struct record *record, struct upend_error *err)
{
    struct portion *portion = worker->batcher.portion;
    if (record->verbatim.data)
        return store_add(store, worker->number, portion, record->verbatim, err);
    TRY(store_add(store, worker->number, portion, record->text_count ? record->texts[0] : SPAN_LITERAL(""),
                  err));
    for (size_t i = 1; i < record->text_count; i++) {
        TRY(store_add(store, worker->number, portion, SPAN_LITERAL("\n"), err));
        TRY(store_add(store, worker->number, portion, record->texts[i], err));
    }
    return UPEND_OK;
}

static enum upend_status flush_text(struct worker *worker, struct upend_error *err)
{
    struct indexer *indexer = worker->pipeline->mapper.context;
    return store_flush(&indexer->store, worker->number, worker->batcher.portion, err);
}

/* A run cannot end inside a record, so a long one's new terms come on top of it. */
static enum upend_status check_new_terms(const struct pipeline *pipeline, const struct record *record,
                                         uint64_t bytes_before, struct upend_error *err)
{
    enum { BUDGET_DIVISOR = 3, MOST_BYTES_PER_TEXT_BYTE = 40 };
    const struct job *job = pipeline->job;
    const uint64_t bytes = budget_terms_bytes(pipeline);
    if (bytes - bytes_before <= job->budget_bytes / BUDGET_DIVISOR ||
        bytes + pipeline->run_bytes <= job->budget_bytes)
        return UPEND_OK;
    uint64_t text_bytes = 0;
    for (size_t i = 0; i < record->text_count; i++)
        text_bytes += record->texts[i].size;
    return FAIL(
        err, UPEND_ERR_MEMORY,
        "%s has a record of %" PRIu64
        " bytes with so many distinct terms that it needs up to --memory %" PRIu64 "M",
        listing_file(&pipeline->listing, record->place.file)->path, text_bytes,
        divide_up(job->crew.memory_bytes + BUDGET_DIVISOR * MOST_BYTES_PER_TEXT_BYTE * text_bytes, MIB));
}

static enum upend_status map_document(void *context, const struct record *record, struct upend_error *err)
{
    struct worker *worker = context;
    struct portion *portion = worker->batcher.portion;
    if (!record->continues || !portion->rows.size) {
        if (record->url.size > URL_MAX_BYTES)
            return FAIL(err, UPEND_ERR_INPUT, "its URL passes the limit of 1 MiB");
        portion->continues_document |= record->continues;
        portion->last_row_tokens = 0;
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
    struct indexer *indexer = worker->pipeline->mapper.context;
    if (indexer->extras.text)
        TRY(store_record(&indexer->store, worker, record, err));
    const bool is_long = worker->reader.claim.bytes;
    const uint64_t terms_bytes = is_long ? budget_terms_bytes(worker->pipeline) : 0;
    for (size_t i = 0; i < record->text_count; i++) {
        for (struct span text = record->texts[i]; text.size;) {
            TRY(tokenizer_next(&worker->tokenizer, &text, err));
            TRY(batcher_add_tokens(&worker->batcher, &worker->tokenizer, err));
            if (is_long)
                TRY(check_new_terms(worker->pipeline, record, terms_bytes, err));
        }
    }
    return UPEND_OK;
}

/* Spills every run, unless the first holds the whole input: that one stays in indexer->run. */
static enum upend_status read_input(struct indexer *indexer, struct job *job, struct upend_error *err)
{
    struct run *run = &indexer->run;
    if (indexer->extras.text)
        TRY(store_open(&indexer->store, job, err));
    for (bool is_last = false; !is_last;) {
        TRY(pipeline_next_run(&indexer->pipeline, run, err));
        is_last = run->is_last;
        if (is_last)
            pipeline_stop(&indexer->pipeline);
        TRY(documents_add(&indexer->documents, &indexer->pipeline.ledger, run, err));
        TRY(store_add_run(&indexer->store, run, err));
        job_lap(job, "documents");
        if (is_last && job->report->runs == 1)
            break;
        TRY(documents_label(&indexer->documents, &job->crew, run, err));
        TRY(spills_add(&indexer->spills, job, run, lists_reducer(&indexer->lists), err));
        run_free(run);
        if (indexer->checkpoints.recipe)
            TRY(checkpoint_save(indexer, err));
    }
    return spills_arrange(&indexer->spills, &indexer->pipeline.ledger, err);
}

static enum upend_status index_input(struct indexer *indexer, struct job *job, struct segment_writer *writer,
                                     struct upend_error *err)
{
    struct documents *documents = &indexer->documents;
    TRY(read_input(indexer, job, err));
    job_progress(job, "writing", 0, 0);
    TRY(documents_seal(documents, &indexer->pipeline.ledger, err));
    TRY(drops_apply(documents, &indexer->pipeline.ledger, err));
    const struct pipeline *pipeline = &indexer->pipeline;
    const bool may_be_empty =
        pipeline->shard.count && (listing_count(&pipeline->listing) || pipeline->source.supply);
    if (!documents_kept(documents) && !may_be_empty)
        return pipeline_fail_empty(&indexer->pipeline, "documents", err);
    if (indexer->extras.is_kept) {
        indexer->table =
            length_table_create(documents_kept(documents), tuning_get("run_bytes", job->budget_bytes) / 4);
        if (!indexer->table.lengths)
            return FAIL_MEMORY(err, "the documents");
    }
    TRY(documents_copy(documents, &indexer->table, writer, &job->report->long_tokens, err));
    job_lap(job, "documents");

    if (indexer->extras.text) {
        TRY(store_write(&indexer->store, &indexer->pipeline.ledger, documents, writer, err));
        job_lap(job, "write");
    }
    TRY(lists_write(&indexer->lists, job, &indexer->run, &indexer->spills, indexer->table, writer, err));
    TRY(segment_finish(writer, err));
    job_report_totals(job, &writer->footer.totals);
    return UPEND_OK;
}

enum upend_status indexer_create(struct job *job, const struct upend_input *input,
                                 const struct analyzer *analyzer, struct index_extras extras,
                                 struct upend_shard shard, struct indexer **out, struct upend_error *err)
{
    struct indexer *indexer = *out = calloc(1, sizeof *indexer);
    if (!indexer)
        return FAIL_MEMORY(err, "the job");
    indexer->extras = extras;
    indexer->pipeline.shard = shard;
    const struct mapper mapper = {.mode = extras.positions ? SHUFFLE_LOCATE : SHUFFLE_COUNT,
                                  .analyzer = analyzer,
                                  .take = map_document,
                                  .end_split = extras.text ? flush_text : NULL,
                                  .context = indexer};
    TRY(lists_init(&indexer->lists, &job->crew, &indexer->documents, extras.positions, err));
    return pipeline_open(&indexer->pipeline, job, input, mapper, err);
}

enum upend_status indexer_write(struct indexer *indexer, const struct file *file,
                                struct indexer_result *result, struct upend_error *err)
{
    struct job *job = indexer->pipeline.job;
    struct segment_writer writer = {.file = file,
                                    .crew = &job->crew,
                                    .will_sync = indexer->extras.is_kept,
                                    .has_positions = indexer->extras.positions};
    TRY(index_input(indexer, job, &writer, err));
    result->footer = writer.footer;
    (void)snprintf(result->root, sizeof result->root, "%s", indexer->pipeline.listing.root);
    return UPEND_OK;
}

void indexer_destroy(struct indexer *indexer)
{
    if (!indexer)
        return;
    checkpoints_free(&indexer->checkpoints);
    pipeline_close(&indexer->pipeline);
    run_free(&indexer->run);
    documents_free(&indexer->documents);
    lists_free(&indexer->lists);
    store_free(&indexer->store);
    length_table_free(indexer->table);
    spills_free(&indexer->spills);
    free(indexer);
}

enum upend_status indexer_run(struct job *job, const struct upend_input *input,
                              const struct analyzer *analyzer, const struct file *file,
                              struct index_extras extras, struct indexer_result *result,
                              struct upend_error *err)
{
    struct indexer *indexer;
    enum upend_status status =
        indexer_create(job, input, analyzer, extras, (struct upend_shard){0}, &indexer, err);
    if (status == UPEND_OK)
        status = indexer_write(indexer, file, result, err);
    indexer_destroy(indexer);
    job_lap(job, "write");
    return status;
}
