/* Records of a large gzip member are indexed long before its checksum is read. So each split rests on a
 * proof, and the engine voids those whose proof fails. The split in which a member begins may hold sound
 * records too: the checkpoint keeps their bytes, and they are cut again as if the stream ended there. */
#include "input/stream.h"

#include "base/numbers.h"
#include "input/byte_masks.h"
#include "input/opening.h"
#include <stdlib.h>

static enum upend_status add_proof(struct stream *stream, struct proof *outer, struct proof **proof,
                                   struct upend_error *err)
{
    *proof = sequence_add_proof(stream->sequence, outer);
    return *proof ? UPEND_OK : FAIL_MEMORY(err, "reading a file");
}

static void pass(struct proof *proof)
{
    if (proof && proof->state == PROOF_PENDING)
        proof->state = PROOF_SOUND;
}

/* Whether a reader finds the next record of this format from the middle of another. */
static bool finds_next_record(const struct layout *layout)
{
    return layout->format == FORMAT_TREC || layout->format == FORMAT_WARC ||
           (framing_can_start_anywhere(layout) && !format_is_one_document(layout->format));
}

/* The others reject the end of a record for what it is. */
static bool takes_any_line(enum format format)
{
    return format != FORMAT_TREC && format != FORMAT_WARC && format != FORMAT_JSONL;
}

static enum upend_status pass_broken_line(struct stream *stream, struct upend_error *err)
{
    if (!takes_any_line(stream->layout.format) || stream->resumption == RESUMED_AT_LINE)
        return UPEND_OK;
    return block_skip_line(&stream->feed, stream->layout.line_end, UINT64_MAX, err);
}

/* Voids all that the stream has yielded. Later members are read as a file of their own. */
static enum upend_status reject_whole(struct stream *stream, const char *trouble, struct split_notes *notes,
                                      struct upend_error *err)
{
    struct feed *feed = &stream->feed;
    struct upend_error cause;
    error_format(&cause, "%s", trouble);
    if (stream->whole)
        stream->whole->state = PROOF_FAILED;
    stream->whole = stream->part = NULL;
    notes->rejects.size = notes->lines = 0;
    notes->tally = (struct input_tally){0};
    notes->continues_file = false;
    notes_reject(notes, (struct place){stream->file, 0}, false, &cause);

    stream->resumption = RESUMED_NOWHERE;
    if (stream->state != STREAM_MEMBERS) {
        feed->buffer.size = feed->begin = feed->offset = 0;
        feed->checks.has_failed = false;
        TRY(decompress_resume(feed, &stream->resumption, err));
    }
    stream->state = stream->resumption ? STREAM_NEW : STREAM_OVER;
    return UPEND_OK;
}

/* Without its start, a file can be read only if each record stands by itself. */
static enum upend_status probe_remains(struct stream *stream, struct reader *reader,
                                       struct split_notes *notes, struct upend_error *err)
{
    struct split_notes own = {0};
    const enum upend_status status =
        opening_probe(stream->reading, stream->file, &stream->feed, SIGNATURE_NONE, &reader->parser.json,
                      &stream->layout, &own, err);
    notes_free(&own);
    TRY(status);
    if (!finds_next_record(&stream->layout) || stream->layout.format == FORMAT_TSV ||
        (takes_any_line(stream->layout.format) && !signature_may_be_text(feed_bytes(&stream->feed)))) {
        stream->layout.format = FORMAT_AUTO;
        return UPEND_OK;
    }
    notes->tally.formats = own.tally.formats;
    return pass_broken_line(stream, err);
}

/* Blocks end at the first border between records at or after `stop`. Each takes a trip to the device, but
 * it lies in memory whole, so it has half of a split's size. */
static struct block_limits limits_of(const struct stream *stream, uint64_t stop)
{
    const uint64_t offset = stream->feed.offset, most = divide_up(stream->split_bytes, 2);
    return (struct block_limits){UINT64_MAX, offset < stop ? min_u64(most, stop - offset) : most,
                                 stream->reading->line_max_bytes};
}

/* The shard that takes a file's last record reads on, and sees how the file ends. */
static bool has_left_window(const struct stream *stream)
{
    return stream->feed.offset >= stream->window.stop && stream->feed.offset < stream->feed.file->size;
}

/* For a format without safe borders: cuts the blocks of the shards before, and counts their lines. */
static enum upend_status pass_to_window(struct stream *stream, struct split_notes *notes,
                                        struct upend_error *err)
{
    struct feed *feed = &stream->feed;
    for (struct block block = {0}; feed->offset < stream->window.start && !block.is_last;) {
        TRY(framing_next_block(stream->reading, &stream->layout, feed, stream->is_first,
                               limits_of(stream, stream->window.start), &block, err));
        stream->is_first = false;
        notes->lines += count_bytes(block.bytes, stream->layout.line_end) + block.oversized_lines;
    }
    if (has_left_window(stream) || (!stream->is_first && feed->offset >= feed->file->size))
        stream->state = STREAM_OVER;
    return UPEND_OK;
}

static void jump_to_window(struct stream *stream, struct split_notes *notes)
{
    if (stream->offset < stream->window.start) {
        stream->offset = stream->window.start;
        stream->is_first = false;
        stream->shard->has_uncounted_lines = true;
        stream->shard->line_end = stream->layout.line_end;
        notes->lines = 0;
    }
    if (stream->offset >= stream->window.stop)
        stream->state = STREAM_OVER;
}

/* Keeps a file that has just been opened to the shard's part of it. What opening has to tell is for the shard
 * in which it begins, unless it cannot be read, which may hold for this machine alone. */
static enum upend_status enter_window(struct stream *stream, struct split_notes *notes,
                                      struct upend_error *err)
{
    const struct feed *feed = &stream->feed;
    const bool can_cut = stream->state != STREAM_OVER && feed_is_seekable(feed) &&
                         !format_is_one_document(stream->layout.format);
    if (stream->window.start && (feed->inner || !feed->trouble)) {
        notes->rejects.size = 0;
        notes->tally = (struct input_tally){.formats = can_cut ? notes->tally.formats : 0};
    }
    stream->counted_bytes = stream->window.start;
    if (!can_cut) {
        stream->state = stream->window.start ? STREAM_OVER : stream->state;
        stream->window = WHOLE_WINDOW;
    } else if (stream->state == STREAM_MEMBERS) {
        stream->members.window = stream->window;
    } else if (stream->state == STREAM_RANGES) {
        jump_to_window(stream, notes);
    } else {
        return pass_to_window(stream, notes, err);
    }
    return UPEND_OK;
}

static enum upend_status open_stream(struct stream *stream, struct reader *reader, struct split_notes *notes,
                                     struct upend_error *err)
{
    struct feed *feed = &stream->feed;
    enum signature signature = SIGNATURE_NONE;
    if (!stream->resumption)
        TRY(opening_unpack(stream->reading, stream->file, feed, &signature, err));
    if (feed->inner || feed->checks.are_due)
        TRY(add_proof(stream, stream->outer, &stream->whole, err));
    if (opening_finds_members(feed, signature)) {
        stream->state = STREAM_MEMBERS;
        return members_open(&stream->members, stream->reading, stream->file, feed, signature, err);
    }
    if (feed->inner && feed->trouble && !feed_bytes(feed).size && !stream->reading->witness)
        return reject_whole(stream, feed->trouble, notes, err);

    if (stream->resumption)
        TRY(probe_remains(stream, reader, notes, err));
    else
        TRY(opening_probe(stream->reading, stream->file, feed, signature, &reader->parser.json,
                          &stream->layout, notes, err));
    stream->first_layout = stream->layout;
    stream->is_first = true;
    stream->offset = feed->offset;
    stream->state = stream->layout.format == FORMAT_AUTO                                    ? STREAM_OVER
                    : feed_is_seekable(feed) && framing_can_start_anywhere(&stream->layout) ? STREAM_RANGES
                                                                                            : STREAM_BLOCKS;
    return UPEND_OK;
}

/* `before` is the stream as it was before the block in hand was cut. */
static enum upend_status set_checkpoint(struct stream *stream, struct checkpoint before,
                                        struct upend_error *err)
{
    const struct feed *feed = &stream->feed;
    const uint64_t buffer_start = feed->offset - feed->begin, end = feed->checks.member_start;
    before.large_members = feed->checks.large_members;
    before.offset = max_u64(before.offset, buffer_start);
    before.bytes = stream->checkpoint.bytes;
    before.bytes.size = 0;
    if (before.offset < end)
        buffer_append(&before.bytes, feed->buffer.data + (before.offset - buffer_start), end - before.offset);
    stream->checkpoint = before;
    TRY(buffer_check(&before.bytes, "reading a file", err));
    pass(stream->part);
    return add_proof(stream, stream->whole, &stream->part, err);
}

static void return_to_checkpoint(struct stream *stream)
{
    struct feed *feed = &stream->feed;
    struct checkpoint *checkpoint = &stream->checkpoint;
    buffer_free(&feed->buffer);
    feed->buffer = checkpoint->bytes;
    checkpoint->bytes = (struct buffer){0};
    feed->begin = 0;
    feed->offset = checkpoint->offset;
    feed->checks.has_failed = false;
    stream->layout = checkpoint->layout;
    stream->is_first = checkpoint->is_first;
    stream->part->state = PROOF_FAILED;
    stream->part = NULL;
}

/* After the last block: goes on past a damaged member, or reads what checksums remain. */
static enum upend_status end_blocks(struct stream *stream, struct reader *reader, struct upend_error *err)
{
    struct feed *feed = &stream->feed;
    if (!feed->trouble)
        TRY(feed_finish_checks(feed, err));
    if (feed->trouble && !(reader->trouble = strdup(feed->trouble)))
        return FAIL_MEMORY(err, "a message");
    stream->resumption = RESUMED_NOWHERE;
    if (feed->trouble && !feed_find_failed(feed) && finds_next_record(&stream->layout))
        TRY(decompress_resume(feed, &stream->resumption, err));
    reader->goes_on = stream->resumption;
    if (reader->goes_on) {
        stream->layout = stream->first_layout;
        return pass_broken_line(stream, err);
    }
    stream->state = STREAM_OVER;
    return feed_finish_checks(feed, err);
}

static enum upend_status cut_block(struct stream *stream, struct reader *reader, struct split_notes *notes,
                                   struct upend_error *err)
{
    struct feed *feed = &stream->feed;
    const struct checkpoint before = {
        .layout = stream->layout, .is_first = stream->is_first, .offset = feed->offset};
    const struct block_limits limits = limits_of(stream, stream->window.stop);
    TRY(reader_next_block(reader, &stream->layout, feed, stream->is_first, limits, &reader->block, err));
    stream->is_first = false;
    if (feed->checks.member_start && feed->checks.large_members != stream->checkpoint.large_members &&
        !format_is_one_document(stream->layout.format))
        TRY(set_checkpoint(stream, before, err));
    reader->layout = stream->layout;
    notes->continues_file = true;
    TRY(feed_hand_over(feed, &reader->block.bytes, &reader->feed.buffer, err));
    if (reader->block.is_last && !feed_find_failed(feed))
        TRY(end_blocks(stream, reader, err));
    if (has_left_window(stream))
        stream->state = STREAM_OVER;

    const struct feed *failed = feed_find_failed(feed);
    if (!failed) {
        reader->kind = SPLIT_BLOCK;
    } else if (failed == feed && stream->part && !feed_find_failed(feed->inner)) {
        stream->state = STREAM_BLOCKS;
        return_to_checkpoint(stream);
    } else {
        return reject_whole(stream, failed->trouble, notes, err);
    }
    return UPEND_OK;
}

static enum upend_status take_members(struct stream *stream, struct member_batch *batch,
                                      struct split_notes *notes, struct upend_error *err)
{
    TRY(members_next(&stream->members, stream->split_bytes, batch, &notes->tally, err));
    stream->counted_bytes += batch->stored_bytes;
    if (batch->is_last)
        TRY(feed_finish_checks(&stream->feed, err));
    const struct feed *failed = feed_find_failed(&stream->feed);
    if (failed && !stream->reading->witness) {
        batch->end = batch->first;
        feed_close(&batch->feed);
        return reject_whole(stream, failed->trouble, notes, err);
    }
    if (batch->is_last)
        stream->state = STREAM_OVER;
    return UPEND_OK;
}

/* An archive whose members are read where they are leaves those bytes for them to count. */
static uint64_t count_new_bytes(struct stream *stream)
{
    while (stream->lender)
        stream = stream->lender;
    const struct feed *feed = &stream->feed;
    uint64_t offset = stream->state == STREAM_RANGES ? feed->offset : feed_file_offset(feed);
    if (stream->members.container.feed && feed_is_seekable(feed))
        offset = stream->state == STREAM_OVER ? feed->file->size : 0;
    offset = min_u64(offset, stream->window.stop);
    const uint64_t bytes = offset - min_u64(offset, stream->counted_bytes);
    stream->counted_bytes += bytes;
    return bytes;
}

enum upend_status stream_step(struct stream *stream, struct reader *reader, struct member_batch *batch,
                              struct split_notes *notes, struct upend_error *err)
{
    const bool is_new = stream->state == STREAM_NEW;
    stream->steps++;
    if (is_new)
        TRY(open_stream(stream, reader, notes, err));
    else if (stream->state == STREAM_BLOCKS)
        TRY(cut_block(stream, reader, notes, err));
    if (is_new && !window_is_whole(stream->window))
        TRY(enter_window(stream, notes, err));
    if (stream->state == STREAM_MEMBERS)
        TRY(take_members(stream, batch, notes, err));

    notes->spot.proof = stream_proof(stream);
    if (!is_new || stream->state != STREAM_OVER || stream->members.container.feed)
        notes->tally.bytes = count_new_bytes(stream);
    if (stream->state == STREAM_OVER) {
        pass(stream->part);
        pass(stream->whole);
    }
    if (stream->state == STREAM_RANGES)
        feed_free(&stream->feed);
    return UPEND_OK;
}

void stream_free(struct stream *stream)
{
    members_close(&stream->members);
    feed_free(&stream->feed);
    buffer_free(&stream->checkpoint.bytes);
}
