/* upend's side of the search race; suite_search.py describes the queries and the report.
 *
 * Usage: search_rate INDEX QUERIES THREADS SECONDS */
#include "base/arena.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/parallel.h"
#include "search/searcher.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct race {
    struct upend_index *index;
    struct crew crew;
    double seconds;
    struct arena words;

    struct query *queries; /* Those of one workload. */
    size_t query_count;
    uint64_t k;
    double rates[MAX_THREADS];
    uint64_t hits;
};

static enum upend_status ask_all(const struct race *race, struct searcher *searcher, size_t first,
                                 uint64_t *hit_count, struct upend_error *err)
{
    *hit_count = 0;
    for (size_t i = 0; i < race->query_count; i++) {
        struct hits hits;
        TRY(searcher_top(searcher, &race->queries[(first + i) % race->query_count],
                         (struct ranking){race->k, 0.9, 0.4}, &hits, err));
        *hit_count += hits.count;
    }
    return UPEND_OK;
}

static enum upend_status measure(struct task *task, struct searcher *searcher)
{
    struct race *race = task->context;
    const size_t first = task->item * race->query_count / race->crew.threads;
    uint64_t hits, asked = 0;
    TRY(ask_all(race, searcher, first, &hits, task->err));
    const double start = clock_thread();
    for (; clock_thread() - start < race->seconds; asked += race->query_count)
        TRY(ask_all(race, searcher, first, &hits, task->err));
    race->rates[task->item] = (double)asked / (clock_thread() - start);
    if (task->item == 0)
        race->hits += hits;
    return UPEND_OK;
}

static enum upend_status run_thread(struct task *task)
{
    struct searcher *searcher;
    TRY(searcher_create(((struct race *)task->context)->index, &searcher, task->err));
    const enum upend_status status = measure(task, searcher);
    searcher_destroy(searcher);
    return status;
}

static size_t count_parts(struct span text, uint8_t separator)
{
    size_t count = 0;
    for (; text.data; count++)
        span_split(&text, separator);
    return count;
}

static struct span next_part(struct span *rest, uint8_t separator)
{
    return rest->data ? span_split(rest, separator) : SPAN_LITERAL("");
}

static enum upend_status read_queries(struct race *race, struct span shape, struct span line,
                                      struct upend_error *err)
{
    race->query_count = count_parts(line, '\t');
    race->queries = arena_alloc(&race->words, race->query_count * sizeof *race->queries);
    for (size_t i = 0; i < race->query_count; i++) {
        struct span text = next_part(&line, '\t');
        const size_t count = count_parts(text, ' ');
        struct query *words = arena_alloc(&race->words, count * sizeof *words);
        if (!race->queries || !words)
            return FAIL_MEMORY(err, "the queries");
        for (uint32_t at = 0; at < count; at++)
            words[at] = (struct query){.role = span_equal_folded(shape, "all") ? ROLE_MUST : ROLE_SHOULD,
                                       .text = next_part(&text, ' '),
                                       .offset = at};
        race->queries[i] =
            (struct query){.kind = span_equal_folded(shape, "phrase") ? QUERY_PHRASE : QUERY_BOOLEAN,
                           .children = words,
                           .child_count = count};
    }
    return UPEND_OK;
}

static enum upend_status run(struct race *race, char **arguments, struct upend_error *err)
{
    struct file file = {0};
    struct span lines;
    TRY(upend_index_open(arguments[1], &race->index, err));
    TRY(file_open(&file, arguments[2][0] == '/' ? "/" : ".", arguments[2], err));
    TRY(file_map(&file, &lines, err));
    TRY(crew_init(&race->crew, &(struct upend_work){.threads = (unsigned)strtoul(arguments[3], NULL, 10)},
                  err));
    race->seconds = strtod(arguments[4], NULL);
    printf("{\"queries_per_second\": {");
    while (lines.size) {
        struct span line = next_part(&lines, '\n');
        const struct span name = next_part(&line, '\t'), shape = next_part(&line, '\t');
        race->k = strtoull((const char *)next_part(&line, '\t').data, NULL, 10);
        TRY(read_queries(race, shape, line, err));
        TRY(parallel_for(&race->crew, race->crew.threads, run_thread, race, err));
        double rate = 0;
        for (unsigned i = 0; i < race->crew.threads; i++)
            rate += race->rates[i];
        printf("\"%.*s\": %.0f%s", SPAN_FORMAT(name), rate, lines.size ? ", " : "");
    }
    printf("}, \"hits\": %" PRIu64 "}\n", race->hits);
    return UPEND_OK;
}

int main(int count, char **arguments)
{
    static struct race race;
    struct upend_error err = {"usage: search_rate INDEX QUERIES THREADS SECONDS"};
    if (count == 5 && run(&race, arguments, &err) == UPEND_OK)
        return 0;
    (void)fprintf(stderr, "%s\n", err.message);
    return 1;
}
