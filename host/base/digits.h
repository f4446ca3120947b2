/* Decimal digits without branches, for loops that write little but numbers. */
#ifndef UPEND_BASE_DIGITS_H
#define UPEND_BASE_DIGITS_H
#include "base/decimal.h"
#include "base/numbers.h"

#define DIGIT_ZEROS UINT64_C(0x3030303030303030)

/* Of a number below 10^8: a digit's value in each byte, the highest first. Each step halves all lanes at
 * once, with a multiplication that divides exactly in its range. */
static inline uint64_t digits_eight(uint32_t number)
{
    const uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    const uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
    const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
    return tens | (twos - 10 * tens) << 8;
}

/* decimal_put for a number that is not 0. It stores at least eight bytes. */
static inline uint8_t *digits_put(uint8_t *out, uint64_t number)
{
    if (number >= 100000000)
        return decimal_put(out, number);
    const uint64_t digits = digits_eight((uint32_t)number);
    const unsigned zero_bits = (unsigned)__builtin_ctzll(digits) & ~7U;
    store_u64(out, (digits | DIGIT_ZEROS) >> zero_bits);
    return out + 8 - zero_bits / 8;
}

#endif
