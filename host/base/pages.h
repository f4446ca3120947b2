/* Large zeroed allocations straight from the kernel, on huge pages where it has them. Pages
 * cost nothing until they are touched, and go back to the system when freed. */
#ifndef UPEND_BASE_PAGES_H
#define UPEND_BASE_PAGES_H
#include <stddef.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

/* Page-aligned; NULL when memory is short. `bytes` may be 0. */
void *pages_alloc(size_t bytes);

/* Keeps an allocation on small pages, for when little of it will be touched. */
void pages_keep_small(void *pages, size_t bytes);

/* Brings in the pages of a stretch at once, ready for writing. For small ones that is cheaper than a fault
 * for each. A huge one that is read first would be split by the first write, before Linux 6.13. */
void pages_populate(void *start, size_t bytes);

/* Takes the size that was allocated. Accepts NULL. */
void pages_free(void *pages, size_t bytes);

#endif
