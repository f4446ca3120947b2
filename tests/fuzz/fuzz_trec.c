/* The input is a TREC file. */
#include "formats.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_format("a", "trec", data, size);
    return 0;
}
