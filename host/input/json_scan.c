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

static bool follows_colon(struct span bytes, size_t at)
{
    while (at && is_ascii_space(bytes.data[at - 1]))
        at--;
    return !at || bytes.data[at - 1] == ':';
}

/* Returns the value's end if it is at one of the brackets, or else 0. */
ALWAYS_INLINE size_t follow_brackets(struct json_scan *json, struct span bytes, size_t first,
                                     uint64_t brackets)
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

ALWAYS_INLINE bool find_bracketed_end(struct json_scan *json, struct span bytes, size_t *position,
                                      mask_64_leaf *mask_of)
{
    const uint8_t line_end = json->line_end;
    uint64_t in_string = json->in_string, is_escaped = json->is_escaped;
    size_t end = 0;
    for (size_t at = *position; !end && at < bytes.size; at += 64) {
        const uint8_t *block = bytes.data + at;
        const uint64_t escapes = escape_starts(mask_of(block, '\\') & ~is_escaped);
        const uint64_t quotes = mask_of(block, '"') & ~(escapes << 1 | is_escaped);
        if (in_string && !(quotes | mask_of(block, line_end)) && bytes.size - at >= 64) {
            is_escaped = escapes >> 63;
            continue;
        }
        const size_t size = min_u64(bytes.size - at, 64);
        uint64_t line_ends = mask_of(block, line_end) & mask_of_first(size),
                 outside = ~(running_parity(quotes) ^ in_string);
        for (uint64_t broken; (broken = line_ends & ~outside);) /* No string outlasts its line. */
            outside ^= -(broken & -broken);
        const uint64_t brackets =
            mask_of(block, '{') | mask_of(block, '}') | mask_of(block, '[') | mask_of(block, ']');
        end = follow_brackets(json, bytes, at, brackets & outside & mask_of_first(size));
        for (; line_ends && (!end || at + (size_t)__builtin_ctzll(line_ends) < end);
             line_ends &= line_ends - 1)
            json->lines++;
        in_string = (outside >> (size - 1) & 1) - 1;
        is_escaped = escapes >> (size - 1) & 1;
    }
    json->in_string = in_string;
    json->is_escaped = is_escaped;
    *position = end ? end : bytes.size;
    return end;
}

#ifdef __x86_64__
/* AVX-512 is slower here: each block waits for the one before, through the mask registers. */
TARGET_AVX2 static bool find_bracketed_end_avx2(struct json_scan *json, struct span bytes, size_t *position)
{
    return find_bracketed_end(json, bytes, position, mask_64_avx2);
}
#endif

static bool find_value_end(struct json_scan *json, struct span bytes, size_t *position)
{
    if (json->kind == JSON_OTHER)
        return find_other_end(json, bytes, position);
#ifdef __x86_64__
    if (json->simd != SIMD_PORTABLE)
        return find_bracketed_end_avx2(json, bytes, position);
#endif
    return find_bracketed_end(json, bytes, position, mask_64);
}

bool json_find_end(void *state, struct span bytes, enum ending ending, struct scan *scan)
{
    struct json_scan *json = state;
    if (!scan->at) {
        *json = (struct json_scan){.line_end = json->line_end,
                                   .simd = json->simd,
                                   .position = json->position,
                                   .start = json->position};
        scan->at = pass_gap(json, bytes);
        if (scan->at)
            return true;
        json->kind = bytes.data[0] == '{' ? JSON_OBJECT : bytes.data[0] == '[' ? JSON_ARRAY : JSON_OTHER;
    }
    if (!find_value_end(json, bytes, &scan->at) && ending != ENDING_CLEAN)
        return false;
    json->position.values_on_line++;
    pass_lines(&json->position, json->lines);
    return true;
}

bool json_is_too_deep(struct span value)
{
    struct json_scan json = {.line_end = '\n', .kind = JSON_ARRAY};
    size_t at = 0;
    (void)find_value_end(&json, value, &at);
    return json.is_too_deep;
}
