#include "base/pages.h"

#include "base/numbers.h"
#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE /* Before glibc 2.35. */
#define MADV_POPULATE_WRITE 23
#endif

static size_t mapped_bytes(size_t bytes)
{
    const size_t unit = bytes >= HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : (size_t)getpagesize();
    return divide_up(max_u64(bytes, 1), unit) * unit;
}

void *pages_alloc(size_t bytes)
{
    bytes = mapped_bytes(bytes);
    const size_t slack = bytes >= HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : 0;
    char *start = mmap(NULL, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    if (!slack)
        return start;

    /* Only aligned stretches become huge pages, so trim the slack from both ends. */
    const size_t lead = -(uintptr_t)start % HUGE_PAGE_BYTES;
    if (lead)
        munmap(start, lead);
    munmap(start + lead + bytes, slack - lead);
    madvise(start + lead, bytes, MADV_HUGEPAGE);
    return start + lead;
}

void pages_keep_small(void *pages, size_t bytes)
{
    if (pages)
        madvise(pages, mapped_bytes(bytes), MADV_NOHUGEPAGE);
}

void pages_populate(void *start, size_t bytes)
{
    const size_t lead = (uintptr_t)start % (size_t)getpagesize();
    madvise((char *)start - lead, bytes + lead, MADV_POPULATE_WRITE); /* Only a hint. */
}

void pages_free(void *pages, size_t bytes)
{
    if (pages)
        munmap(pages, mapped_bytes(bytes));
}
