/* The checks on a batch's result, without a device. */
#include "device/audit.h"
#include "support/test.h"

#define COUNTED(term, piece, count) ((uint64_t)(term) << 32 | (piece) << 16 | (count))
#define PLACED(term, position) ((uint64_t)(term) << 32 | (position))

/* Tokens 2 to 6 of a batch: two in piece 1 and three in piece 3. */
static const uint32_t terms[] = {9, 9, 4, 9, 4}, piece_ends[] = {1, 4, 4, 8};

static struct audit audit_for(enum shuffle_mode mode)
{
    return audit_prepare(&(struct stretch){.mode = mode,
                                           .terms = terms,
                                           .first_token = 2,
                                           .token_count = COUNT_OF(terms),
                                           .term_limit = 10,
                                           .piece_ends = piece_ends,
                                           .first_piece = 1,
                                           .piece_limit = 4});
}

static void assert_every_bit_matters(enum shuffle_mode mode, uint64_t *pairs, uint32_t count)
{
    const struct audit audit = audit_for(mode);
    assert_null(audit_pair_count(&audit, count));
    assert_null(audit_pairs(&audit, pairs, count));
    for (unsigned bit = 0; bit < 64 * count; bit++) {
        pairs[bit / 64] ^= UINT64_C(1) << bit % 64;
        assert_non_null(audit_pairs(&audit, pairs, count));
        pairs[bit / 64] ^= UINT64_C(1) << bit % 64;
    }
}

static void any_flipped_bit_is_caught(void **state)
{
    (void)state;
    uint64_t counted[] = {COUNTED(4, 3, 2), COUNTED(9, 1, 2), COUNTED(9, 3, 1)};
    uint64_t placed[] = {PLACED(4, 4), PLACED(4, 6), PLACED(9, 2), PLACED(9, 3), PLACED(9, 5)};
    assert_every_bit_matters(SHUFFLE_COUNT, counted, COUNT_OF(counted));
    assert_every_bit_matters(SHUFFLE_SORT, placed, COUNT_OF(placed));
}

static void faults_that_keep_the_totals_are_caught(void **state)
{
    (void)state;
    const uint64_t split[] = {COUNTED(4, 3, 2), COUNTED(9, 1, 1), COUNTED(9, 1, 1), COUNTED(9, 3, 1)};
    const uint64_t padded[] = {COUNTED(4, 1, 0), COUNTED(4, 3, 2), COUNTED(9, 1, 2), COUNTED(9, 3, 1)};
    const uint64_t traded[] = {COUNTED(4, 1, 1), COUNTED(4, 3, 1), COUNTED(9, 1, 1), COUNTED(9, 3, 2)};
    const uint64_t unstable[] = {PLACED(4, 6), PLACED(4, 4), PLACED(9, 2), PLACED(9, 3), PLACED(9, 5)};
    const struct audit counts = audit_for(SHUFFLE_COUNT), places = audit_for(SHUFFLE_SORT);
    assert_non_null(audit_pairs(&counts, split, COUNT_OF(split)));
    assert_non_null(audit_pairs(&counts, padded, COUNT_OF(padded)));
    assert_non_null(audit_pairs(&counts, traded, COUNT_OF(traded)));
    assert_non_null(audit_pairs(&places, unstable, COUNT_OF(unstable)));
}

static void wrong_offsets_are_caught(void **state)
{
    (void)state;
    const struct audit audit = audit_for(SHUFFLE_LOCATE);
    const uint64_t pairs[] = {COUNTED(4, 3, 2), COUNTED(9, 1, 2), COUNTED(9, 3, 1)};
    uint16_t offsets[] = {0, 2, 1, 2, 1};
    assert_null(audit_offsets(&audit, pairs, COUNT_OF(pairs), offsets));
    for (unsigned bit = 0; bit < 16 * COUNT_OF(offsets); bit++) {
        offsets[bit / 16] ^= 1U << bit % 16;
        assert_non_null(audit_offsets(&audit, pairs, COUNT_OF(pairs), offsets));
        offsets[bit / 16] ^= 1U << bit % 16;
    }
    const uint16_t unstable[] = {2, 0, 1, 2, 1}, traded[] = {0, 1, 1, 2, 2};
    assert_non_null(audit_offsets(&audit, pairs, COUNT_OF(pairs), unstable));
    assert_non_null(audit_offsets(&audit, pairs, COUNT_OF(pairs), traded));
}

static void impossible_pair_counts_are_caught(void **state)
{
    (void)state;
    const struct audit counts = audit_for(SHUFFLE_COUNT), places = audit_for(SHUFFLE_SORT);
    assert_non_null(audit_pair_count(&counts, 0));
    assert_non_null(audit_pair_count(&counts, COUNT_OF(terms) + 1));
    assert_non_null(audit_pair_count(&places, COUNT_OF(terms) - 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_flipped_bit_is_caught),
        cmocka_unit_test(faults_that_keep_the_totals_are_caught),
        cmocka_unit_test(wrong_offsets_are_caught),
        cmocka_unit_test(impossible_pair_counts_are_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
