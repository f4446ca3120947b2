/* Turns each run of one term and piece into one pair with a count, on a GPU: tally_runs,
 * scan_columns, then count_runs. A run belongs to the tile in which it starts.
 * Launch: a group for each tile of pairs.
 * Reads:  pairs[0, count), sorted, with offsets in place of counts. */

static inline bool is_same_run(ulong a, ulong b)
{
    return (a ^ b) <= COUNT_MASK;
}

static inline bool starts_run(__global const ulong *pairs, uint count, uint i)
{
    return i < count && (i == 0 || !is_same_run(pairs[i], pairs[i - 1]));
}

/* Writes: tile_runs[tile], the number of runs that start in the tile. */
KERNEL void tally_runs(__global const ulong *restrict pairs, uint count, __global uint *restrict tile_runs)
{
    __local struct scan_memory scan;
    uint runs = 0, total;
    FOR_EACH_ITEM (item)
        runs += starts_run(pairs, count, tile_start() + striped(item));
    scan_group(runs, &scan, &total);
    if (get_local_id(0) == 0)
        tile_runs[get_group_id(0)] = total;
}

/* One past the end of the run that holds pairs[inside]. Most runs are short, so the steps
 * double before they halve; the longest run takes 32 of them. */
static inline uint find_run_end(__global const ulong *pairs, uint count, uint inside)
{
    const ulong pair = pairs[inside];
    uint step = 1;
    for (; inside + step < count && is_same_run(pairs[inside + step], pair); step *= 2)
        inside += step;
    while (step /= 2)
        if (inside + step < count && is_same_run(pairs[inside + step], pair))
            inside += step;
    return inside + 1;
}

/* Reads:  runs_before[tile], which scan_columns made of tile_runs.
 * Writes: counted[0, number of runs).
 * Local:  3 * TILE_TOKENS bytes, and the scan's. */
KERNEL void count_runs(__global const ulong *restrict pairs, uint count,
                       __global const uint *restrict runs_before, __global ulong *restrict counted)
{
    __local uchar is_start[TILE_TOKENS];
    __local ushort starts[TILE_TOKENS];
    __local struct scan_memory scan;
    FOR_EACH_ITEM (item)
        is_start[striped(item)] = starts_run(pairs, count, tile_start() + striped(item));
    barrier(CLK_LOCAL_MEM_FENCE); /* Flags are set before other work-items read them. */

    uint own_runs = 0, run_count;
    FOR_EACH_ITEM (item)
        own_runs += is_start[blocked(item)];
    uint next = scan_group(own_runs, &scan, &run_count);
    FOR_EACH_ITEM (item)
        if (is_start[blocked(item)])
            starts[next++] = blocked(item);
    barrier(CLK_LOCAL_MEM_FENCE); /* The list of starts is whole before it is read. */

    const uint tile_last = min(tile_start() + TILE_TOKENS, count) - 1;
    for (uint run = get_local_id(0); run < run_count; run += GROUP_SIZE) {
        const uint start = tile_start() + starts[run];
        const uint end =
            run + 1 < run_count ? tile_start() + starts[run + 1] : find_run_end(pairs, count, tile_last);
        counted[runs_before[get_group_id(0)] + run] = (pairs[start] & ~COUNT_MASK) | (end - start);
    }
}

/* Writes: offsets[0, count). */
KERNEL void take_offsets(__global const ulong *restrict pairs, uint count, __global ushort *restrict offsets)
{
    FOR_EACH_ITEM (item) {
        const uint i = tile_start() + striped(item);
        if (i < count)
            offsets[i] = pairs[i] & COUNT_MASK;
    }
}
