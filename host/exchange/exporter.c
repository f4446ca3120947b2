/* upend_export, and the walks that both formats share. */
#include "exchange/exporter.h"

#include "base/numbers.h"
#include <stdio.h>
#include <stdlib.h>

enum { DOCUMENTS_PER_SHARE = 256 * TABLE_BLOCK_KEYS };

struct export_thread {
    PER_THREAD struct term_merge merge;
    struct roll_reader names;
};

/* A range of terms that is written counts for its share of the index's bytes. */
struct export_progress {
    pthread_mutex_t mutex;
    size_t done_ranges, all_ranges;
};

static void count_range(const struct exporter *exporter)
{
    struct export_progress *progress = exporter->progress;
    const uint64_t bytes = exporter->job->report->input_bytes;
    pthread_mutex_lock(&progress->mutex);
    const double share = (double)++progress->done_ranges / (double)progress->all_ranges;
    job_progress(exporter->job, "writing", (uint64_t)(share * (double)bytes), bytes);
    pthread_mutex_unlock(&progress->mutex);
}

enum upend_status export_terms(struct term_visit *visit, size_t range, export_term_fn *write)
{
    const struct exporter *exporter = visit->exporter;
    const struct task *task = visit->writer->task;
    struct term_merge *merge = &exporter->threads[task->worker].merge;
    visit->merge = merge;
    TRY(term_merge_begin(merge, exporter->index->list, &exporter->ranges, range, task->err));
    for (; merge->has_term; visit->number++) {
        TRY(write(visit, task->err));
        TRY(line_writer_check(visit->writer));
        TRY(term_merge_next(merge, task->err));
    }
    count_range(exporter);
    return UPEND_OK;
}

enum upend_status export_documents(const struct exporter *exporter, struct task *task, size_t share,
                                   struct line_writer *writer, export_document_fn *write)
{
    const struct upend_index *index = exporter->index;
    struct roll_reader *names = &exporter->threads[task->worker].names;
    struct exported_document document = {.number = share * DOCUMENTS_PER_SHARE};
    const uint64_t end = min_u64(document.number + DOCUMENTS_PER_SHARE, index->manifest.totals.documents);
    for (; document.number < end; document.number++) {
        TRY(roll_read(names, document.number, &document.name, task->err));
        TRY(segment_document_length(names->table.segment, document.number - names->first, &document.length,
                                    task->err));
        TRY(write(&document, writer ? writer->out : NULL, task->err));
        if (writer)
            TRY(line_writer_check(writer));
    }
    return UPEND_OK;
}

/* A range's output should fill a part of a thread's buffer, so that tasks seldom have to stream. */
static uint64_t range_bytes(const struct exporter *exporter)
{
    const struct upend_index *index = exporter->index;
    double term_bytes = 0;
    for (size_t i = 0; i < index->list.count; i++)
        term_bytes += (double)index->list.segments[i].footer.sections[SECTION_TERMS].size;
    const struct totals *totals = &index->manifest.totals;
    const double output_bytes = 16 * ((double)totals->postings + (double)totals->terms + 1);
    return (uint64_t)((double)job_parts(exporter->job, NULL, NULL).buffer_bytes / 8 * term_bytes /
                      output_bytes);
}

static void report_on(const struct exporter *exporter, const char *format)
{
    const struct upend_index *index = exporter->index;
    struct upend_report *report = exporter->job->report;
    const struct upend_index_stats stats = upend_index_stats(index);
    job_report_totals(exporter->job, &index->manifest.totals);
    report->input_bytes = stats.bytes;
    bool has_urls = false;
    for (size_t i = 0; i < index->list.count; i++)
        has_urls |= index->list.segments[i].footer.sections[SECTION_URLS].size > 0;
    if (stats.has_positions || stats.has_text || has_urls)
        (void)snprintf(report->skip_note, sizeof report->skip_note, "%s%s%swhich %s cannot hold",
                       stats.has_positions ? "positions, " : "", stats.has_text ? "stored text, " : "",
                       has_urls ? "URLs, " : "", format);
}

static enum upend_status run(struct exporter *exporter, const struct upend_export_output *output,
                             struct upend_error *err)
{
    if (!output->format)
        return FAIL(err, UPEND_ERR_USAGE, "no format: choose --to ciff or --to mtx");
    const bool is_matrix = ascii_casecmp(output->format, "mtx") == 0;
    if (!is_matrix && ascii_casecmp(output->format, "ciff") != 0)
        return FAIL(err, UPEND_ERR_USAGE, "--to takes ciff or mtx, not '%s'", output->format);
    if (!output->path)
        return FAIL(err, UPEND_ERR_USAGE, "no output: name it with -o %s",
                    is_matrix ? "NAME.mtx" : "NAME.ciff");
    if (path_is_same(output->path, exporter->index->path))
        return FAIL(err, UPEND_ERR_INPUT, "the output %s is the index itself; choose another output",
                    output->path);
    TRY(destination_open(&exporter->destination, exporter->job, output, is_matrix, err));

    report_on(exporter, is_matrix ? "a matrix" : "CIFF");
    exporter->document_shares = divide_up(exporter->index->manifest.totals.documents, DOCUMENTS_PER_SHARE);
    exporter->threads = crew_alloc(&exporter->job->crew, sizeof *exporter->threads);
    if (!exporter->threads)
        return FAIL_MEMORY(err, "the export");
    for (unsigned i = 0; i < exporter->job->crew.threads; i++)
        exporter->threads[i].names =
            (struct roll_reader){.roll = index_roll(exporter->index), .kind = SECTION_NAMES};
    TRY(term_ranges_plan(&exporter->ranges, exporter->index->list, range_bytes(exporter), NULL, err));
    /* A matrix goes through the terms twice. */
    exporter->progress->all_ranges = term_ranges_count(&exporter->ranges) * (is_matrix ? 2 : 1);
    TRY((is_matrix ? mtx_export : ciff_export)(exporter, err));
    job_lap(exporter->job, "format");
    return destination_publish(&exporter->destination, err);
}

enum upend_status upend_export(const struct upend_index *index, const struct upend_export_output *output,
                               const struct upend_work *work, struct upend_report *report,
                               struct upend_error *err)
{
    REQUIRE_INDEX(err, index, output);
    struct job job = {0};
    struct export_progress progress = {.mutex = PTHREAD_MUTEX_INITIALIZER};
    struct exporter exporter = {.index = index, .job = &job, .progress = &progress};
    enum upend_status status = job_begin(&job, work, report, err);
    if (status == UPEND_OK)
        status = run(&exporter, output, err);
    for (unsigned i = 0; exporter.threads && i < job.crew.threads; i++) {
        term_merge_free(&exporter.threads[i].merge);
        roll_reader_free(&exporter.threads[i].names);
    }
    free(exporter.threads);
    term_ranges_free(&exporter.ranges);
    destination_close(&exporter.destination);
    return job_end(&job, status);
}
