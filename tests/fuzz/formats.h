/* What must hold for any bytes in any format. */
#ifndef UPEND_TESTS_FUZZ_FORMATS_H
#define UPEND_TESTS_FUZZ_FORMATS_H
#include "base/utf8.h"
#include "input/byte_masks.h"
#include "input/framing.h"
#include "input/parser.h"
#include "input/verdict.h"
#include <assert.h>
#include <inttypes.h>

struct sample {
    const char *name; /* Of the file. */
    struct span bytes;
    struct upend_input input;
    bool is_cut; /* Its stream ends in trouble. */
};

/* A sample being read, and all that became of it. */
struct transcript {
    const struct sample *sample;
    struct span unread;
    struct buffer records, rejects;
    size_t record_count;
};

static enum upend_status read_sample(struct feed *feed, uint8_t *out, size_t room, size_t *size,
                                     struct upend_error *err)
{
    struct transcript *transcript = feed->state;
    *size = min_u64(room, transcript->unread.size);
    if (!*size)
        return transcript->sample->is_cut ? FAIL(err, UPEND_ERR_INPUT, "cut short") : UPEND_OK;
    memcpy(out, transcript->unread.data, *size);
    transcript->unread = span_after(transcript->unread, *size);
    return UPEND_OK;
}

static void note_text(struct buffer *out, struct span text)
{
    assert(utf8_valid_bytes(text) == text.size);
    buffer_append_sized(out, text);
}

static enum upend_status note_record(void *context, const struct record *record, struct upend_error *err)
{
    struct transcript *transcript = context;
    transcript->record_count++;
    buffer_append_varint(&transcript->records, record->place.line);
    note_text(&transcript->records, record->id);
    note_text(&transcript->records, record->url);
    for (size_t i = 0; i < record->text_count; i++)
        note_text(&transcript->records, record->texts[i]);
    return buffer_check(&transcript->records, "a transcript", err);
}

/* A search that is given its bytes a few at a time finds the ends that it finds in all of them. */
static void check_searches(const struct layout *layout, struct span bytes, size_t step)
{
    struct framing whole = framing_of(layout, layout->json), stepwise = whole;
    for (struct span rest = bytes; whole.find_end && rest.size;) {
        struct scan expected = {0}, scan = {0};
        assert(whole.find_end(&whole.state, rest, ENDING_CLEAN, &expected));
        size_t size = step;
        while (size < rest.size &&
               !stepwise.find_end(&stepwise.state, span_head(rest, size), ENDING_NOT_YET, &scan))
            size += step;
        if (size >= rest.size)
            assert(stepwise.find_end(&stepwise.state, rest, ENDING_CLEAN, &scan));
        size = scan.at - scan.given_back;
        assert(size && size <= rest.size);
        /* A gap between JSON values may end anywhere. */
        if (layout->format == FORMAT_JSONL && whole.state.json.kind == JSON_GAP)
            whole = stepwise;
        else
            assert(size == expected.at - expected.given_back);
        rest = span_after(rest, size);
    }
}

static void read_blocks(struct parser *parser, struct layout *layout, struct feed *feed, size_t block_bytes,
                        struct split_notes *notes)
{
    struct upend_error err;
    const struct block_limits limits = {UINT64_MAX, block_bytes, parser->reading->line_max_bytes};
    check_searches(layout, feed_bytes(feed), 1 + block_bytes % 97);
    notes->lines = layout->header_lines;
    for (struct block block = {0}; !block.is_last;) {
        assert(framing_next_block(parser->reading, layout, feed, true, limits, &block, &err) == UPEND_OK);
        assert(parser_read(parser, layout, &block, notes, &err) == UPEND_OK);
    }
}

static struct transcript transcribe(const struct sample *sample, size_t block_bytes)
{
    struct upend_error err;
    struct transcript transcript = {sample, sample->bytes, {0}, {0}, 0};
    struct input_file file = {.path = sample->name, .name = sample->name, .size = SIZE_UNKNOWN};
    struct member_list files = {.pages = {&file}};
    const struct listing listing = {.count = 1, .members = &files};
    struct reading reading = {
        .input = &sample->input, .listing = &listing, .line_max_bytes = RECORD_MAX_BYTES};
    assert(format_find(sample->input.format, &reading.format, &err) == UPEND_OK);
    assert(fields_init(&reading.fields, &sample->input, &err) == UPEND_OK);
    struct parser parser = {.reading = &reading, .sink = {note_record, &transcript}};
    struct feed feed = {.read = read_sample, .state = &transcript, .file = &file, .fd = -1};
    struct split_notes notes = {0};
    struct layout layout;
    const enum upend_status status = probe_feed(&reading, 0, &feed, &parser.json, &layout, &notes, &err);
    assert(status == UPEND_OK || status == UPEND_ERR_INPUT);
    if (status == UPEND_OK) {
        (void)verdict_describe(&reading, &layout, &notes, &transcript.rejects);
        read_blocks(&parser, &layout, &feed, block_bytes, &notes);
    }
    for (size_t i = 0; i < BUFFER_COUNT(&notes.rejects, struct reject); i++) {
        const struct reject *reject = BUFFER_ITEMS(&notes.rejects, struct reject) + i;
        assert(reject->place.line <= sample->bytes.size + 1);
        buffer_printf(&transcript.rejects, "\n%" PRIu64 ": %s", reject->place.line,
                      notes.causes.data + reject->cause_offset);
    }
    buffer_printf(&transcript.rejects, "\n%" PRIu64 " lines; skipped:", notes.lines);
    for (size_t reason = 0; reason < COUNT_OF(notes.tally.skipped); reason++)
        buffer_printf(&transcript.rejects, " %" PRIu64, notes.tally.skipped[reason]);
    notes_free(&notes);
    parser_free(&parser);
    feed_free(&feed);
    return transcript;
}

static void transcript_free(struct transcript *transcript)
{
    buffer_free(&transcript->records);
    buffer_free(&transcript->rejects);
}

/* All records are valid UTF-8, and neither they nor the rejects depend on where blocks end. The size picks
 * the options. Returns the number of records. */
static size_t check_format(const char *name, const char *format, const uint8_t *data, size_t size)
{
    static const char *const columns[] = {"2", "1"};
    struct sample sample = {name, {data, size}, {.format = format}, size % 5 == 4};
    sample.input.separate_invalid_bytes = size % 3 == 2;
    sample.input.encoding = size % 7 == 6 ? "GBK" : NULL;
    if (size % 11 == 10)
        sample.input.text_fields = (struct upend_strings){columns, 2};
    struct transcript whole = transcribe(&sample, size + 1);
    for (size_t block_bytes = 1; block_bytes < 100; block_bytes += 70) {
        struct transcript pieces = transcribe(&sample, block_bytes);
        assert(span_equal(buffer_span(&pieces.records), buffer_span(&whole.records)));
        assert(span_equal(buffer_span(&pieces.rejects), buffer_span(&whole.rejects)));
        transcript_free(&pieces);
    }
    transcript_free(&whole);
    return whole.record_count;
}

#endif
