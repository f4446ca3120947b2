/* Which search finds the ends of a file's records. */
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

#endif
