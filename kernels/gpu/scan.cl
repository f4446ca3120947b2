/* The step between tallying tiles and writing them out, on a GPU.
 * Build: BAND_COLUMNS, which divides GROUP_SIZE. */

#define BAND_SEGMENTS (GROUP_SIZE / BAND_COLUMNS)
#define LOADS_AHEAD 8

/* Replaces each cell of a table, which has a row for each tile, by the sum of those above it.
 * A group takes a band of neighbouring columns, so that its reads coalesce, and each work-item
 * a segment of one column.
 * Launch: a group for each BAND_COLUMNS columns.
 * Writes: table[row * width + column], totals[column]. */
KERNEL void scan_columns(__global uint *restrict table, uint width, uint height,
                         __global uint *restrict totals)
{
    __local uint sums[BAND_SEGMENTS][BAND_COLUMNS];
    const uint segment = get_local_id(0) / BAND_COLUMNS, offset = get_local_id(0) % BAND_COLUMNS;
    const uint column = get_group_id(0) * BAND_COLUMNS + offset;
    const uint segment_rows = (height + BAND_SEGMENTS - 1) / BAND_SEGMENTS, first = segment * segment_rows;
    const uint end = column < width ? min(first + segment_rows, height) : 0;

    uint sum = 0;
    for (uint row = first; row < end; row++)
        sum += table[row * width + column];
    sums[segment][offset] = sum;
    barrier(CLK_LOCAL_MEM_FENCE); /* Every segment is added up before later ones need it. */

    uint above = 0;
    for (uint earlier = 0; earlier < segment && first < end; earlier++)
        above += sums[earlier][offset];
    /* Loads go first, several at a time, or each would wait for the store before it. */
    for (uint start = first; start < end; start += LOADS_AHEAD) {
        uint cells[LOADS_AHEAD];
#pragma unroll
        for (uint i = 0; i < LOADS_AHEAD; i++)
            cells[i] = start + i < end ? table[(start + i) * width + column] : 0;
#pragma unroll
        for (uint i = 0; i < LOADS_AHEAD; i++) {
            if (start + i < end)
                table[(start + i) * width + column] = above;
            above += cells[i];
        }
    }
    if (first < end && end == height)
        totals[column] = above;
}
