/* Files for a test, and checks on their bytes. A failure fails the test. */
#ifndef UPEND_TESTS_SUPPORT_SCRATCH_H
#define UPEND_TESTS_SUPPORT_SCRATCH_H
#include "base/buffer.h"

/* A cmocka set-up and tear-down: the test's working folder is a new one, which is then removed. */
int scratch_enter(void **state);
int scratch_leave(void **state);

#define SCRATCH_TEST(name) cmocka_unit_test_setup_teardown(name, scratch_enter, scratch_leave)

/* Accepts a path that does not exist. */
void scratch_remove(const char *path);

void scratch_write(const char *path, struct span bytes);

/* Replaces the buffer's contents. */
void scratch_read(const char *path, struct buffer *bytes);

/* On a difference, shows both texts around it. `what` names them. */
void assert_same_text(const char *what, struct span actual, struct span expected);

#endif
