/* Tokens to unsorted pairs, on a GPU. The work is split by token, so it is as even for one huge
 * document as for many tiny ones.
 * Launch: a group for each tile of tokens.
 * Reads:  terms[0, token_count), which are the batch's tokens from first_token on.
 * Writes: pairs[0, token_count). */

/* The first of ends[low, high] that lies beyond `position`; ends[high] does. */
static inline uint find_piece(__global const uint *ends, uint low, uint high, uint position)
{
    while (low < high) {
        const uint middle = (low + high) / 2;
        if (ends[middle] > position)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Pairs each token with its piece and its offset there. piece_ends[0, piece_count) are the ends of
 * the pieces from first_piece on, as positions in the batch, and first_start is where that piece begins. */
KERNEL void label_tokens(__global const uint *restrict terms, uint first_token, uint token_count,
                         __global const uint *restrict piece_ends, uint first_piece, uint piece_count,
                         uint first_start, __global ulong *restrict pairs)
{
    const uint end = min(tile_start() + TILE_TOKENS, token_count);
    const uint last_piece = find_piece(piece_ends, 0, piece_count - 1, first_token + end - 1);
    uint piece = 0;
    for (uint i = tile_start() + get_local_id(0); i < end; i += GROUP_SIZE) {
        piece = find_piece(piece_ends, piece, last_piece, first_token + i);
        const uint offset = first_token + i - (piece ? piece_ends[piece - 1] : first_start);
        pairs[i] = make_pair(terms[i], (first_piece + piece) << PIECE_SHIFT | offset);
    }
}

/* Pairs each token with its position in the batch. */
KERNEL void number_tokens(__global const uint *restrict terms, uint first_token, uint token_count,
                          __global ulong *restrict pairs)
{
    FOR_EACH_ITEM (item) {
        const uint i = tile_start() + striped(item);
        if (i < token_count)
            pairs[i] = make_pair(terms[i], first_token + i);
    }
}
