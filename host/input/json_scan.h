/* Finds the values of JSON that is not one object a line: the elements of top-level arrays, and indented
 * objects. A damaged value takes no others with it, unless the damage is to nested brackets. */
#ifndef UPEND_INPUT_JSON_SCAN_H
#define UPEND_INPUT_JSON_SCAN_H
#include "base/simd.h"
#include "input/scan.h"

enum { JSON_MAX_DEPTH = 1024 };

/* A place between values. Zeroed at the file's start. */
struct json_position {
    bool is_in_array;
    uint64_t lines;          /* Line ends passed. */
    uint64_t values_on_line; /* That began after the last of them. */
};

enum json_kind { JSON_GAP, JSON_OBJECT, JSON_ARRAY, JSON_OTHER };

/* Set the first three. */
struct json_scan {
    uint8_t line_end;
    enum simd_level simd;
    struct json_position position;
    struct json_position start; /* This and the rest describe what is being found, or was found last. */
    enum json_kind kind;
    bool is_too_deep;
    uint64_t depth, lines;
    uint64_t in_string;  /* All bits or none. */
    uint64_t is_escaped; /* 1 if the next byte is. */
};

find_end_fn json_find_end;

/* `value` is padded. */
bool json_is_too_deep(struct span value);

#endif
