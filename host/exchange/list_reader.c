#include "exchange/list_reader.h"

#include "base/tuning.h"
#include "exchange/list_parser.h"
#include "upend/analyzer.h"
#include <pthread.h>
#include <stdlib.h>

/* The size, the tag and the tf. */
enum { POSTING_MIN_BYTES = 4 };

struct list_thread {
    PER_THREAD struct list_parser parser;
    struct list_totals totals;
    struct buffer stretch; /* Whole messages, */
    uint64_t offset;       /* from here in the file, */
    size_t first_item;     /* for the items from this one on. */
};

struct list_reading {
    struct ciff_file *file;
    struct list_store *store;
    size_t stretch_bytes, whole_max_bytes;
    struct list_thread *threads;

    pthread_mutex_t mutex; /* Guards the file, the store's item_count and spool, and the rest. */
    uint64_t taken_lists;
    enum upend_status status;
    uint64_t failed_offset;
    struct upend_error *err;
};

/* Takes the list's bytes or its place. */
static enum upend_status keep_list(const struct list_reading *reading, const struct task *task, size_t item,
                                   struct stored_list *list)
{
    struct list_thread *thread = &reading->threads[task->worker];
    const struct list_facts *facts = &thread->parser.facts;
    struct list_totals *totals = &thread->totals;
    const size_t term_bytes = thread->parser.term.size;
    if (!term_bytes || !facts->postings) {
        totals->empty_lists++;
    } else if (term_bytes > UPEND_TERM_MAX_BYTES) {
        totals->long_tokens += facts->tokens;
    } else {
        totals->postings += facts->postings;
        totals->tokens += facts->tokens;
        totals->document_limit = max_u64(totals->document_limit, facts->last_document + 1);
        list->term = buffer_span(&thread->parser.term);
        list->offset = facts->offset;
    }
    return list_store_put(reading->store, task->worker, item, list, task->err);
}

static enum upend_status parse_stretch(const struct list_reading *reading, const struct task *task)
{
    struct list_thread *thread = &reading->threads[task->worker];
    struct list_parser *parser = &thread->parser;
    const struct span stretch = buffer_span(&thread->stretch);
    size_t item = thread->first_item;
    for (struct cursor cursor = cursor_over(stretch); cursor_left(&cursor); item++) {
        list_parser_begin(parser, thread->offset + (uint64_t)(cursor.at - stretch.data));
        struct span bytes = cursor_sized(&cursor);
        TRY(list_parser_take(parser, &bytes, thread->offset + (uint64_t)(bytes.data - stretch.data), true,
                             task->err));
        struct stored_list list = {0};
        list_finish(&parser->encoder, &list.bytes);
        TRY(keep_list(reading, task, item, &list));
    }
    return buffer_check(&parser->encoder.list, "the postings", task->err);
}

/* A list that may be too long for memory goes to the spool as it is read, while the other threads wait. */
static enum upend_status stream_list(struct list_reading *reading, const struct task *task,
                                     const struct message *message)
{
    struct list_parser *parser = &reading->threads[task->worker].parser;
    struct list_store *store = reading->store;
    struct feed *feed = &reading->file->feed;
    TRY(spool_begin(&store->spool, job_scratch_folder(store->job), message->size / POSTING_MIN_BYTES,
                    task->err));
    list_parser_begin(parser, message->offset);
    feed_consume(feed, message->size_bytes);
    struct span rest = {0};
    for (uint64_t left = message->size; left;) {
        const size_t size = min_u64(left, 2 * rest.size + reading->stretch_bytes);
        TRY(ciff_need(reading->file, message, size, task->err));
        rest = span_head(feed_bytes(feed), size);
        TRY(list_parser_take(parser, &rest, feed->offset, size == left, task->err));
        feed_consume(feed, size - rest.size);
        left -= size - rest.size;
        TRY(spool_drain(&store->spool, &parser->encoder, task->err));
    }
    struct stored_list list = {.bytes = buffer_span(&(struct buffer){0})};
    TRY(spool_finish(&store->spool, &parser->encoder, &list.place, task->err));
    reading->taken_lists++;
    return keep_list(reading, task, store->item_count++, &list);
}

static enum upend_status take_stretch(struct list_reading *reading, const struct task *task, size_t max_lists)
{
    struct list_thread *thread = &reading->threads[task->worker];
    struct ciff_file *file = reading->file;
    struct message message = {"postings list", reading->taken_lists, .count = file->header.lists};
    thread->stretch.size = 0;
    thread->offset = file->feed.offset;
    thread->first_item = reading->store->item_count;
    TRY(ciff_peek(file, &message, task->err));
    if (message.size > reading->whole_max_bytes)
        return stream_list(reading, task, &message);
    struct span stretch = {.size = message.size_bytes + message.size};
    TRY(ciff_need(file, &message, stretch.size, task->err));

    const struct span at_hand = feed_bytes(&file->feed);
    struct cursor cursor = cursor_over(span_after(at_hand, stretch.size));
    size_t count = 1;
    for (; count < max_lists && stretch.size < reading->stretch_bytes; count++) {
        if (cursor_sized(&cursor).size > reading->whole_max_bytes || cursor.failed)
            break;
        stretch.size = at_hand.size - cursor_left(&cursor);
    }
    buffer_append(&thread->stretch, at_hand.data, stretch.size);
    feed_consume(&file->feed, stretch.size);
    reading->taken_lists += count;
    reading->store->item_count += count;
    return buffer_check(&thread->stretch, "the postings", task->err);
}

/* Stretches are taken in order and always parsed to their end, so the first fault is always found. */
static enum upend_status read_run(struct task *task)
{
    struct list_reading *reading = task->context;
    const struct list_thread *thread = &reading->threads[task->worker];
    enum upend_status status = UPEND_OK;
    pthread_mutex_lock(&reading->mutex);
    while (status == UPEND_OK && reading->status == UPEND_OK) {
        const size_t max_lists =
            min_u64(reading->file->header.lists - reading->taken_lists, list_store_room(reading->store));
        if (!max_lists || (status = take_stretch(reading, task, max_lists)) != UPEND_OK)
            break;
        pthread_mutex_unlock(&reading->mutex);
        status = parse_stretch(reading, task);
        list_store_settle(reading->store, task->worker);
        pthread_mutex_lock(&reading->mutex);
    }
    if (status != UPEND_OK && (reading->status == UPEND_OK || thread->offset < reading->failed_offset)) {
        reading->status = status;
        reading->failed_offset = thread->offset;
        *reading->err = *task->err;
    }
    pthread_mutex_unlock(&reading->mutex);
    return UPEND_OK;
}

static enum upend_status read_runs(struct list_reading *reading, struct upend_error *err)
{
    struct job *job = reading->store->job;
    for (;;) {
        struct upend_error loop_err;
        const enum upend_status status =
            parallel_for(&job->crew, job->crew.threads, read_run, reading, &loop_err);
        if (status != UPEND_OK)
            return FAIL(err, status, "%s", loop_err.message);
        TRY(reading->status);
        job_lap(job, "read");
        if (reading->taken_lists == reading->file->header.lists)
            return UPEND_OK;
        TRY(list_store_spill(reading->store, err));
    }
}

enum upend_status lists_read(struct ciff_file *file, struct list_store *store, struct list_totals *totals,
                             struct upend_error *err)
{
    const struct crew *crew = &store->job->crew;
    /* A thread holds a message, and up to three copies of its list. */
    const uint64_t whole_max_bytes =
        clamp_u64(store->job->budget_bytes / 16 / crew->threads, 64 * KIB, 32 * MIB);
    struct list_reading reading = {
        .file = file,
        .store = store,
        .stretch_bytes = clamp_u64(tuning_get("block_bytes", 256 * KIB), 1, whole_max_bytes),
        .whole_max_bytes = min_u64(tuning_get("list_bytes", whole_max_bytes), whole_max_bytes),
        .threads = crew_alloc(crew, sizeof *reading.threads),
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .err = err};
    if (!reading.threads)
        return FAIL_MEMORY(err, "the postings");
    for (unsigned i = 0; i < crew->threads; i++)
        reading.threads[i].parser.file = file;
    const enum upend_status status = read_runs(&reading, err);
    *totals = (struct list_totals){0};
    for (struct list_thread *thread = reading.threads; thread < reading.threads + crew->threads; thread++) {
        totals->postings += thread->totals.postings;
        totals->tokens += thread->totals.tokens;
        totals->document_limit = max_u64(totals->document_limit, thread->totals.document_limit);
        totals->empty_lists += thread->totals.empty_lists;
        totals->long_tokens += thread->totals.long_tokens;
        list_parser_free(&thread->parser);
        buffer_free(&thread->stretch);
    }
    free(reading.threads);
    return status;
}
