#include "input/csv.h"

#include "input/byte_masks.h"
#include "input/syntax.h"

static bool begins_cell(const struct csv_scan *csv, struct span bytes, const uint8_t *quote)
{
    while (quote > bytes.data && quote[-1] == ' ')
        quote--;
    return quote == bytes.data || quote[-1] == csv->delimiter;
}

static bool ends_cell(const struct csv_scan *csv, const uint8_t *quote, const uint8_t *end)
{
    const uint8_t *at = quote + 1;
    while (at < end && at - quote < SCAN_MARGIN_BYTES - 1 && *at == ' ')
        at++;
    return at == end || *at == csv->delimiter || *at == '\n' || *at == '\r';
}

static bool end_at_stray_quote(struct csv_scan *csv, size_t at, struct scan *scan)
{
    csv->has_stray_quote = true;
    scan->at = at;
    scan->given_back = csv->break_end && csv->break_end < at ? at - csv->break_end : 0;
    return true;
}

/* The next byte that the search must look at. Once a quoted cell has a line break, that is a lone quote. */
static const uint8_t *find_mark(const struct csv_scan *csv, const uint8_t *at, const uint8_t *end)
{
    if (!csv->break_end)
        return find_either(at, end, '"', csv->line_end);
    for (; end - at >= 64; at += 64) {
        const uint64_t quotes = mask_64(at, '"'), lone = escape_starts(quotes) & ~(quotes >> 1);
        if (lone)
            return at + __builtin_ctzll(lone);
    }
    return find_near(at, end, '"');
}

/* The size of the blank lines that the first 64 bytes begin with. They pass for one row. */
static size_t blank_lines_bytes(const struct csv_scan *csv, struct span bytes)
{
    const uint64_t blanks = mask_64(bytes.data, '\r') | mask_64(bytes.data, '\n');
    const uint64_t line_ends = mask_64(bytes.data, csv->line_end) & mask_of_first(min_u64(bytes.size, 64));
    return bit_width(line_ends & blanks & ~(blanks + 1));
}

bool csv_find_end(void *state, struct span bytes, enum ending ending, struct scan *scan)
{
    struct csv_scan *csv = state;
    if (!scan->at) {
        csv->has_stray_quote = csv->is_in_quotes = false;
        csv->break_end = 0;
        const bool may_be_blank = bytes.data[0] <= '\r';
        if (may_be_blank && ending == ENDING_NOT_YET && bytes.size < SCAN_MARGIN_BYTES)
            return false;
        scan->at = may_be_blank ? blank_lines_bytes(csv, bytes) : 0;
        csv->has_breaks = scan->at;
        if (scan->at)
            return true;
    }
    const uint8_t *at = bytes.data + scan->at, *end = bytes.data + bytes.size;
    for (; (at = find_mark(csv, at, end)) < end; at++) {
        const size_t offset = (size_t)(at - bytes.data);
        if (*at != '"' && !csv->is_in_quotes) {
            scan->at = offset + 1;
            return true;
        }
        if (*at != '"') {
            csv->break_end = offset + 1;
            csv->has_breaks = true;
        } else if (!csv->is_in_quotes) {
            csv->is_in_quotes = begins_cell(csv, bytes, at);
        } else if (ending == ENDING_NOT_YET && end - at < SCAN_MARGIN_BYTES) {
            break;
        } else if (at + 1 < end && at[1] == '"') {
            at++;
        } else if (csv->break_end && !ends_cell(csv, at, end)) {
            return end_at_stray_quote(csv, offset, scan);
        } else {
            csv->is_in_quotes = false;
            csv->break_end = 0;
        }
    }
    scan->at = (size_t)(at - bytes.data);
    if (ending != ENDING_CLEAN)
        return false;
    return !csv->is_in_quotes || end_at_stray_quote(csv, bytes.size, scan);
}

/* After the opening quote; NULL if the cell has none. */
static const uint8_t *quoted_start(struct span cell)
{
    size_t at = 0;
    while (at < cell.size && cell.data[at] == ' ')
        at++;
    return at < cell.size && cell.data[at] == '"' ? cell.data + at + 1 : NULL;
}

/* Cuts the cell at the first delimiter from `from` on. Returns what lies between. */
static struct span split_from(struct span *rest, const uint8_t *from, uint8_t delimiter)
{
    *rest = span_after(*rest, (size_t)(from - rest->data));
    return span_split(rest, delimiter);
}

struct span csv_split(struct span *rest, uint8_t delimiter)
{
    const uint8_t *first = rest->data, *at = quoted_start(*rest), *end = first + rest->size;
    while (at && (at = find_near(at, end, '"')) + 1 < end && at[1] == '"')
        at += 2;
    const struct span tail = split_from(rest, at ? at : first, delimiter);
    return span_between(first, tail.data + tail.size);
}

struct span csv_split_unquoted(struct span *rest, uint8_t delimiter, undouble_fn *undouble)
{
    const uint8_t *first = quoted_start(*rest), *end = rest->data + rest->size;
    if (!first)
        return span_split(rest, delimiter);
    uint8_t *out = (uint8_t *)first;
    const uint8_t *at = undouble(first, end, &out);
    for (bool is_doubled = true; is_doubled;) {
        const uint8_t *quote = find_near(at, end, '"');
        is_doubled = quote + 1 < end && quote[1] == '"';
        const size_t size = (size_t)(quote - at) + is_doubled;
        if (out != at)
            memmove(out, at, size);
        out += size;
        at += size + is_doubled;
    }
    const struct span tail = span_trim(split_from(rest, at, delimiter));
    if (tail.size <= 1)
        return span_between(first, out);
    memmove(out, tail.data, tail.size);
    return span_between(first, out + tail.size);
}
