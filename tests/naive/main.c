/* Prints what `upend dump --style tsv` must print for a TSV file that has no header, no blank line
 * and no record that upend would reject. */
#include "naive.h"
#include <errno.h>
#include <error.h>
#include <stdlib.h>
#include <string.h>

static void add_records(struct naive_index *index, const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        error(EXIT_FAILURE, errno, "%s", path);
    char *line = NULL;
    size_t room = 0;
    for (ssize_t bytes; (bytes = getline(&line, &room, file)) > 0;) {
        char *tab = memchr(line, '\t', (size_t)bytes);
        if (!tab)
            error(EXIT_FAILURE, 0, "%s:%zu: expected an id, a tab and text", path, index->document_count + 1);
        *tab = '\0';
        naive_add(index, line, tab + 1, (size_t)(line + bytes - tab - 1));
    }
    if (ferror(file) || fclose(file) != 0)
        error(EXIT_FAILURE, errno, "%s", path);
    free(line);
}

int main(int argc, char **argv)
{
    const bool names_analyzer = argc == 4 && strcmp(argv[1], "--analyzer") == 0 &&
                                (strcmp(argv[2], "standard") == 0 || strcmp(argv[2], "whitespace") == 0 ||
                                 strcmp(argv[2], "english") == 0);
    if (argc != 2 && !names_analyzer)
        error(2, 0, "usage: upend-naive [--analyzer standard|whitespace|english] FILE.tsv");

    struct naive_index index = {.analyzer = names_analyzer ? argv[2] : "standard"};
    add_records(&index, argv[argc - 1]);
    naive_finish(&index);
    naive_write(&index, (struct naive_layout){"postings", "tsv", "doc", 1}, &stdout);
    naive_free(&index);
    if (ferror(stdout) || fclose(stdout) != 0)
        error(EXIT_FAILURE, errno, "standard output");
    return EXIT_SUCCESS;
}
