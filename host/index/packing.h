/* Up to 128 values at one bit width, with a few exceptions that are up to 8 bits wider. */
#ifndef UPEND_INDEX_PACKING_H
#define UPEND_INDEX_PACKING_H
#include "base/cursor.h"

enum {
    PACK_VALUES = 128,
    /* Fewer values take less room as varints. */
    PACK_MIN_VALUES = 8,
    /* In place of a width: varints follow, since a value passes 32 bits. */
    VARINTS_FOLLOW = 0xff,
    /* Vector code may touch this many values past the last. */
    PACK_SPARE_VALUES = 32,
};

struct values {
    size_t count;
    uint32_t items[PACK_VALUES + PACK_SPARE_VALUES];
};

/* Returns the end, and may overwrite 16 bytes past it. */
uint8_t *pack(uint8_t *out, struct values *values);

/* Reads `count` values, from padded bytes, into room for PACK_VALUES. */
void unpack(struct cursor *cursor, uint32_t *values, size_t count);

void unpack_skip(struct cursor *cursor, size_t count);

/* Whether `count` values are varints here rather than packed. Consumes VARINTS_FOLLOW. */
static inline bool takes_varints(struct cursor *cursor, size_t count)
{
    if (count < PACK_MIN_VALUES)
        return true;
    const bool is_marked = cursor->at < cursor->end && *cursor->at == VARINTS_FOLLOW;
    cursor->at += is_marked;
    return is_marked;
}

#endif
