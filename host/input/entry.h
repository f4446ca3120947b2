/* What an archive says of one of its members. */
#ifndef UPEND_INPUT_ENTRY_H
#define UPEND_INPUT_ENTRY_H
#include "input/listing.h"

enum entry_kind {
    ENTRY_END,
    ENTRY_FILE,
    ENTRY_FOLDER,
    ENTRY_LINK, /* Or anything else without bytes of its own. */
};

struct entry {
    enum entry_kind kind;
    const char *path; /* Valid until the next entry. */
    uint64_t start;   /* In the archive, if the following is known. */
    uint64_t size;    /* SIZE_UNKNOWN if its bytes can only be read as the archive passes. */
    uint64_t unpacked_size;
    enum zip_method method;
    uint32_t crc;
};

#endif
