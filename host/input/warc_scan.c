#include "input/warc_scan.h"

#include "input/headers.h"
#include "input/syntax.h"

enum {
    /* A longer record ends at the next version line in any case. Fixed, and below what any memory budget
     * can hold, so that the budget cannot change where records end. */
    TRUSTED_MAX_BYTES = 16 << 20,
    HEADER_MAX_BYTES = 64 << 10,
    TRAILER_MAX_BYTES = 32,
    VERSION_MAX_BYTES = 16,
};

/* Up to the line end of the version line that `text` opens with, or 0. */
static size_t version_bytes(struct span text)
{
    if (!span_starts_folded(text, "WARC/") || text.size < 6 || !is_ascii_digit(text.data[5]))
        return 0;
    for (size_t at = 6; at < min_u64(text.size, VERSION_MAX_BYTES); at++) {
        if (text.data[at] == '\r' || text.data[at] == '\n')
            return at;
        if (!is_ascii_digit(text.data[at]) && text.data[at] != '.' && text.data[at] != ' ')
            break;
    }
    return 0;
}

bool warc_begins(struct span text)
{
    return version_bytes(text);
}

bool warc_read_length(struct span value, uint64_t *length)
{
    return read_digits(value, 10, length) == value.size && value.size;
}

/* Within a line, as after a record that was cut short, a header must follow too. */
static bool begins_record(struct span bytes, size_t at)
{
    const struct span rest =
        span_head(span_after(bytes, at), min_u64(bytes.size - at, SCAN_MARGIN_BYTES / 2));
    const size_t size = version_bytes(rest);
    return size && (bytes.data[at - 1] == '\n' || bytes.data[at - 1] == '\r' ||
                    span_starts_folded(skip_spaces(span_after(rest, size)), "WARC-"));
}

static bool search_next_record(struct span bytes, enum ending ending, struct scan *scan)
{
    const size_t stop = bytes.size - (ending == ENDING_NOT_YET ? min_u64(bytes.size, SCAN_MARGIN_BYTES) : 0);
    for (size_t at = max_u64(scan->at, 1); at < stop; at++) {
        const uint8_t *found = memmem(bytes.data + at, bytes.size - at, "WARC/", 5);
        at = found ? (size_t)(found - bytes.data) : stop;
        if (at < stop && begins_record(bytes, at)) {
            scan->at = at;
            return true;
        }
    }
    scan->at = max_u64(scan->at, stop);
    return ending == ENDING_CLEAN;
}

/* Where the header says that the record ends, if that is to be trusted; else 0. SIZE_MAX if the header goes
 * on. */
static size_t declared_end(struct span bytes, uint8_t line_end)
{
    struct span value;
    const struct span head = span_head(bytes, min_u64(bytes.size, HEADER_MAX_BYTES));
    const struct span after = headers_read(head, line_end, &SPAN_LITERAL("Content-Length"), 1, &value);
    if (!after.data)
        return head.size < HEADER_MAX_BYTES ? SIZE_MAX : 0;
    uint64_t length;
    return warc_read_length(value, &length) && length <= TRUSTED_MAX_BYTES ? head.size - after.size + length
                                                                           : 0;
}

bool warc_find_end(void *state, struct span bytes, enum ending ending, struct scan *scan)
{
    if (!scan->at && ending == ENDING_NOT_YET && bytes.size < SCAN_MARGIN_BYTES)
        return false;
    const size_t end = !scan->at && warc_begins(bytes) ? declared_end(bytes, *(const uint8_t *)state) : 0;
    if (ending == ENDING_NOT_YET && end > bytes.size - SCAN_MARGIN_BYTES)
        return false;
    if (!end || end > bytes.size)
        return search_next_record(bytes, ending, scan);

    size_t next = end;
    while (next < min_u64(bytes.size, end + TRAILER_MAX_BYTES) && is_ascii_space(bytes.data[next]))
        next++;
    const bool may_be_cut_version = ending == ENDING_CUT && bytes.size - next < VERSION_MAX_BYTES &&
                                    !search_next_record(bytes, ending, &(struct scan){.at = next + 1});
    if (next < bytes.size && !warc_begins(span_after(bytes, next)) && !may_be_cut_version)
        return search_next_record(bytes, ending, scan);
    scan->at = next;
    return true;
}
