/* The input is a WARC file. */
#include "formats.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_format("a", "warc", data, size);
    return 0;
}
