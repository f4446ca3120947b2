/* Cuts a file of any format into blocks of whole records. */
#ifndef UPEND_INPUT_FRAMING_H
#define UPEND_INPUT_FRAMING_H
#include "input/csv.h"
#include "input/probe.h"

struct framing {
    find_end_fn *find_end; /* NULL if the records are lines, or the file is one document. */
    union {
        struct json_scan json;
        struct csv_scan csv;
        uint8_t line_end;
    } state;
};

/* Ready to go on at `json`, if the file is JSON. */
struct framing framing_of(const struct layout *layout, struct json_position json);

/* Whether threads may read ranges of the file. If not, one thread cuts its blocks and all parse them. */
bool framing_can_start_anywhere(const struct layout *layout);

/* Cuts the next block of whole records. It may run while other threads wait, so it does little. */
UPEND_MUST_CHECK enum upend_status framing_next_block(const struct reading *reading, struct layout *layout,
                                                      struct feed *feed, bool is_first,
                                                      struct block_limits limits, struct block *block,
                                                      struct upend_error *err);

#endif
