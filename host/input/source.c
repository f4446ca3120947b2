#include "input/source.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "input/decompress.h"
#include <stdlib.h>

enum {
    /* Opening a file takes about as long as indexing this much. */
    FILE_COST_BYTES = 2048,
    /* A file is large, and gets splits of its own, from this share of a split on. */
    LARGE_FILE_DIVISOR = 4,
    /* Towards the input's end, splits shrink to this share, so that all threads finish together. */
    LAST_SPLIT_DIVISOR = 16,
};

void source_init(struct source *source, const struct reading *reading)
{
    *source = (struct source){
        .reading = reading, .mutex = PTHREAD_MUTEX_INITIALIZER, .left_bytes = reading->listing->total_bytes};
}

void source_free(struct source *source)
{
    feed_free(&source->feed);
}

static bool is_exhausted(const struct source *source)
{
    return !source->is_inside_file && source->next_file == listing_count(source->reading->listing);
}

bool source_is_exhausted(struct source *source)
{
    pthread_mutex_lock(&source->mutex);
    const bool exhausted = is_exhausted(source);
    pthread_mutex_unlock(&source->mutex);
    return exhausted;
}

static size_t split_target(const struct source *source)
{
    const size_t most = source->reading->split_bytes;
    return clamp_u64(source->left_bytes / (2 * source->reading->crew->threads),
                     divide_up(most, LAST_SPLIT_DIVISOR), most);
}

static void count_handed_out(struct source *source, uint64_t bytes)
{
    if (source->left_bytes != SIZE_UNKNOWN)
        source->left_bytes -= min_u64(bytes, source->left_bytes);
}

static bool is_large(const struct source *source, uint32_t file)
{
    return listing_file(source->reading->listing, file)->unpacked_size >
           source->reading->split_bytes / LARGE_FILE_DIVISOR;
}

static void take_files(struct source *source, struct reader *reader)
{
    const size_t target = split_target(source);
    reader->kind = SPLIT_FILES;
    reader->first_file = source->next_file;
    for (uint64_t cost = 0; cost < target && !is_exhausted(source) && !is_large(source, source->next_file);) {
        const struct input_file *file = listing_file(source->reading->listing, source->next_file++);
        cost += file->unpacked_size + FILE_COST_BYTES;
        count_handed_out(source, file->size);
    }
    reader->file_end = source->next_file;
}

static void take_range(struct source *source, struct reader *reader, struct split_notes *notes)
{
    const uint64_t size = listing_file(source->reading->listing, source->layout.file)->size;
    const uint64_t counted = notes->continues_file ? source->offset : 0;
    reader->kind = SPLIT_RANGE;
    reader->start = source->offset;
    source->offset += split_target(source);
    source->is_inside_file = source->offset < size;
    reader->stop = source->is_inside_file ? source->offset : UINT64_MAX;
    notes->tally.bytes = min_u64(reader->stop, size) - counted;
    count_handed_out(source, notes->tally.bytes);
}

static enum upend_status take_block(struct source *source, struct reader *reader, struct split_notes *notes,
                                    struct upend_error *err)
{
    const struct reading *reading = source->reading;
    struct feed *feed = &source->feed;
    /* Others wait while this is read, so it is smaller than a range. */
    const struct block_limits limits = {UINT64_MAX, divide_up(reading->split_bytes, LARGE_FILE_DIVISOR),
                                        reading->line_max_bytes};
    reader->kind = SPLIT_BLOCK;
    TRY(parser_next_block(reading, &source->layout, feed, !notes->continues_file, limits, &reader->block,
                          err));
    TRY(feed_trade_buffer(feed, &reader->feed.buffer, err));
    notes->tally.bytes = feed_file_offset(feed) - source->offset;
    source->offset += notes->tally.bytes;
    count_handed_out(source, notes->tally.bytes);
    if (reader->block.is_last) {
        reader->trouble = feed->trouble;
        feed->trouble = NULL;
        feed_close(feed);
        source->is_inside_file = false;
    }
    return UPEND_OK;
}

static enum upend_status unpack_and_probe(const struct reading *reading, struct feed *feed,
                                          struct jsonl_parser *json, struct layout *layout,
                                          struct split_notes *notes, struct upend_error *err)
{
    /* One read takes all of a small file. */
    const uint64_t size = feed->file->size;
    TRY(feed_fill(feed, size < reading->block_bytes ? max_u64(size + 1, HEAD_BYTES) : HEAD_BYTES, err));
    TRY(decompress_add(feed, err));
    if (!feed_bytes(feed).size) {
        TRY(feed_check(feed, err));
        /* An empty file is a document, but a silent pipe is a writer that failed. */
        if (size == SIZE_UNKNOWN)
            return UPEND_OK;
    }
    return probe_feed(reading, layout->file, feed, json, layout, notes, err);
}

/* Close the feed on failure too. */
static enum upend_status open_file(const struct reading *reading, uint32_t file, struct feed *feed,
                                   struct jsonl_parser *json, struct layout *layout,
                                   struct split_notes *notes, struct upend_error *err)
{
    *layout = (struct layout){.file = file};
    TRY(feed_open(feed, listing_file(reading->listing, file), 0, reading->crew, err));
    const enum upend_status status = unpack_and_probe(reading, feed, json, layout, notes, err);
    if (status != UPEND_ERR_INPUT)
        return status;
    notes_reject(notes, (struct place){file, 0}, false, err);
    return UPEND_OK;
}

static enum upend_status enter_large_file(struct source *source, struct reader *reader,
                                          struct split_notes *notes, struct upend_error *err)
{
    TRY(open_file(source->reading, source->next_file++, &source->feed, &reader->parser.json, &source->layout,
                  notes, err));
    source->is_inside_file = source->layout.format != FORMAT_AUTO;
    notes->lines = source->layout.header_lines;
    const bool by_ranges = feed_is_seekable(&source->feed) && parser_can_start_anywhere(&source->layout);
    source->offset = by_ranges ? source->feed.offset : 0;
    if (!source->is_inside_file)
        count_handed_out(source, source->feed.file->size);
    if (by_ranges || !source->is_inside_file)
        feed_close(&source->feed);
    return UPEND_OK;
}

static enum upend_status take_split(struct source *source, struct reader *reader, struct split_notes *notes,
                                    struct upend_error *err)
{
    reader->kind = SPLIT_NONE;
    if (is_exhausted(source))
        return UPEND_OK;
    notes->number = source->split_count++;
    notes->continues_file = source->is_inside_file;
    reader->kind = SPLIT_EMPTY;
    if (!source->is_inside_file && !is_large(source, source->next_file)) {
        take_files(source, reader);
        return UPEND_OK;
    }
    if (!source->is_inside_file)
        TRY(enter_large_file(source, reader, notes, err));
    reader->layout = source->layout;
    if (source->feed.file)
        return take_block(source, reader, notes, err);
    if (source->is_inside_file)
        take_range(source, reader, notes);
    return UPEND_OK;
}

enum upend_status source_next(struct source *source, struct reader *reader, struct split_notes *notes,
                              struct upend_error *err)
{
    const double start = clock_wall();
    pthread_mutex_lock(&source->mutex);
    const enum upend_status status = take_split(source, reader, notes, err);
    if (status != UPEND_OK) { /* The job is over: let no other thread read on. */
        source->is_inside_file = false;
        source->next_file = (uint32_t)listing_count(source->reading->listing);
    }
    pthread_mutex_unlock(&source->mutex);
    reader->read_seconds += clock_wall() - start;
    return status;
}

static void reject_rest(const struct layout *layout, const char *trouble, struct split_notes *notes)
{
    struct upend_error cause;
    const bool is_one_document = layout->format == FORMAT_TEXT;
    error_format(&cause, "%s%s", trouble, is_one_document ? "" : "; the records before this line are kept");
    notes_reject(notes, (struct place){layout->file, notes->lines + 1}, is_one_document, &cause);
}

/* Parses the reader's own feed up to `stop`. */
static enum upend_status read_blocks(struct reader *reader, bool is_first, uint64_t stop,
                                     struct split_notes *notes, struct upend_error *err)
{
    const struct reading *reading = reader->parser.reading;
    const struct block_limits limits = {stop, reading->block_bytes, reading->line_max_bytes};
    for (struct block block = {0}; !block.is_last; is_first = false) {
        const double start = clock_wall();
        TRY(parser_next_block(reading, &reader->layout, &reader->feed, is_first, limits, &block, err));
        reader->read_seconds += clock_wall() - start;
        TRY(parser_read(&reader->parser, &reader->layout, &block, notes, err));
    }
    if (reader->feed.trouble)
        reject_rest(&reader->layout, reader->feed.trouble, notes);
    return UPEND_OK;
}

static enum upend_status read_file(struct reader *reader, uint32_t file, struct split_notes *notes,
                                   struct upend_error *err)
{
    const double start = clock_wall();
    TRY(open_file(reader->parser.reading, file, &reader->feed, &reader->parser.json, &reader->layout, notes,
                  err));
    reader->read_seconds += clock_wall() - start;
    if (reader->layout.format != FORMAT_AUTO) {
        notes->lines = reader->layout.header_lines;
        reader->parser.is_spoiled = false;
        TRY(read_blocks(reader, true, UINT64_MAX, notes, err));
        notes->tally.bytes += feed_file_offset(&reader->feed);
    }
    feed_close(&reader->feed);
    return UPEND_OK;
}

/* A line belongs to the range in which it begins, so a range looks for the end of the line before. */
static enum upend_status read_range(struct reader *reader, struct split_notes *notes, struct upend_error *err)
{
    const struct reading *reading = reader->parser.reading;
    const bool skips_line = notes->continues_file && reader->layout.format != FORMAT_TEXT;
    TRY(feed_open(&reader->feed, listing_file(reading->listing, reader->layout.file),
                  reader->start - skips_line, reading->crew, err));
    if (skips_line)
        TRY(block_skip_line(&reader->feed, reader->layout.line_end, reader->stop, err));
    return read_blocks(reader, !notes->continues_file, reader->stop, notes, err);
}

enum upend_status reader_read(struct reader *reader, struct split_notes *notes, struct upend_error *err)
{
    enum upend_status status = UPEND_OK;
    reader->parser.is_spoiled = false;
    if (reader->kind == SPLIT_FILES) {
        for (uint32_t file = reader->first_file; file < reader->file_end && status == UPEND_OK; file++)
            status = read_file(reader, file, notes, err);
    } else if (reader->kind == SPLIT_RANGE) {
        status = read_range(reader, notes, err);
    } else if (reader->kind == SPLIT_BLOCK) {
        status = parser_read(&reader->parser, &reader->layout, &reader->block, notes, err);
        if (reader->trouble)
            reject_rest(&reader->layout, reader->trouble, notes);
    }
    free(reader->trouble);
    reader->trouble = NULL;
    feed_close(&reader->feed);
    return status == UPEND_OK ? buffer_check(&notes->rejects, "the rejects", err) : status;
}

void reader_free(struct reader *reader)
{
    parser_free(&reader->parser);
    feed_free(&reader->feed);
    free(reader->trouble);
}
