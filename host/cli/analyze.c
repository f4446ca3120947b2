/* upend analyze: the terms of a text. */
#include "commands.h"
#include "console.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void print_term(void *context, const char *term, size_t term_bytes)
{
    (void)context;
    (void)fwrite_unlocked(term, 1, term_bytes, stdout);
    putchar_unlocked('\n');
}

/* No token crosses a line break, so lines can go one by one. */
static enum exit_status analyze_standard_input(struct upend_analyzer *analyzer)
{
    struct upend_error err;
    enum exit_status status = EXIT_DONE;
    char *line = NULL;
    size_t capacity = 0;
    ssize_t size;
    for (uint64_t number = 1; status == EXIT_DONE && (size = getline(&line, &capacity, stdin)) > 0;
         number++) {
        const size_t mark_bytes = number == 1 && strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
        if (upend_analyze(analyzer, line + mark_bytes, (size_t)size - mark_bytes, print_term, NULL, &err) !=
            UPEND_OK) {
            console_error("stdin:%" PRIu64 ": %s", number, err.message);
            status = EXIT_FAILED;
        }
    }
    if (ferror(stdin)) {
        console_error("cannot read standard input: %s", strerror(errno));
        status = EXIT_FAILED;
    }
    free(line);
    return status;
}

enum exit_status run_analyze(struct options *options)
{
    struct upend_error err;
    const struct upend_strings texts = options->arguments;
    struct upend_analyzer *analyzer;
    enum upend_status status = upend_analyzer_open(&options->analysis, &analyzer, &err);
    for (size_t i = 0; i < texts.count && status == UPEND_OK; i++)
        status = upend_analyze(analyzer, texts.items[i], strlen(texts.items[i]), print_term, NULL, &err);
    const enum exit_status outcome =
        status == UPEND_OK && !texts.count ? analyze_standard_input(analyzer) : console_outcome(status, &err);
    upend_analyzer_close(analyzer);
    return outcome;
}
