/* The Common Index File Format, version 1: a Header, its PostingsLists and its DocRecords, each a protobuf
 * message after its size. */
#ifndef UPEND_EXCHANGE_CIFF_H
#define UPEND_EXCHANGE_CIFF_H
#include "base/buffer.h"
#include "base/cursor.h"

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_SIZED = 2, WIRE_FIXED32 = 5 };

/* A field opens with its tag: its number above its wire type. */
enum {
    HEADER_VERSION = 1 << 3 | WIRE_VARINT,
    HEADER_LISTS = 2 << 3 | WIRE_VARINT,
    HEADER_DOCUMENTS = 3 << 3 | WIRE_VARINT,
    HEADER_TOTAL_LISTS = 4 << 3 | WIRE_VARINT,
    HEADER_TOTAL_DOCUMENTS = 5 << 3 | WIRE_VARINT,
    HEADER_TOKENS = 6 << 3 | WIRE_VARINT,
    HEADER_MEAN_LENGTH = 7 << 3 | WIRE_FIXED64,
    HEADER_DESCRIPTION = 8 << 3 | WIRE_SIZED,

    LIST_TERM = 1 << 3 | WIRE_SIZED,
    LIST_DF = 2 << 3 | WIRE_VARINT,
    LIST_CF = 3 << 3 | WIRE_VARINT,
    LIST_POSTING = 4 << 3 | WIRE_SIZED,

    POSTING_GAP = 1 << 3 | WIRE_VARINT, /* The first of a list is the docid itself. */
    POSTING_TF = 2 << 3 | WIRE_VARINT,

    RECORD_DOCID = 1 << 3 | WIRE_VARINT,
    RECORD_NAME = 2 << 3 | WIRE_SIZED,
    RECORD_LENGTH = 3 << 3 | WIRE_VARINT,
};

enum { CIFF_VERSION = 1 };

/* Of docids, counts, lengths and the size of a message. */
#define CIFF_MAX ((uint64_t)INT32_MAX)

struct field {
    uint64_t tag, number;
    struct span bytes;
};

/* Bytes that are no field fail the cursor. */
static inline struct field field_next(struct cursor *cursor)
{
    struct field field = {.tag = cursor_varint(cursor)};
    const unsigned type = field.tag & 7;
    if (type == WIRE_VARINT)
        field.number = cursor_varint(cursor);
    else if (type == WIRE_SIZED)
        field.bytes = cursor_sized(cursor);
    else if (type == WIRE_FIXED64 || type == WIRE_FIXED32)
        field.bytes = cursor_bytes(cursor, type == WIRE_FIXED64 ? 8 : 4);
    else
        cursor->failed = true;
    return field;
}

/* For a tag that the message does not define: whether it is one to pass over, as protobuf does, rather than
 * one of the message's own numbers with a wrong type. */
static inline bool tag_is_extension(uint64_t tag, unsigned last_tag)
{
    return tag >> 3 > last_tag >> 3 && tag <= UINT32_MAX;
}

enum { NUMBER_FIELD_MAX_BYTES = 1 + VARINT_MAX_BYTES };

/* Zero is left out, as protobuf's own writers do. Returns the end. */
static inline uint8_t *field_put_number(uint8_t *out, uint8_t tag, uint64_t number)
{
    if (!number)
        return out;
    *out = tag;
    return varint_put(out + 1, number);
}

#endif
