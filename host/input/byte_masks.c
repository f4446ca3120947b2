#include "input/byte_masks.h"

/* Keeps a byte-wide sum for each place in a block, which compilers turn into vector code. */
VECTORIZED static uint64_t count_in_blocks(const uint8_t *bytes, size_t block_count, uint8_t wanted)
{
    uint8_t sums[64] = {0};
    for (size_t block = 0; block < block_count; block++, bytes += sizeof sums)
        for (size_t i = 0; i < sizeof sums; i++)
            sums[i] += bytes[i] == wanted;
    unsigned total = 0;
    for (size_t i = 0; i < sizeof sums; i++)
        total += sums[i];
    return total;
}

uint64_t count_bytes(struct span text, uint8_t wanted)
{
    uint64_t total = 0;
    for (size_t blocks; (blocks = min_u64(text.size / 64, UINT8_MAX)); text = span_after(text, 64 * blocks))
        total += count_in_blocks(text.data, blocks, wanted);
    uint8_t rest = 0;
    for (size_t i = 0; i < text.size; i++)
        rest += text.data[i] == wanted;
    return total + rest;
}
