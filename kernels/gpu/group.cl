/* What the GPU shape's kernels share: tiles, and sums across a group.
 * Build: GROUP_SIZE (a power of two from 16 to 256), ITEM_TOKENS.
 *
 * Group g takes the tile of TILE_TOKENS elements from g * TILE_TOKENS on. No kernel relies on a
 * warp's width or on the order of atomics, and no group waits for another. */

#define TILE_TOKENS (GROUP_SIZE * ITEM_TOKENS)

#define FOR_EACH_ITEM(item) _Pragma("unroll") for (uint item = 0; item < ITEM_TOKENS; item++)

static inline uint tile_start(void)
{
    return get_group_id(0) * TILE_TOKENS;
}

/* A work-item's place in the tile when neighbours take neighbouring elements, so that accesses
 * to global memory coalesce. */
static inline uint striped(uint item)
{
    return item * GROUP_SIZE + get_local_id(0);
}

/* Its place when each takes consecutive elements, so that ranks follow the tile's order. */
static inline uint blocked(uint item)
{
    return get_local_id(0) * ITEM_TOKENS + item;
}

#define SCAN_WIDTH 16
#define SCAN_HEIGHT (GROUP_SIZE / SCAN_WIDTH)

struct scan_memory {
    uint rows[SCAN_HEIGHT][SCAN_WIDTH + 1]; /* The extra column spreads rows over memory banks. */
    uint row_sums[SCAN_HEIGHT];
};

/* Returns the sum of `value` over the work-items before this one; *total is that over all.
 * The whole group must call it. One work-item adds up each row, which takes two barriers where
 * a tree takes eight. Calls may follow each other directly: before the first barrier a
 * work-item writes only its own cell, which no other reads after the second. */
static inline uint scan_group(uint value, __local struct scan_memory *memory, uint *total)
{
    const uint id = get_local_id(0), row = id / SCAN_WIDTH, column = id % SCAN_WIDTH;
    memory->rows[row][column] = value;
    barrier(CLK_LOCAL_MEM_FENCE); /* Rows are full before they are added up. */

    if (id < SCAN_HEIGHT) {
        uint sum = 0;
#pragma unroll
        for (uint i = 0; i < SCAN_WIDTH; i++) {
            const uint cell = memory->rows[id][i];
            memory->rows[id][i] = sum;
            sum += cell;
        }
        memory->row_sums[id] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* Sums are final before they are read. */

    uint before = memory->rows[row][column], all = 0;
#pragma unroll
    for (uint i = 0; i < SCAN_HEIGHT; i++) {
        before += i < row ? memory->row_sums[i] : 0;
        all += memory->row_sums[i];
    }
    *total = all;
    return before;
}
