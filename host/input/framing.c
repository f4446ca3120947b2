#include "input/framing.h"

#include "input/trec.h"
#include "input/warc.h"
#include "input/warc_scan.h"

struct framing framing_of(const struct layout *layout, struct json_position json)
{
    const uint8_t line_end = layout->line_end;
    if (layout->format == FORMAT_JSONL && layout->json_spans_lines)
        return (struct framing){json_find_end,
                                {.json = {.line_end = line_end, .simd = simd_level(), .position = json}}};
    if (layout->format == FORMAT_CSV)
        return (struct framing){csv_find_end,
                                {.csv = {.delimiter = layout->table.delimiter, .line_end = line_end}}};
    if (layout->format == FORMAT_WARC)
        return (struct framing){warc_find_end, {.line_end = line_end}};
    return (struct framing){.find_end = layout->format == FORMAT_TREC ? trec_find_end : NULL};
}

bool framing_can_start_anywhere(const struct layout *layout)
{
    return layout->format != FORMAT_AUTO && layout->format != FORMAT_HTML &&
           !framing_of(layout, layout->json).find_end;
}

static enum upend_status skip_oversized(const struct layout *layout, struct framing *framing,
                                        struct feed *feed, struct block *block, struct upend_error *err)
{
    if (layout->format == FORMAT_WARC)
        block->oversized = warc_judge_oversized(feed_bytes(feed), layout->line_end);
    TRY(block_skip_record(feed, framing->find_end, &framing->state, layout->line_end, block, err));
    if (layout->format == FORMAT_JSONL && framing->state.json.is_too_deep)
        block->oversized = OVERSIZED_TOO_DEEP;
    return UPEND_OK;
}

enum upend_status framing_next_block(const struct reading *reading, struct layout *layout, struct feed *feed,
                                     bool is_first, struct block_limits limits, struct block *block,
                                     struct upend_error *err)
{
    if (layout->format == FORMAT_TEXT)
        return block_of_text(feed, &reading->cutter, is_first, limits, block, err);
    if (layout->format == FORMAT_HTML)
        return block_of_all(feed, limits, block, err);
    struct framing framing = framing_of(layout, layout->json);
    if (!framing.find_end)
        return block_of_lines(feed, layout->line_end, limits, block, err);

    TRY(block_of_records(feed, framing.find_end, &framing.state, limits, block, err));
    if (!block->bytes.size && !block->is_last)
        TRY(skip_oversized(layout, &framing, feed, block, err));
    block->json = layout->json;
    if (layout->format == FORMAT_JSONL)
        layout->json = framing.state.json.position;
    return UPEND_OK;
}
