/* upend delete, and its lists of names. */
#include "commands.h"
#include "console.h"
#include "upend/update.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Copies a list's lines, each with a NUL after it. */
static bool copy_lines(FILE *list, const char *path, FILE *names)
{
    char *line = NULL;
    size_t capacity = 0;
    bool is_text = true;
    for (ssize_t size, read = 0; is_text && (size = getline(&line, &capacity, list)) > 0; read += size) {
        is_text = strlen(line) == (size_t)size;
        char *rest = line + (!read && strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
        for (const char *name; (name = strsep(&rest, "\r\n"));)
            (void)fwrite(name, 1, *name ? strlen(name) + 1 : 0, names);
    }
    free(line);
    if (!is_text || ferror(list))
        console_error("cannot read the list %s: %s", path,
                      is_text ? strerror(errno) : "it must be UTF-8 text with one name a line");
    return is_text && !ferror(list);
}

/* A name may begin with @, as in @types/node, so it is a list only if that file exists. */
static bool copy_argument(const char *argument, FILE *names)
{
    if (strcmp(argument, "-") == 0 || strcmp(argument, "@-") == 0)
        return copy_lines(stdin, "on standard input", names);
    if (argument[0] != '@' || access(argument + 1, F_OK) != 0) {
        (void)fwrite(argument, 1, strlen(argument) + 1, names);
        return true;
    }
    FILE *list = fopen(argument + 1, "re");
    if (!list) {
        console_error("cannot read the list %s: %s", argument + 1, strerror(errno));
        return false;
    }
    const bool is_read = copy_lines(list, argument + 1, names);
    (void)fclose(list);
    return is_read;
}

static enum upend_status delete_names(const struct options *options, struct upend_report *report,
                                      struct upend_error *err)
{
    return upend_delete(options->arguments.items[0], options->input.paths, true, &options->work, report, err);
}

enum exit_status run_delete(struct options *options)
{
    char *text = NULL;
    size_t size = 0, count = 0;
    FILE *names = open_memstream(&text, &size);
    bool is_read = true;
    for (size_t i = 0; names && is_read && i < options->input.paths.count; i++)
        is_read = copy_argument(options->input.paths.items[i], names);
    const bool is_whole = names && !(ferror(names) | fclose(names));
    for (size_t at = 0; is_whole && at < size; at += strlen(text + at) + 1)
        count++;
    const char **items = is_whole ? calloc(count + 1, sizeof *items) : NULL;
    for (size_t i = 0, at = 0; items && i < count; at += strlen(items[i++]) + 1)
        items[i] = text + at;
    if (!items)
        console_error("out of memory for the names");

    options->input.paths = (struct upend_strings){items, count};
    const enum exit_status status = items && is_read ? run_index_job(options, delete_names) : EXIT_FAILED;
    free(items);
    free(text);
    return status;
}
