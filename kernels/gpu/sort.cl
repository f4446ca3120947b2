/* One pass of a stable radix sort of pairs by term, on a GPU: tally_digits, scan_columns, then
 * scatter_pairs. The pass's digit is `bits` bits of the term from low_bit up.
 * Build:  DIGIT_BITS, the most that `bits` may be; a multiple of NIBBLE_BITS.
 * Launch: a group for each tile of pairs. */

#define RADIX (1 << DIGIT_BITS)

static inline uint term_bits(ulong pair, uint low_bit, uint bits)
{
    return pair_term(pair) >> low_bit & ((1U << bits) - 1);
}

/* Most terms have small ids, so most pairs share their high digit. Neighbouring work-items add
 * to different copies of a digit's counter, and each adds a run of equal digits at once. */
#define TALLY_COPIES 8

/* Reads:  pairs[0, count).
 * Writes: table[tile << bits | digit], the number of the tile's pairs with that digit. */
KERNEL void tally_digits(__global const ulong *restrict pairs, uint count, uint low_bit, uint bits,
                         __global uint *restrict table)
{
    __local uint tally[TALLY_COPIES][RADIX + 1]; /* The extra column spreads copies over banks. */
    const uint id = get_local_id(0), radix = 1U << bits;
    uint digits[ITEM_TOKENS];
    FOR_EACH_ITEM (item) {
        const uint i = tile_start() + striped(item);
        digits[item] = i < count ? term_bits(pairs[i], low_bit, bits) : RADIX;
    }
    for (uint digit = id; digit < radix; digit += GROUP_SIZE)
        for (uint copy = 0; copy < TALLY_COPIES; copy++)
            tally[copy][digit] = 0;
    barrier(CLK_LOCAL_MEM_FENCE); /* Zeros land before any addition. */

    uint run = 0;
    FOR_EACH_ITEM (item) {
        run++;
        if (digits[item] < RADIX && (item == ITEM_TOKENS - 1 || digits[item + 1] != digits[item])) {
            atomic_add(&tally[id % TALLY_COPIES][digits[item]], run);
            run = 0;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* Tallies are final before they are read. */

    for (uint digit = id; digit < radix; digit += GROUP_SIZE) {
        uint sum = 0;
        for (uint copy = 0; copy < TALLY_COPIES; copy++)
            sum += tally[copy][digit];
        table[get_group_id(0) * radix + digit] = sum;
    }
}

/* A tile is put in order a nibble at a time. Each work-item has its own 16-bit counter for each
 * of a nibble's values, so ranking needs no atomics and costs the same however skewed the terms.
 * Values v and v + 8 share a word, and one scan of the words adds up both halves. */
#define NIBBLE_BITS 4
#define COUNTER_WORDS 8

/* An unused word after every 32 keeps both ways of walking the counters free of bank conflicts. */
#define PADDED(index) ((index) + (index) / 32)

/* While pairs are ranked they are in registers, so the counters can take their place. */
union tile_memory {
    ulong pairs[TILE_TOKENS];
    uint counters[PADDED(COUNTER_WORDS * GROUP_SIZE)];
};

static inline uint counter_index(uint nibble)
{
    return PADDED(nibble % COUNTER_WORDS * GROUP_SIZE + (uint)get_local_id(0));
}

static inline uint counter_shift(uint nibble)
{
    return nibble / COUNTER_WORDS * 16;
}

/* Turns each counter into the number of pairs with a smaller nibble, or with the same nibble and
 * an earlier work-item. */
static inline void scan_counters(__local uint *counters, __local struct scan_memory *scan)
{
    const uint first = PADDED((uint)get_local_id(0) * COUNTER_WORDS);
    uint sum = 0, total;
#pragma unroll
    for (uint i = 0; i < COUNTER_WORDS; i++)
        sum += counters[first + i];
    uint before = scan_group(sum, scan, &total);
    before += total << 16; /* Every low half comes before any high half. */
#pragma unroll
    for (uint i = 0; i < COUNTER_WORDS; i++) {
        const uint word = counters[first + i];
        counters[first + i] = before;
        before += word;
    }
}

/* Stably sorts the tile by a nibble of the term. Begins and ends with the tile at rest. */
static inline void sort_tile(__local union tile_memory *tile, __local struct scan_memory *scan, uint low_bit)
{
    ulong pairs[ITEM_TOKENS];
    uint ranks[ITEM_TOKENS];
    FOR_EACH_ITEM (item)
        pairs[item] = tile->pairs[blocked(item)];
    barrier(CLK_LOCAL_MEM_FENCE); /* The pairs are out before counters overwrite them. */

#pragma unroll
    for (uint nibble = 0; nibble < COUNTER_WORDS; nibble++)
        tile->counters[counter_index(nibble)] = 0;
    FOR_EACH_ITEM (item) {
        const uint nibble = term_bits(pairs[item], low_bit, NIBBLE_BITS);
        const uint word = tile->counters[counter_index(nibble)];
        tile->counters[counter_index(nibble)] = word + (1U << counter_shift(nibble));
        ranks[item] = (ushort)(word >> counter_shift(nibble));
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* Counters are final before they are scanned. */
    scan_counters(tile->counters, scan);
    barrier(CLK_LOCAL_MEM_FENCE); /* They are scanned before their owners read them. */

    FOR_EACH_ITEM (item) {
        const uint nibble = term_bits(pairs[item], low_bit, NIBBLE_BITS);
        ranks[item] += (ushort)(tile->counters[counter_index(nibble)] >> counter_shift(nibble));
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* They are read before pairs overwrite them. */

    FOR_EACH_ITEM (item)
        tile->pairs[ranks[item]] = pairs[item];
    barrier(CLK_LOCAL_MEM_FENCE); /* The tile is whole before it is read. */
}

/* Sets starts[digit] to where this tile's first pair with that digit belongs in the output. */
static inline void find_starts(__global const uint *table, __global const uint *totals, uint radix,
                               __local struct scan_memory *scan, __local uint *starts)
{
    uint carry = 0;
#pragma unroll
    for (uint first = 0; first < RADIX; first += GROUP_SIZE) {
        const uint digit = first + get_local_id(0);
        uint total;
        const uint before = scan_group(digit < radix ? totals[digit] : 0, scan, &total);
        if (digit < radix)
            starts[digit] = carry + before + table[get_group_id(0) * radix + digit];
        carry += total;
    }
}

/* Sorts each tile in local memory, so that its pairs of one digit leave in one coalesced write.
 * Reads:  from[0, count), with no term bit set above the last pass's digit; the table and totals
 *         that scan_columns made of tally_digits's table.
 * Writes: to[0, count).
 * Local:  8 * TILE_TOKENS bytes, and under 3 KiB more. */
KERNEL void scatter_pairs(__global const ulong *restrict from, uint count, uint low_bit, uint bits,
                          __global const uint *restrict table, __global const uint *restrict totals,
                          __global ulong *restrict to)
{
    __local union tile_memory tile;
    __local struct scan_memory scan;
    __local uint starts[RADIX];
    const uint size = min((uint)TILE_TOKENS, count - tile_start());

    /* The last tile is filled up with pairs that stay at its end. */
    FOR_EACH_ITEM (item)
        tile.pairs[striped(item)] = striped(item) < size ? from[tile_start() + striped(item)] : ULONG_MAX;
    find_starts(table, totals, 1U << bits, &scan, starts); /* Its barriers complete the tile, too. */
    for (uint done = 0; done < bits; done += NIBBLE_BITS)
        sort_tile(&tile, &scan, low_bit + done);

    /* The first pair of each digit makes the digit's start relative to the tile. */
    FOR_EACH_ITEM (item) {
        const uint i = striped(item), digit = term_bits(tile.pairs[i], low_bit, bits);
        if (i > 0 && i < size && digit != term_bits(tile.pairs[i - 1], low_bit, bits))
            starts[digit] -= i;
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* Starts are final before they are read. */

    FOR_EACH_ITEM (item) {
        const uint i = striped(item);
        if (i < size)
            to[starts[term_bits(tile.pairs[i], low_bit, bits)] + i] = tile.pairs[i];
    }
}
