#include "input/byte_masks.h"
#include "support/test.h"

static void masks_mark_the_wanted_bytes(void **state)
{
    (void)state;
    uint64_t random = random_seed();
    for (unsigned round = 0; round < 256 * 64; round++) {
        const uint8_t wanted = (uint8_t)round, near[] = {0, 0, 1, 0x20, 0x80, 0xff};
        uint8_t bytes[64];
        uint64_t expected = 0, expected_folded = 0;
        for (unsigned i = 0; i < sizeof bytes; i++) {
            bytes[i] = wanted ^ near[random_below(&random, sizeof near)];
            expected |= (uint64_t)(bytes[i] == wanted) << i;
            expected_folded |= (uint64_t)((bytes[i] | 0x20) == (wanted | 0x20)) << i;
        }
        assert_int_equal(mask_64(bytes, wanted), expected);
        assert_int_equal(mask_16(bytes + 1, wanted), (uint16_t)(expected >> 1));
        assert_int_equal(mask_16_portable(bytes, wanted), (uint16_t)expected);
        assert_int_equal(mask_16_folded(bytes, wanted), (uint16_t)expected_folded);
    }
}

static void counts_pass_what_a_byte_holds(void **state)
{
    (void)state;
    static uint8_t bytes[2 * 256 * 64];
    memset(bytes, '\n', sizeof bytes);
    bytes[1] = ' ';
    const size_t sizes[] = {0, 1, 63, 64, 65, 255 * 64 - 1, 255 * 64, 256 * 64, sizeof bytes - 1};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_int_equal(count_bytes((struct span){bytes + 1, sizes[i]}, '\n'), sizes[i] - (sizes[i] > 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(masks_mark_the_wanted_bytes),
                                       cmocka_unit_test(counts_pass_what_a_byte_holds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
