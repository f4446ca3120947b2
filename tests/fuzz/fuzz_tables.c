/* The input is CSV or TSV. */
#include "formats.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_format("a.csv", "csv", data, size);
    check_format("a.tsv", NULL, data, size);
    return 0;
}
