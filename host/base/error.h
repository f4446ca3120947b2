/* Writing and passing on failures. */
#ifndef UPEND_BASE_ERROR_H
#define UPEND_BASE_ERROR_H
#include "upend/status.h"

/* Returns a failure to the caller. For functions that own nothing at that point. */
#define TRY(call)                                                                                            \
    do {                                                                                                     \
        const enum upend_status tried = (call);                                                              \
        if (tried != UPEND_OK)                                                                               \
            return tried;                                                                                    \
    } while (0)

void error_format(struct upend_error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Writes the message and yields `status`. A macro, so that analyzers see which status it is. */
#define FAIL(err, status, ...) (error_format(err, __VA_ARGS__), status)

#define FAIL_MEMORY(err, what)                                                                               \
    FAIL(err, UPEND_ERR_MEMORY, "out of memory for %s; try a smaller --memory", what)

void error_format_errno(struct upend_error *err, const char *action, const char *path);

/* "cannot ACTION PATH: cause", from errno, with advice where there is any. */
#define FAIL_ERRNO(err, action, path) (error_format_errno(err, action, path), UPEND_ERR_IO)

#endif
