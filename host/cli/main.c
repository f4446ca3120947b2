#include "commands.h"
#include "console.h"
#include "deferred.h"
#include "reference.h"
#include "upend/version.h"
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define CORPUS_OPTIONS (OPTIONS_OUTPUT | OPTIONS_FILES | OPTIONS_RECORDS | OPTIONS_ANALYZER | OPTIONS_WORK)

static const struct command commands[] = {
    {"build", "INPUT... -o INDEX", "Index a corpus.", "  upend build corpus.jsonl -o corpus.idx", 1, SIZE_MAX,
     CORPUS_OPTIONS | OPTIONS_BUILD, run_build},
    {"count", "INPUT... [-o DIR]", "Write a count for each word and document, as text.",
     "  upend count input --analyzer whitespace -o counts", 1, SIZE_MAX, CORPUS_OPTIONS | OPTIONS_TEXT,
     run_count},
    {"invert", "INPUT... [-o DIR]", "Write a line of postings for each word, as text.",
     "  upend invert input --analyzer whitespace -o postings", 1, SIZE_MAX,
     CORPUS_OPTIONS | OPTIONS_TEXT | OPTIONS_INVERT, run_invert},
    {"group", "INPUT... [-o DIR]", "Run a key and value job on lines: map, shuffle, reduce.",
     "  upend group calls.txt --map 'fields 2 1' --reduce 'join |' -o callers", 1, SIZE_MAX,
     OPTIONS_GROUP | OPTIONS_OUTPUT | OPTIONS_TEXT | OPTIONS_FILES | OPTIONS_ANALYZER | OPTIONS_WORK,
     run_group},
    {"dump", "INDEX [-o DIR]", "Write an index as the text of either stage.",
     "  upend dump corpus.idx --style tsv | head", 1, 1,
     OPTIONS_OUTPUT | OPTIONS_TEXT | OPTIONS_DUMP | OPTIONS_WORK, run_dump},
    {"search", "INDEX QUERY", "Rank the documents that match a query, or run a file of topics.",
     "  upend search corpus.idx '+\"page fault\" handl* -arm'\n"
     "  upend search corpus.idx --topics topics.tsv > run.txt",
     1, 2, OPTIONS_SEARCH | OPTIONS_THREADS, run_search},
    {"lookup", "INDEX WORD", "List the documents that hold a word, with its counts.",
     "  upend lookup corpus.idx kernel", 2, 2, 0, run_lookup},
    {"show", "INDEX DOC", "Print a document's stored text.", "  upend show corpus.idx mm/slab.c", 2, 2, 0,
     run_show},
    {"stats", "INDEX", "Show an index's totals.", "  upend stats corpus.idx --top 10", 1, 1, OPTIONS_STATS,
     run_stats},
    {"verify", "INDEX", "Check every byte of an index.", "  upend verify corpus.idx", 1, 1, OPTIONS_THREADS,
     run_verify},
    {"add", "INDEX INPUT...", "Add documents to an index.", "  upend add corpus.idx today.jsonl --replace", 2,
     SIZE_MAX, OPTIONS_ADD | OPTIONS_FILES | OPTIONS_RECORDS | OPTIONS_WORK, run_add},
    {"delete", "INDEX DOC...", "Delete documents by name; @FILE or - lists names.",
     "  upend delete corpus.idx mm/slab.c\n  upend delete corpus.idx @withdrawn.txt", 2, SIZE_MAX,
     OPTIONS_DELETE, run_delete},
    {"merge", "INDEX... [-o OUT]", "Join indexes or shards, or compact one index.",
     "  upend merge shards/* -o corpus.idx\n  upend merge corpus.idx", 1, SIZE_MAX,
     OPTIONS_OUTPUT | OPTIONS_MERGE, run_merge},
    {"export", "INDEX -o PATH", "Write an index as CIFF, or as a matrix for SciPy.",
     "  upend export corpus.idx --to ciff -o corpus.ciff", 1, 1, OPTIONS_EXPORT, run_export},
    {"import", "FILE.ciff -o INDEX", "Make an index from a CIFF file.",
     "  upend import robust04.ciff.gz --analyzer english -o robust04.idx", 1, 1,
     OPTIONS_OUTPUT | OPTIONS_IMPORT | OPTIONS_ANALYZER, run_import},
    {"analyze", "[TEXT]", "Print the terms of TEXT or of standard input.",
     "  upend analyze 'Straße, well-known'", 0, SIZE_MAX, OPTIONS_ANALYZER, run_analyze},
    {"devices", "", "List the OpenCL devices.", "  upend devices --test", 0, 0, OPTIONS_DEVICES, run_devices},
};

enum { COMMAND_COUNT = sizeof commands / sizeof *commands, MAX_NAME_BYTES = 32 };

static void print_overview(FILE *file)
{
    (void)fputs("Example:\n  upend build corpus.jsonl -o corpus.idx\n  upend search corpus.idx kernel\n\n"
                "Usage: upend COMMAND [OPTION...] ARGUMENT...\nTurn a corpus into an inverted index, on a "
                "GPU or a CPU.\n\n",
                file);
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        (void)fprintf(file, "  %-8s %-19s %s\n", commands[i].name, commands[i].arguments,
                      commands[i].summary);
    (void)fputs(
        "\n'upend COMMAND --help' lists a command's options.\n"
        "'upend --manual' prints the manual page, and 'upend --completions SHELL' a shell's completions.\n"
        "Exit status: " EXIT_STATUSES "\n",
        file);
}

/* Levenshtein's, where swapping two neighbours counts once. */
static size_t edit_distance(const char *a, const char *b)
{
    const size_t a_size = strnlen(a, MAX_NAME_BYTES), b_size = strnlen(b, MAX_NAME_BYTES);
    size_t costs[MAX_NAME_BYTES + 1][MAX_NAME_BYTES + 1];
    for (size_t i = 0; i <= a_size; i++) {
        for (size_t k = 0; k <= b_size; k++) {
            size_t best = i && k ? costs[i - 1][k - 1] + (a[i - 1] != b[k - 1]) : i + k;
            if (i && costs[i - 1][k] < best)
                best = costs[i - 1][k] + 1;
            if (k && costs[i][k - 1] < best)
                best = costs[i][k - 1] + 1;
            if (i > 1 && k > 1 && a[i - 1] == b[k - 2] && a[i - 2] == b[k - 1] && costs[i - 2][k - 2] < best)
                best = costs[i - 2][k - 2] + 1;
            costs[i][k] = best;
        }
    }
    return costs[a_size][b_size];
}

static const struct command *nearest_command(const char *name)
{
    const struct command *nearest = commands;
    for (size_t i = 1; i < COMMAND_COUNT; i++)
        if (edit_distance(name, commands[i].name) < edit_distance(name, nearest->name))
            nearest = &commands[i];
    return nearest;
}

static enum exit_status run(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (argc == 3 && strcmp(argv[1], "help") == 0) {
        argv[1] = argv[2];
        argv[2] = "--help";
    }
    const char *name = argv[1];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_overview(stdout);
        return EXIT_DONE;
    }
    if (strcmp(name, "--version") == 0) {
        printf("upend %s\n", upend_version());
        return EXIT_DONE;
    }
    const struct command_list list = {commands, commands + COMMAND_COUNT};
    if (strcmp(name, "--manual") == 0) {
        print_manual(list);
        return EXIT_DONE;
    }
    if (strcmp(name, "--completions") == 0) {
        if (argc == 3 && print_completions(list, argv[2]))
            return EXIT_DONE;
        console_error("--completions takes bash, zsh or fish");
        return EXIT_USAGE;
    }
    const struct command *command = nearest_command(name);
    if (strcmp(name, command->name) != 0) {
        if (name[0] == '-')
            console_error("the command comes first, before '%s'; 'upend --help' lists them", name);
        else
            console_error("there is no command '%s'; did you mean '%s'? 'upend --help' lists them", name,
                          command->name);
        return EXIT_USAGE;
    }
    struct options options;
    options_parse(command, argc - 1, argv + 1, &options);
    if (command->groups & (OPTIONS_FILES | OPTIONS_IMPORT))
        deferred_load_all();
    const enum exit_status status = options.dry_run ? run_dry(command, &options) : command->run(&options);
    options_free(&options);
    return status;
}

/* A closed standard descriptor would go to the next file that is opened, and messages with it.
 * Opened the wrong way round, the placeholder fails as the closed descriptor did. */
static void hold_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            (void)open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

int main(int argc, char **argv)
{
    hold_standard_descriptors();
    if (!console_begin()) {
        console_error("out of memory");
        return EXIT_FAILED;
    }
    return (int)console_finish_output(run(argc, argv));
}
