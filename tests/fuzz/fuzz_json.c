/* The input is JSON lines, an array or indented objects. */
#include "formats.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_format("a.json", "jsonl", data, size);
    return 0;
}
