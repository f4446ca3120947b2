/* An index as a Matrix Market file, with a row for each document and a column for each term, and their lists.
 */
#include "base/digits.h"
#include "base/numbers.h"
#include "exchange/exporter.h"
#include "output/style.h"
#include <inttypes.h>
#include <stdlib.h>

/* A line's three numbers, with room for the words that are stored past them. */
enum { ENTRY_MAX_BYTES = 3 * (DECIMAL_MAX_BYTES + 1) };

struct matrix {
    const struct exporter *exporter;
    uint64_t *first_terms; /* Of each range. */
};

static void append_line(struct buffer *out, struct span text)
{
    append_name(out, line_shape_of(UPEND_STYLE_TSV, UPEND_STAGE_POSTINGS), text);
    buffer_append_byte(out, '\n');
}

static enum upend_status write_name(const struct exported_document *document, struct buffer *out,
                                    struct upend_error *err)
{
    (void)err;
    append_line(out, document->name);
    return UPEND_OK;
}

static enum upend_status write_names(struct task *task, struct line_writer *writer)
{
    return export_documents(task->context, task, task->item, writer, write_name);
}

static enum upend_status write_term(const struct term_visit *visit, struct upend_error *err)
{
    (void)err;
    append_line(visit->writer->out, visit->merge->term);
    return UPEND_OK;
}

static enum upend_status write_terms(struct task *task, struct line_writer *writer)
{
    const struct matrix *matrix = task->context;
    struct term_visit visit = {.writer = writer, .exporter = matrix->exporter};
    TRY(export_terms(&visit, task->item, write_term));
    matrix->first_terms[task->item + 1] = visit.number;
    return UPEND_OK;
}

static enum upend_status write_column(const struct term_visit *visit, struct upend_error *err)
{
    uint8_t column[DECIMAL_MAX_BYTES + 4] = " ", *end = digits_put(column + 1, visit->number + 1);
    *end++ = ' ';
    const size_t column_bytes = (size_t)(end - column);
    struct posting_reader reader;
    const struct posting_block *block = &reader.block;
    visit_postings(visit, &reader);
    TRY(posting_reader_pass(&reader, err));
    while (block->count) {
        uint8_t *at = buffer_reserve(visit->writer->out, (size_t)BLOCK_POSTINGS * ENTRY_MAX_BYTES);
        if (!at)
            return FAIL_MEMORY(err, "the output");
        for (size_t i = 0, count = block->count; i < count; i++) {
            at = digits_put(at, block->documents[i] + (uint64_t)1);
            memcpy(at, column, sizeof column);
            at += column_bytes;
            if (block->counts[i] < 10)
                *at++ = (uint8_t)('0' + block->counts[i]);
            else
                at = digits_put(at, block->counts[i]);
            *at++ = '\n';
        }
        buffer_commit(visit->writer->out, at);
        TRY(line_writer_check(visit->writer));
        TRY(posting_reader_pass(&reader, err));
    }
    return UPEND_OK;
}

static enum upend_status write_columns(struct task *task, struct line_writer *writer)
{
    const struct matrix *matrix = task->context;
    const struct totals *totals = &matrix->exporter->index->manifest.totals;
    if (task->item == 0)
        buffer_printf(writer->out, "%s: documents by terms.\n%" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
                      MATRIX_OPENING, totals->documents, totals->terms, totals->postings);
    struct term_visit visit = {writer, matrix->exporter, .number = matrix->first_terms[task->item]};
    return export_terms(&visit, task->item, write_column);
}

static enum upend_status write_files(struct exporter *exporter, struct matrix *matrix,
                                     struct upend_error *err)
{
    const struct destination *destination = &exporter->destination;
    const size_t range_count = term_ranges_count(&exporter->ranges);
    TRY(destination_write(destination, EXPORT_NAMES, exporter->document_shares, write_names, exporter, err));
    TRY(destination_write(destination, EXPORT_TERMS, range_count, write_terms, matrix, err));
    for (size_t i = 0; i < range_count; i++)
        matrix->first_terms[i + 1] += matrix->first_terms[i];
    return destination_write(destination, EXPORT_MAIN, range_count, write_columns, matrix, err);
}

enum upend_status mtx_export(struct exporter *exporter, struct upend_error *err)
{
    struct matrix matrix = {exporter, calloc(term_ranges_count(&exporter->ranges) + 1, sizeof(uint64_t))};
    const enum upend_status status =
        matrix.first_terms ? write_files(exporter, &matrix, err) : FAIL_MEMORY(err, "the export");
    free(matrix.first_terms);
    return status;
}
