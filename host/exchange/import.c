/* upend_import. A list's bounds need its documents' lengths, which come last in the file, so the lists are
 * stored first and written afterwards. */
#include "engine/publish.h"
#include "exchange/description.h"
#include "exchange/list_writer.h"
#include "upend/exchange.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct importer {
    struct job job;
    struct file segment;
    struct ciff_file file;
    struct analyzer asked, recorded;
    struct list_store store;
    struct list_totals totals;
    struct records records;
    struct length_table table;
};

/* What is given for one of upend's own files must be what it records. */
static enum upend_status check_agreement(struct importer *importer, struct upend_analysis analysis,
                                         struct upend_error *err)
{
    const struct analyzer_settings *asked = &importer->asked.settings,
                                   *recorded = &importer->recorded.settings;
    char name[32];
    (void)snprintf(name, sizeof name, "%.*s", SPAN_FORMAT(recorded->name));
    analysis.analyzer = analysis.analyzer ? analysis.analyzer : name;
    TRY(analyzer_open(&importer->asked, &analysis, err));
    const char *option =
        importer->asked.kind != importer->recorded.kind                              ? "--analyzer"
        : analysis.stemmer && importer->asked.stemmer != importer->recorded.stemmer  ? "--stemmer"
        : analysis.stopwords && !span_equal(asked->stop_words, recorded->stop_words) ? "--stopwords"
        : analysis.user_dict && !span_equal(asked->user_words, recorded->user_words) ? "--user-dict"
                                                                                     : NULL;
    if (!option)
        return UPEND_OK;
    return FAIL(err, UPEND_ERR_USAGE,
                "%s records the analyzer that made its terms (%s), and %s differs from it; leave that out",
                importer->file.path, name, option);
}

static enum upend_status choose_analyzer(struct importer *importer, const struct upend_analysis *analysis,
                                         const struct analyzer **chosen, struct upend_error *err)
{
    const struct ciff_file *file = &importer->file;
    const struct span description = buffer_span(&file->header.description);
    const struct upend_analysis given = analysis ? *analysis : (struct upend_analysis){0};
    if (description_is_own(description)) {
        struct analyzer_settings settings;
        if (!description_read(description, &settings))
            return FAIL_CIFF(file, 0, err,
                             "the analyzer in the header's description is damaged, or needs a newer upend");
        struct upend_error cause;
        if (analyzer_restore(&importer->recorded, &settings, &cause) != UPEND_OK)
            return FAIL_CIFF(file, 0, err, "in the header's description: %.900s", cause.message);
        *chosen = &importer->recorded;
        return check_agreement(importer, given, err);
    }
    if (!given.analyzer)
        return FAIL(
            err, UPEND_ERR_USAGE,
            "%s is from another engine, so say with --analyzer how queries become its terms: english for "
            "Anserini's and Lucene's default, or whitespace to take queries as they are. It says of itself: "
            "%s",
            file->path, quoted(description).text);
    *chosen = &importer->asked;
    return analyzer_open(&importer->asked, &given, err);
}

static enum upend_status write_segment(struct importer *importer, size_t share_count,
                                       struct segment_writer *writer, struct upend_error *err)
{
    const struct document_source source = roster_source(&importer->records.roster);
    struct totals *totals = &writer->footer.totals;
    importer->table = length_table_create(source.kept_count, importer->job.budget_bytes);
    if (!importer->table.lengths)
        return FAIL_MEMORY(err, "the documents");
    TRY(documents_write(&source, &importer->table, writer, err));
    job_lap(&importer->job, "documents");

    const struct list_writing writing = {&importer->store, share_count, &importer->records, importer->table,
                                         &importer->totals};
    TRY(lists_write_terms(&writing, writer, err));
    totals->postings = importer->totals.postings;
    TRY(segment_write_count_sum(writer, importer->totals.tokens, err));
    TRY(segment_finish(writer, err));
    job_lap(&importer->job, "write");
    return UPEND_OK;
}

static void report_on(const struct importer *importer, const struct totals *totals)
{
    const struct ciff_header *header = &importer->file.header;
    struct upend_report *report = importer->job.report;
    job_report_totals(&importer->job, totals);
    report->input_bytes = feed_file_offset(&importer->file.feed);
    report->long_tokens = importer->totals.long_tokens;
    report->skipped = importer->totals.empty_lists;
    if (report->skipped)
        (void)snprintf(report->skip_note, sizeof report->skip_note,
                       "%" PRIu64 " list%s without a term or without postings", report->skipped,
                       report->skipped == 1 ? "" : "s");

    struct buffer text = {0};
    buffer_printf(&text, "CIFF");
    if (header->lists < header->total_lists)
        buffer_printf(&text, "; only %" PRIu64 " of the collection's %" PRIu64 " terms", header->lists,
                      header->total_lists);
    else if (importer->totals.tokens != totals->tokens)
        buffer_printf(&text, "; its counts add up to %" PRIu64 " tokens, but scores use its lengths",
                      importer->totals.tokens);
    if (header->documents < header->total_documents)
        buffer_printf(&text,
                      "; only %" PRIu64 " of the collection's %" PRIu64
                      " documents, and scores count only those",
                      header->documents, header->total_documents);
    (void)snprintf(report->formats, sizeof report->formats, "%.*s", SPAN_FORMAT(buffer_span(&text)));
    buffer_free(&text);
}

static enum upend_status run(struct importer *importer, const char *path,
                             const struct upend_analysis *analysis, const struct upend_index_output *output,
                             struct upend_error *err)
{
    struct job *job = &importer->job;
    if (output->positions || output->store)
        return FAIL(err, UPEND_ERR_USAGE, "a CIFF file has neither positions nor text");
    TRY(publish_begin(job, output, &importer->segment, err));
    TRY(ciff_open(&importer->file, path, job, err));
    TRY(ciff_read_header(&importer->file, err));
    const struct analyzer *analyzer = NULL;
    TRY(choose_analyzer(importer, analysis, &analyzer, err));

    size_t share_count;
    TRY(list_store_init(&importer->store, job, &importer->file, err));
    TRY(lists_read(&importer->file, &importer->store, &importer->totals, err));
    TRY(list_store_seal(&importer->store, &share_count, err));
    TRY(records_read(&importer->records, &importer->file, job, err));

    job_progress(job, "writing", 0, 0);
    struct segment_writer writer = {.file = &importer->segment, .crew = &job->crew, .will_sync = true};
    TRY(write_segment(importer, share_count, &writer, err));
    report_on(importer, &writer.footer.totals);
    return publish_index(
        job, &importer->segment, &writer.footer,
        (struct manifest){.analyzer = analyzer->settings, .root = span_of(importer->file.listing.root)}, err);
}

enum upend_status upend_import(const char *path, const struct upend_analysis *analysis,
                               const struct upend_index_output *output, const struct upend_work *work,
                               struct upend_report *report, struct upend_error *err)
{
    REQUIRE(err, path, output);
    struct importer *importer = calloc(1, sizeof *importer);
    if (!importer)
        return FAIL_MEMORY(err, "the job");
    enum upend_status status = job_begin(&importer->job, work, report, err);
    if (status == UPEND_OK)
        status = run(importer, path, analysis, output, err);
    length_table_free(importer->table);
    records_free(&importer->records);
    list_store_free(&importer->store);
    analyzer_close(&importer->asked);
    analyzer_close(&importer->recorded);
    ciff_close(&importer->file);
    file_close(&importer->segment);
    status = job_end(&importer->job, status);
    free(importer);
    return status;
}
