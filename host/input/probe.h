/* Decides from a file's name and first bytes how to read it. */
#ifndef UPEND_INPUT_PROBE_H
#define UPEND_INPUT_PROBE_H
#include "input/jsonl.h"
#include "input/reading.h"
#include "input/tsv.h"

enum { HEAD_BYTES = 64 << 10 }; /* What a probe looks at first. */

struct layout {
    uint32_t file;
    enum format format; /* FORMAT_AUTO if the file is skipped or rejected. */
    const char *encoding;
    uint8_t line_end;
    uint64_t header_lines;
    struct tsv_layout tsv;
};

/* Takes a feed of unpacked bytes and leaves it at the first record, decoded to UTF-8. UPEND_ERR_INPUT
 * rejects the whole file. */
UPEND_MUST_CHECK enum upend_status probe_feed(const struct reading *reading, uint32_t file, struct feed *feed,
                                              struct jsonl_parser *json, struct layout *layout,
                                              struct split_notes *notes, struct upend_error *err);

/* Appends a few words such as "csv, UTF-8; id from docid; text from title, body". */
void layout_describe(const struct reading *reading, const struct layout *layout, struct buffer *text);

#endif
