/* upend_search_topics: a TREC run.
 *
 * Queries differ a hundredfold in cost, so threads do not take turns to write. They fill the buffers of one
 * round in any order, and the first task of the next round writes those. */
#include "base/file.h"
#include "base/numbers.h"
#include "search/asker.h"
#include "search/run_lines.h"
#include "search/run_names.h"
#include "search/topics.h"
#include <stdlib.h>
#include <unistd.h>

enum { ROUND_TASKS_PER_THREAD = 64, TASK_MAX_TOPICS = 32, TASK_LINES = 1000 };

struct runner {
    PER_THREAD struct asker asker;
    struct run_name_reader names;
};

struct run {
    const struct upend_topics *source;
    const struct upend_search_options *options;
    struct crew crew;
    struct analyzer analyzer;
    struct topic_list list;
    struct run_names names;
    struct runner *runners;

    size_t task_topics, round_tasks;
    size_t first_task;            /* Of this round. */
    struct buffer *lines;         /* For each task of two rounds. */
    struct buffer *filled, *next; /* The last round's, and this one's. */
};

static enum upend_status answer(const struct run *run, struct runner *runner, const struct topic *topic,
                                struct buffer *lines, struct upend_error *err)
{
    const enum upend_status status = asker_parse(&runner->asker, topic->text, run->options, err);
    if (status == UPEND_ERR_USAGE)
        topics_place_error(run->source, topic->line, err);
    TRY(status);
    struct hits hits;
    TRY(asker_rank(&runner->asker, run->options, &hits, err));
    TRY(run_names_find(&run->names, &runner->names, hits, err));
    run_lines_append(lines, topic->id, hits, BUFFER_ITEMS(&runner->names.names, struct span));
    return buffer_check(lines, "the run", err);
}

static enum upend_status write_filled(const struct run *run, struct upend_error *err)
{
    static const struct file standard_output = {true, STDOUT_FILENO, "standard output"};
    for (struct buffer *lines = run->filled; lines < run->filled + run->round_tasks; lines++) {
        TRY(file_write(&standard_output, buffer_span(lines), err));
        lines->size = 0;
    }
    return UPEND_OK;
}

static enum upend_status run_task(struct task *task)
{
    const struct run *run = task->context;
    if (!task->item)
        return write_filled(run, task->err);
    const size_t first = (run->first_task + task->item - 1) * run->task_topics;
    const size_t end = min_u64(first + run->task_topics, BUFFER_COUNT(&run->list.topics, struct topic));
    struct buffer lines = run->next[task->item - 1]; /* A copy, as its neighbours share a cache line. */
    enum upend_status status = UPEND_OK;
    for (size_t i = first; i < end && status == UPEND_OK; i++)
        status = answer(run, &run->runners[task->worker], BUFFER_ITEMS(&run->list.topics, struct topic) + i,
                        &lines, task->err);
    run->next[task->item - 1] = lines;
    return status;
}

static enum upend_status run_rounds(struct run *run, struct upend_error *err)
{
    const size_t topics = BUFFER_COUNT(&run->list.topics, struct topic);
    run->round_tasks = ROUND_TASKS_PER_THREAD * max_u64(run->crew.threads, 1);
    run->task_topics = clamp_u64(min_u64(TASK_LINES / max_u64(run->options->k, 1), topics / run->round_tasks),
                                 1, TASK_MAX_TOPICS);
    run->filled = run->lines = calloc(2 * run->round_tasks, sizeof *run->lines);
    if (!run->lines)
        return FAIL_MEMORY(err, "the run");
    run->next = run->lines + run->round_tasks;
    const size_t tasks = divide_up(topics, run->task_topics);
    for (; run->first_task < tasks; run->first_task += run->round_tasks) {
        TRY(parallel_for(&run->crew, 1 + min_u64(run->round_tasks, tasks - run->first_task), run_task, run,
                         err));
        struct buffer *emptied = run->filled;
        run->filled = run->next;
        run->next = emptied;
    }
    return write_filled(run, err);
}

static enum upend_status prepare(struct run *run, const struct upend_index *index, struct upend_error *err)
{
    TRY(topics_read(&run->list, run->source, &run->crew, err));
    TRY(analyzer_restore(&run->analyzer, &index->manifest.analyzer, err));
    TRY(run_names_init(&run->names, index, err));
    run->runners = crew_alloc(&run->crew, sizeof *run->runners);
    if (!run->runners)
        return FAIL_MEMORY(err, "the run");
    for (unsigned i = 0; i < run->crew.threads; i++)
        TRY(asker_open(&run->runners[i].asker, index, &run->analyzer, err));
    return UPEND_OK;
}

enum upend_status upend_search_topics(const struct upend_index *index, const struct upend_topics *topics,
                                      const struct upend_search_options *options,
                                      const struct upend_work *work, struct upend_error *err)
{
    struct run run = {.source = topics, .options = options};
    TRY(search_options_check(options, err));
    TRY(crew_init(&run.crew, work, err));
    enum upend_status status = prepare(&run, index, err);
    if (status == UPEND_OK)
        status = run_rounds(&run, err);

    for (unsigned i = 0; run.runners && i < run.crew.threads; i++) {
        asker_close(&run.runners[i].asker);
        run_name_reader_free(&run.runners[i].names);
    }
    for (size_t i = 0; run.lines && i < 2 * run.round_tasks; i++)
        buffer_free(&run.lines[i]);
    free(run.lines);
    free(run.runners);
    run_names_free(&run.names);
    analyzer_close(&run.analyzer);
    topic_list_free(&run.list);
    return status;
}
