#include "input/block.h"

#include "base/numbers.h"
#include "base/utf8.h"
#include "input/byte_masks.h"
#include <inttypes.h>

enum { STEP_BYTES = 16 << 10, CHARACTER_MAX_BYTES = 4 };

enum upend_status block_skip_line(struct feed *feed, uint8_t line_end, uint64_t stop, struct upend_error *err)
{
    for (size_t step = STEP_BYTES; feed->offset < stop; step = min_u64(2 * step, MIB)) {
        TRY(feed_fill(feed, step, err));
        const struct span bytes = feed_bytes(feed);
        const size_t size = min_u64(bytes.size, stop - feed->offset);
        const uint8_t *end = memchr(bytes.data, line_end, size);
        feed_consume(feed, end ? (size_t)(end - bytes.data) + 1 : size);
        if (end || !size)
            break;
    }
    return UPEND_OK;
}

/* The size of the whole lines in `bytes`. */
static size_t whole_lines_bytes(struct span bytes, uint8_t line_end)
{
    const uint8_t *last = memrchr(bytes.data, line_end, bytes.size);
    return last ? (size_t)(last - bytes.data) + 1 : 0;
}

/* Measures and discards the line at the feed's start. */
static enum upend_status skip_oversized(struct feed *feed, uint8_t line_end, struct block *block,
                                        struct upend_error *err)
{
    const uint64_t start = feed->offset;
    TRY(block_skip_line(feed, line_end, UINT64_MAX, err));
    block->bytes = span_head(feed_bytes(feed), 0);
    block->oversized_bytes = feed->offset - start;
    block->oversized_lines = 1;
    return UPEND_OK;
}

static enum upend_status take_lines(struct feed *feed, uint8_t line_end, size_t wanted, size_t line_max_bytes,
                                    struct block *block, struct upend_error *err)
{
    size_t size = 0;
    for (size_t searched = wanted - 1;;) {
        TRY(feed_fill(feed, searched + STEP_BYTES + (searched - (wanted - 1)) / 2, err));
        const struct span bytes = feed_bytes(feed);
        const uint8_t *end =
            searched < bytes.size ? memchr(bytes.data + searched, line_end, bytes.size - searched) : NULL;
        size = end ? (size_t)(end - bytes.data) + 1 : bytes.size;
        if (size > line_max_bytes + 1) { /* Only the last line can be that long. */
            const size_t before = whole_lines_bytes(span_head(bytes, min_u64(wanted - 1, size)), line_end);
            if (!before)
                return skip_oversized(feed, line_end, block, err);
            size = before;
            break;
        }
        if (!end && feed->trouble)
            size = whole_lines_bytes(bytes, line_end);
        if (end || feed->ended)
            break;
        searched = bytes.size;
    }
    block->bytes = span_head(feed_bytes(feed), size);
    feed_consume(feed, size ? size : feed_bytes(feed).size);
    return UPEND_OK;
}

static bool is_done(const struct feed *feed, uint64_t stop)
{
    return feed->offset >= stop || (feed->ended && !feed_bytes(feed).size);
}

enum upend_status block_of_lines(struct feed *feed, uint8_t line_end, struct block_limits limits,
                                 struct block *block, struct upend_error *err)
{
    *block = (struct block){.bytes = span_head(feed_bytes(feed), 0)};
    if (!is_done(feed, limits.stop)) {
        const size_t wanted =
            min_u64(min_u64(limits.target_bytes, limits.line_max_bytes), limits.stop - feed->offset);
        TRY(take_lines(feed, line_end, wanted, limits.line_max_bytes, block, err));
    }
    block->is_last = is_done(feed, limits.stop);
    return UPEND_OK;
}

static enum ending ending_of(const struct feed *feed)
{
    return !feed->ended ? ENDING_NOT_YET : feed->trouble ? ENDING_CUT : ENDING_CLEAN;
}

static void end_records(const struct feed *feed, struct block *block)
{
    block->is_last = is_done(feed, UINT64_MAX);
    block->ending = block->is_last ? ending_of(feed) : ENDING_NOT_YET;
}

enum upend_status block_of_records(struct feed *feed, find_end_fn *find_end, void *state,
                                   struct block_limits limits, struct block *block, struct upend_error *err)
{
    const size_t wanted = min_u64(limits.target_bytes, limits.line_max_bytes),
                 most = limits.line_max_bytes + SCAN_MARGIN_BYTES;
    TRY(feed_fill(feed, wanted + STEP_BYTES, err));
    size_t size = 0, dropped = 0;
    for (struct scan scan = {0}; size < wanted;) {
        const struct span rest = span_after(feed_bytes(feed), size);
        const enum ending ending = rest.size > most ? ENDING_NOT_YET : ending_of(feed);
        if (rest.size && find_end(state, span_head(rest, min_u64(rest.size, most)), ending, &scan)) {
            size += scan.at - scan.given_back;
            scan = (struct scan){0};
        } else if (ending == ENDING_NOT_YET && rest.size <= most) {
            TRY(feed_fill(feed, size + min_u64(rest.size + rest.size / 2, most) + STEP_BYTES, err));
        } else {
            dropped = ending == ENDING_CUT ? rest.size : 0;
            break;
        }
    }
    *block = (struct block){.bytes = span_head(feed_bytes(feed), size)};
    feed_consume(feed, size + dropped);
    end_records(feed, block);
    return UPEND_OK;
}

enum upend_status block_skip_record(struct feed *feed, find_end_fn *find_end, void *state, uint8_t line_end,
                                    struct block *block, struct upend_error *err)
{
    const uint64_t start = feed->offset;
    bool is_found = false;
    for (struct scan scan = {0}; !is_found && feed_bytes(feed).size;) {
        const struct span bytes = feed_bytes(feed);
        is_found = find_end(state, bytes, ending_of(feed), &scan);
        const size_t passed = is_found      ? scan.at
                              : feed->ended ? bytes.size
                                            : scan.at - min_u64(scan.at, SCAN_MARGIN_BYTES);
        block->oversized_lines += count_bytes(span_head(bytes, passed), line_end);
        feed_consume(feed, passed);
        scan.at -= min_u64(scan.at, passed);
        TRY(feed_fill(feed, is_found ? 0 : feed_bytes(feed).size + MIB, err));
    }
    block->bytes = span_head(feed_bytes(feed), 0);
    block->oversized_bytes = is_found ? feed->offset - start : 0;
    end_records(feed, block);
    return UPEND_OK;
}

enum upend_status block_of_all(struct feed *feed, struct block_limits limits, struct block *block,
                               struct upend_error *err)
{
    while (!feed->ended && feed_bytes(feed).size <= limits.line_max_bytes)
        TRY(feed_fill(feed, min_u64(2 * feed_bytes(feed).size, limits.line_max_bytes) + STEP_BYTES, err));
    const size_t size = feed_bytes(feed).size;
    const uint64_t start = feed->offset;
    *block = (struct block){.bytes = feed_bytes(feed), .is_last = true};
    feed_consume(feed, size);
    while (!feed->ended && feed->offset - start <= RECORD_MAX_BYTES + 1) {
        TRY(feed_fill(feed, MIB, err));
        feed_consume(feed, feed_bytes(feed).size);
    }
    if (size > limits.line_max_bytes || feed->trouble)
        block->bytes = span_head(feed_bytes(feed), 0);
    block->oversized_bytes = size > limits.line_max_bytes && !feed->trouble ? feed->offset - start : 0;
    block->ending = feed->trouble ? ENDING_CUT : ENDING_CLEAN;
    return UPEND_OK;
}

/* The first cut in [from, limit), or else the start of the first character from `limit` on. */
static enum upend_status find_cut(struct feed *feed, const struct cutter *cutter, size_t from, size_t limit,
                                  size_t *cut, struct upend_error *err)
{
    for (size_t reach = 256;; reach *= 2) {
        /* The margin keeps a character that the buffer's end breaks from passing for a cut. */
        const size_t end = min_u64(from + reach, limit), margin_end = end + 2 * CHARACTER_MAX_BYTES;
        TRY(feed_fill(feed, margin_end, err));
        const struct span bytes = span_head(feed_bytes(feed), min_u64(feed_bytes(feed).size, margin_end));
        *cut = cutter->next_cut(cutter->context, bytes, min_u64(from, bytes.size));
        if (*cut < end)
            return UPEND_OK;
        *cut = utf8_align(bytes, end);
        if (end == limit)
            return UPEND_OK;
    }
}

/* Measures the text without a cut that goes on at `at`. */
static enum upend_status refuse_uncut(struct feed *feed, const struct cutter *cutter, size_t at,
                                      struct upend_error *err)
{
    uint64_t bytes = at;
    for (at = min_u64(at, feed_bytes(feed).size); bytes <= RECORD_MAX_BYTES; bytes += at) {
        feed_consume(feed, at);
        TRY(find_cut(feed, cutter, 0, MIB, &at, err));
        if (!at)
            break;
    }
    if (bytes > RECORD_MAX_BYTES)
        return FAIL(err, UPEND_ERR_MEMORY,
                    "%s goes on for over 1 GiB without a break between words, which is too long for this "
                    "analyzer; --analyzer standard has no limit",
                    feed->file->path);
    return FAIL(err, UPEND_ERR_MEMORY,
                "%s goes on for about %" PRIu64
                " MiB without a break between words, which needs --memory %" PRIu64 "M",
                feed->file->path, divide_up(bytes, MIB), divide_up(bytes * cutter->budget_per_byte, MIB));
}

/* Where the tokens end that begin in the first `wanted` bytes. */
static enum upend_status find_block_end(struct feed *feed, const struct cutter *cutter, bool is_first,
                                        size_t wanted, struct block_limits limits, size_t *end,
                                        struct upend_error *err)
{
    if (!is_first) {
        /* The next block takes up to three bytes for the end of a character, and sees no cut in them. */
        TRY(find_cut(feed, cutter, 0, wanted + CHARACTER_MAX_BYTES, end, err));
        if (*end >= wanted + CHARACTER_MAX_BYTES) /* None begins here. */
            return UPEND_OK;
    }
    const bool keeps_all = cutter->token_max_bytes == SIZE_MAX;
    const size_t limit =
        wanted + (keeps_all ? limits.line_max_bytes : cutter->token_max_bytes + 8 * CHARACTER_MAX_BYTES);
    TRY(find_cut(feed, cutter, wanted, limit, end, err));
    return keeps_all && *end >= limit ? refuse_uncut(feed, cutter, *end, err) : UPEND_OK;
}

enum upend_status block_of_text(struct feed *feed, const struct cutter *cutter, bool is_first,
                                struct block_limits limits, struct block *block, struct upend_error *err)
{
    const size_t wanted = min_u64(limits.target_bytes, limits.stop - feed->offset);
    size_t end = 0;
    TRY(find_block_end(feed, cutter, is_first, wanted, limits, &end, err));
    /* The next block need not pass over a long stretch again. It finds the cut from just before it. */
    const size_t own_bytes = end > wanted + 2 * CHARACTER_MAX_BYTES
                                 ? min_u64(end - 2 * CHARACTER_MAX_BYTES, limits.stop - feed->offset)
                                 : min_u64(wanted, end);
    const struct span bytes = span_head(feed_bytes(feed), end);
    *block = (struct block){.bytes = bytes,
                            .own_bytes = own_bytes,
                            .lead_bytes = is_first ? 0 : cutter->next_cut(cutter->context, bytes, 0),
                            .is_first = is_first};
    feed_consume(feed, block->own_bytes);
    block->is_whole_file = is_first && is_done(feed, UINT64_MAX) && !feed->trouble;
    block->is_last = is_done(feed, limits.stop);
    return UPEND_OK;
}
