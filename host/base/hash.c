#include "base/hash.h"

#include <sys/auxv.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(struct span bytes, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes.data, bytes.size, seed);
}

uint64_t hash_random_seed(void)
{
    /* The kernel gives each process 16 random bytes. */
    return XXH3_64bits((const void *)getauxval(AT_RANDOM), 16); // NOLINT(performance-no-int-to-ptr)
}
