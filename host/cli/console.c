#include "console.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

void console_note(const char *format, ...)
{
    char line[8192];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "%s\n", line);
}

enum exit_status console_outcome(enum upend_status status, const struct upend_error *err)
{
    if (status == UPEND_OK || status == UPEND_ERR_CLOSED)
        return EXIT_DONE;
    console_error("%s", err->message);
    return status == UPEND_ERR_USAGE ? EXIT_USAGE : EXIT_FAILED;
}

enum exit_status console_finish_output(enum exit_status status)
{
    if ((fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE)
        return status;
    console_error("cannot write standard output: %s", strerror(errno));
    return EXIT_FAILED;
}

void print_json_string(FILE *file, const char *text, size_t size)
{
    (void)fputc('"', file);
    for (size_t i = 0; i < size; i++) {
        const unsigned char byte = (unsigned char)text[i];
        (void)fprintf(file, byte < ' ' ? "\\u%04x" : byte == '"' || byte == '\\' ? "\\%c" : "%c", byte);
    }
    (void)fputc('"', file);
}

struct grouped grouped(uint64_t number)
{
    char digits[24];
    const int count = snprintf(digits, sizeof digits, "%" PRIu64, number);
    struct grouped result = {""};
    for (int i = 0, at = 0; i < count; i++) {
        if (i && (count - i) % 3 == 0)
            result.text[at++] = ',';
        result.text[at++] = digits[i];
    }
    return result;
}

const char *plural(uint64_t number)
{
    return number == 1 ? "" : "s";
}
