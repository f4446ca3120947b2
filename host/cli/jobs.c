/* The commands that run on all threads and end with a summary. */
#include "commands.h"
#include "console.h"
#include "monitor.h"
#include "upend/exchange.h"
#include "upend/update.h"

/* What the report's documents, tokens, terms and postings are called. */
static const char *const index_nouns[] = {"document", "token", "term", "posting"};
static const char *const group_nouns[] = {"line", "pair", "key", "result"};

static enum exit_status run_job(struct options *options, job_fn *job, const char *const *nouns)
{
    struct monitor monitor;
    if (!monitor_begin(&monitor, options))
        return EXIT_FAILED;
    const struct upend_report *report = &monitor.report;
    const enum upend_status status = job(options, &monitor.report, &monitor.err);

    const uint64_t totals[] = {report->documents, report->tokens, report->terms, report->postings};
    char result[256], *end = result;
    for (size_t i = !report->documents && report->terms; i < sizeof totals / sizeof *totals;
         i++) /* Stage two may not know its documents. */
        end += snprintf(end, sizeof result / 4, "%s%s %s%s", end == result ? "" : ", ",
                        grouped(totals[i]).text, nouns[i], plural(totals[i]));
    return monitor_end(&monitor, status, result);
}

static enum upend_status build(const struct options *options, struct upend_report *report,
                               struct upend_error *err)
{
    const struct upend_index_output output = {.folder = options->output.folder,
                                              .overwrite = options->output.overwrite,
                                              .positions = options->positions,
                                              .store = options->store,
                                              .resume = options->resume,
                                              .shard = options->shard};
    return upend_build(&options->input, &options->analysis, &output, &options->work, report, err);
}

static enum upend_status count(const struct options *options, struct upend_report *report,
                               struct upend_error *err)
{
    return upend_count(&options->input, &options->analysis, &options->output, &options->work, report, err);
}

static enum upend_status invert(const struct options *options, struct upend_report *report,
                                struct upend_error *err)
{
    if (options->from_counts)
        return upend_invert_counts(&options->input, &options->source, &options->output, &options->work,
                                   report, err);
    return upend_invert(&options->input, &options->analysis, &options->output, options->counts,
                        &options->work, report, err);
}

static enum upend_status group(const struct options *options, struct upend_report *report,
                               struct upend_error *err)
{
    return upend_group(&options->input, &options->steps, &options->output, &options->work, report, err);
}

static enum upend_status dump(const struct options *options, struct upend_report *report,
                              struct upend_error *err)
{
    struct upend_index *index;
    enum upend_status status = upend_index_open(options->arguments.items[0], &index, err);
    if (status == UPEND_OK)
        status = upend_dump(index, options->stage, &options->output, &options->work, report, err);
    upend_index_close(index);
    return status;
}

static enum upend_status export_index(const struct options *options, struct upend_report *report,
                                      struct upend_error *err)
{
    const struct upend_export_output output = {options->export_format, options->output.folder,
                                               options->output.overwrite};
    struct upend_index *index;
    enum upend_status status = upend_index_open(options->arguments.items[0], &index, err);
    if (status == UPEND_OK)
        status = upend_export(index, &output, &options->work, report, err);
    upend_index_close(index);
    return status;
}

static enum upend_status import_index(const struct options *options, struct upend_report *report,
                                      struct upend_error *err)
{
    const struct upend_index_output output = {.folder = options->output.folder,
                                              .overwrite = options->output.overwrite};
    return upend_import(options->arguments.items[0], &options->analysis, &output, &options->work, report,
                        err);
}

enum exit_status run_index_job(struct options *options, job_fn *job)
{
    return run_job(options, job, index_nouns);
}

enum exit_status run_build(struct options *options)
{
    return run_index_job(options, build);
}

enum exit_status run_count(struct options *options)
{
    return run_index_job(options, count);
}

enum exit_status run_invert(struct options *options)
{
    return run_index_job(options, invert);
}

enum exit_status run_group(struct options *options)
{
    return run_job(options, group, group_nouns);
}

enum exit_status run_dump(struct options *options)
{
    return run_index_job(options, dump);
}

enum exit_status run_export(struct options *options)
{
    return run_index_job(options, export_index);
}

enum exit_status run_import(struct options *options)
{
    return run_index_job(options, import_index);
}

static enum upend_status add(const struct options *options, struct upend_report *report,
                             struct upend_error *err)
{
    return upend_add(options->arguments.items[0], &options->input, options->replace, &options->work, report,
                     err);
}

enum exit_status run_add(struct options *options)
{
    return run_index_job(options, add);
}

static enum upend_status merge(const struct options *options, struct upend_report *report,
                               struct upend_error *err)
{
    const bool is_in_place = options->output.folder == options->arguments.items[0];
    const struct upend_merge_output output = {.folder = is_in_place ? NULL : options->output.folder,
                                              .overwrite = options->output.overwrite,
                                              .partial = options->partial};
    return upend_merge(options->arguments, &output, &options->work, report, err);
}

enum exit_status run_merge(struct options *options)
{
    if (!options->output.folder) /* For the summary. */
        options->output.folder = options->arguments.items[0];
    return run_index_job(options, merge);
}
