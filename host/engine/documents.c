#include "engine/documents.h"

#include "output/style.h"

struct adding {
    struct documents *documents;
    const struct ledger *ledger;
    const struct run *run;
    size_t portions_per_task;
};

/* Writes to one file take turns in the kernel, so a task gathers the rows of small portions. */
enum { ROWS_PER_TASK = 8192, WRITE_BYTES = 256 << 10 };

/* A document's name: its id, or its file's name and perhaps a line number. */
struct name {
    struct span stem;
    uint8_t line[1 + DECIMAL_MAX_BYTES];
    size_t line_bytes;
};

/* `id_start` is the name_end that the row before had from the mapper. */
static void name_row(const struct ledger *ledger, const struct portion *portion,
                     const struct document_row *row, uint64_t id_start, struct name *name)
{
    name->line_bytes = 0;
    if (row->name_end - row->url_bytes > id_start) {
        name->stem = (struct span){portion->ids.data + id_start, row->name_end - row->url_bytes - id_start};
        return;
    }
    name->stem = span_of(listing_file(ledger->listing, row->file)->name);
    name->line[0] = ':';
    if (row->line)
        name->line_bytes =
            (size_t)(decimal_put(name->line + 1,
                                 shard_line(ledger->shard, (struct place){row->file, row->line})) -
                     name->line);
}

struct new_rows {
    struct portion *portion;
    struct document_row *items;
    size_t count;
};

/* Without the row that goes on from the portion before. */
static struct new_rows new_rows_of(const struct run *run, size_t position)
{
    struct portion *portion = run_portion(run, position);
    const size_t skipped = portion->continues_document,
                 count = BUFFER_COUNT(&portion->rows, struct document_row) - skipped;
    return (struct new_rows){
        portion, count ? BUFFER_ITEMS(&portion->rows, struct document_row) + skipped : NULL, count};
}

/* Also counts the rows' lines from the start of their file. */
static uint64_t measure_names(const struct ledger *ledger, struct new_rows rows)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < rows.count; i++) {
        struct name name;
        rows.items[i].line += rows.items[i].line ? rows.portion->lines_before : 0;
        name_row(ledger, rows.portion, &rows.items[i], i ? rows.items[i - 1].name_end : 0, &name);
        bytes += name.stem.size + name.line_bytes + rows.items[i].url_bytes;
    }
    return bytes;
}

/* Bytes on their way to consecutive places in a file. */
struct appender {
    const struct file *file;
    uint64_t offset;
    struct buffer held;
};

static enum upend_status write_held(struct appender *appender, struct upend_error *err)
{
    TRY(buffer_check(&appender->held, "the document names", err));
    TRY(file_write_at(appender->file, appender->offset, buffer_span(&appender->held), err));
    appender->offset += appender->held.size;
    appender->held.size = 0;
    return UPEND_OK;
}

/* Also points the rows to where their names went. */
static enum upend_status append_rows(const struct ledger *ledger, struct new_rows rows,
                                     struct appender *names, struct appender *table, struct upend_error *err)
{
    rows.portion->first_document =
        (table->offset + table->held.size) / sizeof *rows.items - rows.portion->continues_document;
    for (size_t i = 0, id_start = 0; i < rows.count; i++) {
        struct name name;
        name_row(ledger, rows.portion, &rows.items[i], id_start, &name);
        buffer_append_span(&names->held, name.stem);
        buffer_append(&names->held, name.line, name.line_bytes);
        id_start = rows.items[i].name_end;
        const size_t url_bytes = rows.items[i].url_bytes;
        if (url_bytes)
            buffer_append(&names->held, rows.portion->ids.data + id_start - url_bytes, url_bytes);
        rows.items[i].name_end = names->offset + names->held.size;
        if (names->held.size >= WRITE_BYTES)
            TRY(write_held(names, err));
    }
    const struct span bytes = {(const uint8_t *)rows.items, rows.count * sizeof *rows.items};
    if (table->held.size + bytes.size < WRITE_BYTES) {
        buffer_append_span(&table->held, bytes);
        return UPEND_OK;
    }
    TRY(write_held(table, err));
    table->offset += bytes.size;
    return file_write_at(table->file, table->offset - bytes.size, bytes, err);
}

static enum upend_status add_portions(struct task *task)
{
    const struct adding *adding = task->context;
    struct documents *documents = adding->documents;
    const struct stretch own = task_stretch(task, adding->portions_per_task, run_portion_count(adding->run));
    uint64_t row_count = 0, name_bytes = 0;
    for (size_t i = own.first; i < own.end; i++) {
        row_count += new_rows_of(adding->run, i).count;
        name_bytes += measure_names(adding->ledger, new_rows_of(adding->run, i));
    }

    TRY(task_await_turn(task));
    struct appender names = {.file = &documents->name_file, .offset = documents->name_bytes},
                    table = {.file = &documents->row_file,
                             .offset = documents->row_count * sizeof(struct document_row)};
    documents->row_count += row_count;
    documents->name_bytes += name_bytes;
    task_end_turn(task);

    enum upend_status status = UPEND_OK;
    for (size_t i = own.first; i < own.end && status == UPEND_OK; i++)
        status = append_rows(adding->ledger, new_rows_of(adding->run, i), &names, &table, task->err);
    if (status == UPEND_OK)
        status = write_held(&names, task->err);
    if (status == UPEND_OK)
        status = write_held(&table, task->err);
    buffer_free(&names.held);
    buffer_free(&table.held);
    return status;
}

static enum upend_status read_row(const struct documents *documents, uint64_t position,
                                  struct document_row *row, struct upend_error *err)
{
    return file_read_at(&documents->row_file, position * sizeof *row, row, sizeof *row, err);
}

/* Adds to `row`, and stores it. */
static enum upend_status lengthen(const struct documents *documents, uint64_t position,
                                  struct document_row *row, const struct document_row *more,
                                  struct upend_error *err)
{
    row->length += more->length;
    row->long_tokens += more->long_tokens;
    return file_write_at(&documents->row_file, position * sizeof *row,
                         (struct span){(const uint8_t *)row, sizeof *row}, err);
}

static enum upend_status join_portions(const struct documents *documents, const struct run *run,
                                       struct upend_error *err)
{
    for (size_t i = 0; i < run_portion_count(run); i++) {
        const struct portion *portion = run_portion(run, i);
        struct document_row row;
        if (!portion->continues_document)
            continue;
        TRY(read_row(documents, portion->first_document, &row, err));
        TRY(lengthen(documents, portion->first_document, &row,
                     BUFFER_ITEMS(&portion->rows, struct document_row), err));
    }
    for (size_t i = 0; i < run_passage_count(run); i++) {
        struct passage *passage = run_passage(run, i);
        if (passage->row_count)
            TRY(read_row(documents, passage->first_row + passage->row_count - 1, &passage->last_row, err));
    }
    return UPEND_OK;
}

/* A record without an id is named by its line, which a shard may have to look up. */
static enum upend_status prepare_lines(const struct ledger *ledger, const struct run *run,
                                       struct upend_error *err)
{
    for (size_t i = 0; i < run_portion_count(run) && ledger->shard->has_uncounted_lines; i++) {
        const struct buffer *rows = &run_portion(run, i)->rows;
        for (size_t k = 0, id_start = 0; k < BUFFER_COUNT(rows, struct document_row); k++) {
            const struct document_row *row = BUFFER_ITEMS(rows, struct document_row) + k;
            if (row->name_end - row->url_bytes == id_start)
                TRY(ledger_locate(ledger, &(struct place){row->file, row->line}, err));
            id_start = row->name_end;
        }
    }
    return UPEND_OK;
}

enum upend_status documents_add(struct documents *documents, const struct ledger *ledger,
                                const struct run *run, struct upend_error *err)
{
    struct job *job = ledger->job;
    if (!documents->row_file.is_open) {
        TRY(job_open_scratch(job, "rows", documents->row_count * sizeof(struct document_row),
                             &documents->row_file, err));
        TRY(job_open_scratch(job, "names", documents->name_bytes, &documents->name_file, err));
    }
    TRY(prepare_lines(ledger, run, err));
    size_t row_count = 1;
    for (size_t i = 0; i < run_portion_count(run); i++)
        row_count += new_rows_of(run, i).count;
    struct adding adding = {documents, ledger, run, 1 + run_portion_count(run) * ROWS_PER_TASK / row_count};
    TRY(parallel_for(&job->crew, divide_up(run_portion_count(run), adding.portions_per_task), add_portions,
                     &adding, err));
    if (documents->row_count > NO_DOCUMENT)
        return FAIL(err, UPEND_ERR_INPUT,
                    "the input has more than 4,294,967,295 documents, the limit of an index; divide it");
    return join_portions(documents, run, err);
}

enum upend_status documents_seal(struct documents *documents, const struct ledger *ledger,
                                 struct upend_error *err)
{
    uint64_t row_end = 0, last_row_tokens = 0;
    struct document_row last_row = {0}; /* Not from the file, where an earlier try may have added to it. */
    for (size_t i = 0; i < ledger_count(ledger); i++) {
        struct passage *passage = ledger_passage(ledger, i);
        const bool continues = passage->continues_document;
        passage->first_document = documents->count - continues;
        passage->first_position = continues ? last_row_tokens : 0;
        if (passage->row_count)
            last_row_tokens =
                (passage->row_count == 1 ? passage->first_position : 0) + passage->last_row_tokens;
        if (continues) {
            struct document_row more;
            TRY(read_row(documents, passage->first_row, &more, err));
            TRY(lengthen(documents, row_end - 1, &last_row, &more, err));
        }
        if (passage->row_count == continues)
            continue;
        if (!documents->count || passage->first_row + continues != row_end)
            keyed_append(&documents->shelves, documents->count, passage->first_row + continues);
        documents->count += passage->row_count - continues;
        row_end = passage->first_row + passage->row_count;
        last_row = passage->last_row;
    }
    return buffer_check(&documents->shelves, "the documents", err);
}

static enum upend_status label_portion(struct task *task)
{
    const struct adding *adding = task->context;
    const struct portion *portion = run_portion(adding->run, task->item);
    for (const struct pile *pile = portion->first_pile; pile; pile = pile->next) {
        for (size_t i = 0; pile->starts && i < pile->label_count && !pile->labels[i]; i++)
            pile->starts[i] += portion->first_position;
        for (size_t i = 0; i < pile->label_count; i++)
            pile->labels[i] = drop_set_final(&adding->documents->drops,
                                             (uint32_t)portion->first_document + pile->labels[i]);
    }
    return UPEND_OK;
}

enum upend_status documents_label(const struct documents *documents, struct crew *crew, const struct run *run,
                                  struct upend_error *err)
{
    return parallel_for(crew, run_portion_count(run), label_portion,
                        &(struct adding){.documents = (struct documents *)documents, .run = run}, err);
}

void documents_free(struct documents *documents)
{
    file_close(&documents->row_file);
    file_close(&documents->name_file);
    buffer_free(&documents->shelves);
    drop_set_free(&documents->drops);
}
