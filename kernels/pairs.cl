/* The 64-bit pair that both shapes sort: a term above a 32-bit payload. The host reads pairs with
 * the functions in host/device/shuffler.h. */

#define TERM_SHIFT 32
#define PIECE_SHIFT 16
#define COUNT_MASK 0xffffUL

/* Only kernels take `restrict` pointers: Oclgrind cannot run an inlined function that does. */
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))

static inline ulong make_pair(uint term, uint payload)
{
    return (ulong)term << TERM_SHIFT | payload;
}

static inline uint pair_term(ulong pair)
{
    return pair >> TERM_SHIFT;
}
