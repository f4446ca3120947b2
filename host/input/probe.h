/* Decides from a file's name and first bytes how to read it. */
#ifndef UPEND_INPUT_PROBE_H
#define UPEND_INPUT_PROBE_H
#include "input/jsonl.h"
#include "input/reading.h"
#include "input/table.h"
#include "input/transcode.h"

enum { HEAD_BYTES = 64 << 10 }; /* What a probe looks at first. */

struct layout {
    uint32_t file;
    enum format format; /* FORMAT_AUTO if the file is skipped or rejected. */
    struct encoding encoding;
    bool is_raw; /* The feed is not decoded, as each page in it may declare its own charset. */
    uint8_t line_end;
    uint64_t header_lines;
    uint64_t first_fields; /* Those that the first record uses. */
    struct table_layout table;
    bool json_spans_lines;     /* Arrays or indented objects, not one object a line. */
    struct json_position json; /* After the last block that was cut. */
};

/* Takes a feed of unpacked bytes and leaves it at the first record, decoded to UTF-8 unless `is_raw`.
 * UPEND_ERR_INPUT rejects the whole file. */
UPEND_MUST_CHECK enum upend_status probe_feed(const struct reading *reading, uint32_t file, struct feed *feed,
                                              struct jsonl_parser *json, struct layout *layout,
                                              struct split_notes *notes, struct upend_error *err);

#endif
