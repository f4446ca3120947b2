#include "input/unpacked.h"

#include "input/decompress.h"
#include "input/zip.h"

enum upend_status unpacked_begin(struct feed *feed, size_t read_bytes, enum signature *signature,
                                 struct upend_error *err)
{
    if (feed->file->storage.method != ZIP_NONE)
        TRY(zip_add_filter(feed, err));
    TRY(feed_fill(feed, read_bytes, err));
    TRY(decompress_add(feed, err));
    TRY(feed_fill(feed, BINARY_SNIFF_BYTES, err));
    *signature = signature_of(feed->file, feed_bytes(feed));
    return UPEND_OK;
}
