/* The input is a file of any kind. Neither its lines nor its rejects depend on the size of a split. */
#include "containers.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct span bytes = {data, size};
    struct outcome whole = read_container(bytes, 4 * MIB),
                   pieces = read_container(bytes, size % 2 ? 200 : 300000);
    if (whole.is_complete && pieces.is_complete) {
        assert(span_equal(buffer_span(&pieces.lines), buffer_span(&whole.lines)));
        assert(span_equal(buffer_span(&pieces.rejects), buffer_span(&whole.rejects)));
    }
    outcome_free(&whole);
    outcome_free(&pieces);
    return 0;
}
