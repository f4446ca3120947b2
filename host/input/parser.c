#include "input/parser.h"

#include "base/numbers.h"
#include "base/utf8.h"
#include "input/simdjson_bridge.h"
#include <inttypes.h>

static uint64_t count_bytes(struct span text, uint8_t wanted)
{
    /* Byte-wide sums of short stretches, which compilers turn into vector code. */
    uint64_t total = 0;
    for (size_t first = 0; first < text.size; first += 240) {
        uint8_t sum = 0;
        for (size_t i = first, end = min_u64(first + 240, text.size); i < end; i++)
            sum += text.data[i] == wanted;
        total += sum;
    }
    return total;
}

static enum upend_status fail_invalid(const struct layout *layout, struct span text, struct upend_error *err)
{
    static const char advice[] = "name the file's encoding with --encoding, or read such bytes as word "
                                 "breaks with --invalid-bytes separate";
    if (strcasecmp(layout->encoding, "UTF-8") != 0)
        return FAIL(err, UPEND_ERR_INPUT, "not valid %s; %s", layout->encoding, advice);
    return FAIL(err, UPEND_ERR_INPUT, "not valid UTF-8 (byte 0x%02x); %s", text.data[utf8_valid_bytes(text)],
                advice);
}

static enum upend_status read_text(struct parser *parser, const struct layout *layout,
                                   const struct block *block, struct split_notes *notes,
                                   struct upend_error *err)
{
    const size_t start = block->is_first ? 0 : utf8_align(block->bytes, 0);
    const struct span checked = span_after(block->bytes, start);
    struct span text = span_after(block->bytes, block->lead_bytes);
    if (!parser->is_spoiled && !simdjson_is_utf8(checked.data, checked.size)) {
        if (parser->reading->input->separate_invalid_bytes) { /* In a copy: the next block shares its end. */
            parser->repaired.size = 0;
            buffer_append_span(&parser->repaired, text);
            TRY(buffer_check(&parser->repaired, "a block of text", err));
            utf8_blank_invalid(parser->repaired.data, parser->repaired.size);
            text = buffer_span(&parser->repaired);
        } else {
            const struct span before = span_head(block->bytes, start + utf8_valid_bytes(checked));
            (void)fail_invalid(layout, checked, err);
            notes_reject(
                notes, (struct place){layout->file, notes->lines + count_bytes(before, layout->line_end) + 1},
                true, err);
            parser->is_spoiled = true;
        }
    }
    if (!block->is_whole_file)
        notes->lines += count_bytes(span_head(block->bytes, block->own_bytes), layout->line_end);
    if (parser->is_spoiled) /* The document still begins, so that later blocks have one to continue. */
        text.size = 0;
    const struct record record = {.place = {layout->file, 0},
                                  .id = span_head(text, 0),
                                  .texts = &text,
                                  .text_count = 1,
                                  .continues = !block->is_first};
    return parser->sink.take(parser->sink.context, &record, err);
}

static enum upend_status parse_line(struct parser *parser, const struct layout *layout, struct span line,
                                    struct parsed *parsed, struct upend_error *err)
{
    const struct fields *fields = &parser->reading->fields;
    bool is_utf8 = true;
    enum upend_status status = UPEND_OK;
    if (layout->format == FORMAT_JSONL)
        status = jsonl_parse(&parser->json, fields, line, parsed, &is_utf8, err);
    else if (layout->format != FORMAT_BYTE_LINES)
        is_utf8 = simdjson_is_utf8(line.data, line.size);
    if (!is_utf8) {
        if (!parser->reading->input->separate_invalid_bytes)
            return fail_invalid(layout, line, err);
        utf8_blank_invalid((uint8_t *)line.data, line.size);
        return parse_line(parser, layout, line, parsed, err);
    }

    if (layout->format == FORMAT_JSONL)
        return status;
    if (layout->format == FORMAT_TSV)
        return tsv_parse(fields, &layout->tsv, line, parsed, err);
    parsed->id = span_head(line, 0);
    parsed->texts[0] = line;
    parsed->text_count = 1;
    parsed->used_fields = 0;
    return UPEND_OK;
}

static enum upend_status read_line(struct parser *parser, const struct layout *layout, struct span line,
                                   struct split_notes *notes, struct upend_error *err)
{
    line.size -= line.size && line.data[line.size - 1] == '\r';
    if (line.size && line.data[0] == 0xef && layout->format != FORMAT_BYTE_LINES) /* Files joined with cat. */
        line = span_after(line, byte_order_mark_of(line).size);
    if (!span_trim(line).size)
        return UPEND_OK;

    const struct place place = {layout->file, notes->lines};
    struct parsed parsed;
    enum upend_status status = parse_line(parser, layout, line, &parsed, err);
    if (status == UPEND_OK && layout->format == FORMAT_TSV &&
        tsv_repeats_header(&parser->reading->fields, &layout->tsv, &parsed)) {
        notes->tally.skipped[SKIP_REPEATED_HEADER]++;
    } else if (status == UPEND_OK) {
        notes->tally.fields |= parsed.used_fields;
        const struct record record = {
            .place = place, .id = parsed.id, .texts = parsed.texts, .text_count = parsed.text_count};
        status = parser->sink.take(parser->sink.context, &record, err);
    }
    if (status != UPEND_ERR_INPUT)
        return status;
    notes_reject(notes, place, false, err);
    return UPEND_OK;
}

static enum upend_status refuse_oversized(const struct parser *parser, const struct layout *layout,
                                          uint64_t bytes, struct split_notes *notes, struct upend_error *err)
{
    if (bytes <= RECORD_MAX_BYTES + 1)
        return FAIL(err, UPEND_ERR_MEMORY,
                    "%s has a record of %" PRIu64 " bytes, which needs --memory %" PRIu64 "M",
                    listing_file(parser->reading->listing, layout->file)->path, bytes,
                    divide_up(bytes * parser->reading->budget_per_line_byte, MIB));
    error_format(err, "the record has %" PRIu64 " bytes, and the limit is 1 GiB; --format text has no limit",
                 bytes);
    notes_reject(notes, (struct place){layout->file, ++notes->lines}, false, err);
    return UPEND_OK;
}

bool parser_can_start_anywhere(const struct layout *layout)
{
    return layout->format != FORMAT_AUTO;
}

enum upend_status parser_next_block(const struct reading *reading, struct layout *layout, struct feed *feed,
                                    bool is_first, struct block_limits limits, struct block *block,
                                    struct upend_error *err)
{
    if (layout->format == FORMAT_TEXT)
        return block_of_text(feed, &reading->cutter, is_first, limits, block, err);
    return block_of_lines(feed, layout->line_end, limits, block, err);
}

enum upend_status parser_read(struct parser *parser, const struct layout *layout, const struct block *block,
                              struct split_notes *notes, struct upend_error *err)
{
    if (layout->format == FORMAT_TEXT)
        return read_text(parser, layout, block, notes, err);
    for (struct span rest = block->bytes; rest.size;) {
        notes->lines++;
        TRY(read_line(parser, layout, span_split(&rest, layout->line_end), notes, err));
    }
    return block->oversized_bytes ? refuse_oversized(parser, layout, block->oversized_bytes, notes, err)
                                  : UPEND_OK;
}

void parser_free(struct parser *parser)
{
    jsonl_parser_free(&parser->json);
    buffer_free(&parser->repaired);
}
