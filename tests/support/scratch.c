#include "support/scratch.h"

#include "base/numbers.h"
#include "support/test.h"
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static char folder[PATH_MAX], first_folder[PATH_MAX];

int scratch_enter(void **state)
{
    (void)state;
    const char *parent = getenv("TMPDIR");
    (void)snprintf(folder, sizeof folder, "%s/upend-test-XXXXXX", parent && *parent ? parent : "/tmp");
    return getcwd(first_folder, sizeof first_folder) && mkdtemp(folder) ? chdir(folder) : -1;
}

int scratch_leave(void **state)
{
    (void)state;
    const int code = chdir(first_folder);
    scratch_remove(folder);
    return code;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    return remove(path);
}

void scratch_remove(const char *path)
{
    assert_true(nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT);
}

void scratch_write(const char *path, struct span bytes)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    assert_int_equal(write(fd, bytes.data, bytes.size), bytes.size);
    assert_int_equal(close(fd), 0);
}

void scratch_read(const char *path, struct buffer *bytes)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        fail_msg("%s: %s", path, strerror(errno));
    const size_t size = (size_t)lseek(fd, 0, SEEK_END);
    bytes->size = 0;
    assert_int_equal(pread(fd, buffer_reserve(bytes, size), size, 0), size);
    bytes->size = size;
    assert_int_equal(close(fd), 0);
}

void assert_same_text(const char *what, struct span actual, struct span expected)
{
    enum { SHOWN_BYTES = 100 };
    if (span_equal(actual, expected))
        return;
    size_t at = 0;
    while (at < min_u64(actual.size, expected.size) && actual.data[at] == expected.data[at])
        at++;
    const size_t from = at - min_u64(at, SHOWN_BYTES);
    actual.size = min_u64(actual.size, at + SHOWN_BYTES);
    expected.size = min_u64(expected.size, at + SHOWN_BYTES);
    fail_msg("%s differs at byte %zu\nactual:\n%.*s\nexpected:\n%.*s", what, at,
             SPAN_FORMAT(span_after(actual, from)), SPAN_FORMAT(span_after(expected, from)));
}
