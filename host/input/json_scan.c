#include "input/json_scan.h"

#include "input/byte_masks.h"

static void pass_lines(struct json_position *position, uint64_t lines)
{
    position->lines += lines;
    position->values_on_line = lines ? 0 : position->values_on_line;
}

/* Byte-order marks are there if files were joined with cat. */
static size_t pass_gap(struct json_scan *json, struct span bytes)
{
    size_t at = 0;
    for (; at < bytes.size; at++) {
        const uint8_t byte = bytes.data[at];
        if (byte == (json->position.is_in_array ? ']' : '['))
            json->position.is_in_array = !json->position.is_in_array;
        else if (byte == json->line_end)
            pass_lines(&json->position, 1);
        else if (!is_ascii_space(byte) && byte != ',' && byte != 0xef && byte != 0xbb && byte != 0xbf)
            break;
    }
    return at;
}

/* A string, a number or anything else that cannot be a record. */
static bool find_other_end(struct json_scan *json, struct span bytes, size_t *at)
{
    for (; *at < bytes.size; ++*at) {
        const uint8_t byte = bytes.data[*at];
        if (byte == json->line_end ||
            (*at && !json->in_string && (byte == ',' || byte == ']' || byte == '{')))
            return true;
        if (byte == '"' && !json->is_escaped)
            json->in_string = ~json->in_string;
        json->is_escaped = byte == '\\' && !json->is_escaped;
    }
    return false;
}

/* Bit i becomes the parity of bits 0 to i. */
static uint64_t running_parity(uint64_t mask)
{
    for (unsigned shift = 1; shift < 64; shift *= 2)
        mask ^= mask << shift;
    return mask;
}

static bool follows_colon(struct span bytes, size_t at)
{
    while (at && is_ascii_space(bytes.data[at - 1]))
        at--;
    return !at || bytes.data[at - 1] == ':';
}

/* Returns the value's end if it is at one of the brackets, or else 0. */
static size_t follow_brackets(struct json_scan *json, struct span bytes, size_t first, uint64_t brackets)
{
    for (; brackets; brackets &= brackets - 1) {
        const size_t at = first + (size_t)__builtin_ctzll(brackets);
        const uint8_t byte = bytes.data[at];
        if (byte == '}' || byte == ']') {
            if (!--json->depth)
                return at + 1;
        } else if (byte == '{' && json->depth == 1 && json->kind == JSON_OBJECT &&
                   !follows_colon(bytes, at)) {
            return at; /* No member, so this object was never closed and the next begins. */
        } else {
            json->is_too_deep |= ++json->depth > JSON_MAX_DEPTH;
        }
    }
    return 0;
}

static bool find_bracketed_end(struct json_scan *json, struct span bytes, size_t *position)
{
    for (size_t at = *position; at < bytes.size;) {
        const uint8_t *block = bytes.data + at;
        size_t size = min_u64(bytes.size - at, 64);
        const uint64_t escapes = escape_starts(mask_64(block, '\\') & ~json->is_escaped);
        uint64_t strings =
            running_parity(mask_64(block, '"') & ~(escapes << 1 | json->is_escaped)) ^ json->in_string;
        const uint64_t line_ends = mask_64(block, json->line_end) & mask_of_first(size);
        if (__builtin_expect((line_ends & strings) != 0, 0)) { /* No string outlasts its line. */
            size = (size_t)__builtin_ctzll(line_ends & strings) + 1;
            strings &= ~line_ends;
        }
        const uint64_t outside = ~strings & mask_of_first(size);
        size_t end = 0;
        if (outside) {
            const uint64_t brackets =
                mask_64(block, '{') | mask_64(block, '}') | mask_64(block, '[') | mask_64(block, ']');
            end = follow_brackets(json, bytes, at, brackets & outside);
            size = end ? end - at : size;
            for (uint64_t passed = size ? line_ends & mask_of_first(size) : 0; passed; passed &= passed - 1)
                json->lines++;
        }
        if (end) {
            *position = end;
            return true;
        }
        json->in_string = -(strings >> (size - 1) & 1);
        json->is_escaped = escapes >> (size - 1) & 1;
        at += size;
    }
    *position = bytes.size;
    return false;
}

bool json_find_end(void *state, struct span bytes, enum ending ending, struct scan *scan)
{
    struct json_scan *json = state;
    if (!scan->at) {
        *json = (struct json_scan){
            .line_end = json->line_end, .position = json->position, .start = json->position};
        scan->at = pass_gap(json, bytes);
        if (scan->at)
            return true;
        json->kind = bytes.data[0] == '{' ? JSON_OBJECT : bytes.data[0] == '[' ? JSON_ARRAY : JSON_OTHER;
    }
    const bool is_found = json->kind == JSON_OTHER ? find_other_end(json, bytes, &scan->at)
                                                   : find_bracketed_end(json, bytes, &scan->at);
    if (!is_found && ending != ENDING_CLEAN)
        return false;
    json->position.values_on_line++;
    pass_lines(&json->position, json->lines);
    return true;
}

bool json_is_too_deep(struct span value)
{
    struct json_scan json = {.line_end = '\n', .kind = JSON_ARRAY};
    size_t at = 0;
    (void)find_bracketed_end(&json, value, &at);
    return json.is_too_deep;
}
