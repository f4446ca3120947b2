/* The commands that run on all threads and end with a summary. */
#include "commands.h"
#include "console.h"
#include "monitor.h"

typedef enum upend_status job_fn(const struct options *options, struct upend_report *report,
                                 struct upend_error *err);

static enum exit_status run_job(struct options *options, job_fn *job)
{
    struct monitor monitor;
    if (!monitor_begin(&monitor, options))
        return EXIT_FAILED;
    const struct upend_report *report = &monitor.report;
    const enum upend_status status = job(options, &monitor.report, &monitor.err);
    char result[256];
    (void)snprintf(result, sizeof result, "%s document%s, %s token%s, %s term%s, %s posting%s",
                   grouped(report->documents).text, plural(report->documents), grouped(report->tokens).text,
                   plural(report->tokens), grouped(report->terms).text, plural(report->terms),
                   grouped(report->postings).text, plural(report->postings));
    return monitor_end(&monitor, status, result);
}

static enum upend_status build(const struct options *options, struct upend_report *report,
                               struct upend_error *err)
{
    return upend_build(&options->input, options->analyzer, options->output.folder, options->output.overwrite,
                       &options->work, report, err);
}

static enum upend_status count(const struct options *options, struct upend_report *report,
                               struct upend_error *err)
{
    return upend_count(&options->input, options->analyzer, &options->output, &options->work, report, err);
}

static enum upend_status invert(const struct options *options, struct upend_report *report,
                                struct upend_error *err)
{
    return upend_invert(&options->input, options->analyzer, &options->output, options->counts, &options->work,
                        report, err);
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

enum exit_status run_build(struct options *options)
{
    return run_job(options, build);
}

enum exit_status run_count(struct options *options)
{
    return run_job(options, count);
}

enum exit_status run_invert(struct options *options)
{
    return run_job(options, invert);
}

enum exit_status run_dump(struct options *options)
{
    return run_job(options, dump);
}
