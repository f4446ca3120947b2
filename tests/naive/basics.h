/* Memory and comparison for the naive indexer. */
#ifndef UPEND_TESTS_NAIVE_BASICS_H
#define UPEND_TESTS_NAIVE_BASICS_H
#include <stdlib.h>
#include <string.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline void *must_have(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

static inline int compare_bytes(const char *a, size_t a_bytes, const char *b, size_t b_bytes)
{
    const int order = memcmp(a, b, a_bytes < b_bytes ? a_bytes : b_bytes);
    return order ? order : COMPARE(a_bytes, b_bytes);
}

#endif
