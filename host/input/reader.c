#include "input/reader.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "input/opening.h"
#include <stdlib.h>

size_t small_file_bytes(size_t split_bytes)
{
    return divide_up(split_bytes, 4);
}

enum upend_status reader_next_block(struct reader *reader, struct layout *layout, struct feed *feed,
                                    bool is_first, struct block_limits limits, struct block *block,
                                    struct upend_error *err)
{
    feed->claim = &reader->claim;
    const enum upend_status status =
        framing_next_block(reader->parser.reading, layout, feed, is_first, limits, block, err);
    feed->claim = NULL;
    return status;
}

/* Parses the reader's own feed up to `stop`. */
static enum upend_status read_blocks(struct reader *reader, bool is_first, uint64_t stop,
                                     struct split_notes *notes, struct upend_error *err)
{
    const struct reading *reading = reader->parser.reading;
    const struct block_limits limits = {stop, reading->block_bytes, reading->line_max_bytes};
    for (struct block block = {0}; !block.is_last; is_first = false) {
        const double start = clock_wall();
        TRY(reader_next_block(reader, &reader->layout, &reader->feed, is_first, limits, &block, err));
        reader->read_seconds += clock_wall() - start;
        TRY(parser_read(&reader->parser, &reader->layout, &block, notes, err));
    }
    if (reader->feed.trouble)
        reject_rest(&reader->layout, reader->feed.trouble, false, notes);
    return UPEND_OK;
}

/* A packed file is read here only if it is unpacked and checked in full beforehand. */
static enum upend_status open_small_file(struct reader *reader, struct split_notes *notes,
                                         struct upend_error *err)
{
    const struct reading *reading = reader->parser.reading;
    struct feed *feed = &reader->feed;
    enum signature signature;
    TRY(opening_unpack(reading, reader->file, feed, &signature, err));
    const bool is_packed = feed->inner && signature == SIGNATURE_NONE;
    if (is_packed)
        TRY(feed_fill(feed, small_file_bytes(reading->split_bytes) + 1, err));
    reader->has_met_large =
        opening_finds_members(feed, signature) || (is_packed && (!feed->ended || feed->trouble));
    if (reader->has_met_large)
        return UPEND_OK;
    return opening_probe(reading, reader->file, feed, signature, &reader->parser.json, &reader->layout, notes,
                         err);
}

static enum upend_status read_files(struct reader *reader, struct split_notes *notes, struct upend_error *err)
{
    for (uint64_t bytes = 0; reader->file < reader->file_end && bytes < reader->parser.reading->split_bytes;
         reader->file++) {
        const double start = clock_wall();
        TRY(open_small_file(reader, notes, err));
        reader->read_seconds += clock_wall() - start;
        if (reader->has_met_large)
            break;
        if (reader->layout.format != FORMAT_AUTO) {
            reader->parser.is_spoiled = false;
            TRY(read_blocks(reader, true, UINT64_MAX, notes, err));
            notes->tally.bytes += feed_file_offset(&reader->feed);
            bytes += reader->feed.offset;
        }
        feed_close(&reader->feed);
    }
    return UPEND_OK;
}

/* A line belongs to the range in which it begins, so a range looks for the end of the line before. */
static enum upend_status read_range(struct reader *reader, struct split_notes *notes, struct upend_error *err)
{
    const struct reading *reading = reader->parser.reading;
    const bool skips_line = !reader->is_first && reader->layout.format != FORMAT_TEXT;
    TRY(feed_open(&reader->feed, listing_file(reading->listing, reader->layout.file),
                  reader->start - skips_line, reading->crew, err));
    if (skips_line)
        TRY(block_skip_line(&reader->feed, reader->layout.line_end, reader->stop, err));
    return read_blocks(reader, reader->is_first, reader->stop, notes, err);
}

enum upend_status reader_read(struct reader *reader, struct split_notes *notes, struct upend_error *err)
{
    enum upend_status status = UPEND_OK;
    reader->parser.is_spoiled = reader->has_met_large = false;
    if (reader->kind == SPLIT_FILES) {
        status = read_files(reader, notes, err);
    } else if (reader->kind == SPLIT_RANGE) {
        status = read_range(reader, notes, err);
    } else if (reader->kind == SPLIT_BLOCK) {
        status = parser_read(&reader->parser, &reader->layout, &reader->block, notes, err);
        if (reader->trouble)
            reject_rest(&reader->layout, reader->trouble, reader->goes_on, notes);
    }
    reader_drop_split(reader);
    return status == UPEND_OK ? buffer_check(&notes->rejects, "the rejects", err) : status;
}

void reader_drop_split(struct reader *reader)
{
    free(reader->trouble);
    reader->trouble = NULL;
    feed_close(&reader->feed);
}

void reader_shrink(struct reader *reader)
{
    parser_free(&reader->parser);
    feed_free(&reader->feed);
    reader->parser = (struct parser){.reading = reader->parser.reading, .sink = reader->parser.sink};
    reader->feed = (struct feed){0};
}

void reader_free(struct reader *reader)
{
    parser_free(&reader->parser);
    feed_free(&reader->feed);
    buffer_free(&reader->batch.entries);
    free(reader->trouble);
}
