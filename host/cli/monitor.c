#include "monitor.h"

#include "console.h"
#include "report_file.h"
#include "signals.h"
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void monitor_erase_progress(struct monitor *monitor)
{
    if (monitor->line_is_drawn)
        (void)dprintf(STDERR_FILENO, "\r\033[K");
    monitor->line_is_drawn = false;
}

static void show_progress(void *context, const char *stage, uint64_t done_bytes, uint64_t total_bytes)
{
    enum { BAR_WIDTH = 24 };
    struct monitor *monitor = context;
    const double now = now_seconds(), rate = (double)done_bytes / (now - monitor->start_seconds);
    if (!done_bytes &&
        !monitor->options->output.folder) /* The result may be about to appear on this terminal. */
        monitor_erase_progress(monitor);
    if (done_bytes ? now - monitor->shown_seconds < 0.1 : !monitor->line_is_drawn)
        return;
    monitor->shown_seconds = now;
    monitor->line_is_drawn = true;
    if (!done_bytes) {
        (void)dprintf(STDERR_FILENO, "\r%s...\033[K", stage);
    } else if (done_bytes > total_bytes) {
        (void)dprintf(STDERR_FILENO, "\r%s  %.0f MB  %.0f MB/s\033[K", stage, (double)done_bytes / 1e6,
                      rate / 1e6);
    } else {
        const double share = (double)done_bytes / (double)total_bytes;
        const uint64_t left = (uint64_t)((double)(total_bytes - done_bytes) / rate + 0.5);
        char speed[32] = "";
        if (rate >= 1e6)
            (void)snprintf(speed, sizeof speed, "  %.0f MB/s", rate / 1e6);
        (void)dprintf(STDERR_FILENO, "\r%s [%-*.*s] %3.0f%%%s  %" PRIu64 ":%02" PRIu64 " left\033[K", stage,
                      BAR_WIDTH, (int)(share * BAR_WIDTH), "########################", 100 * share, speed,
                      left / 60, left % 60);
    }
}

static const char *rejects_folder(const struct options *options)
{
    return options->output.folder ? options->output.folder : options->counts;
}

static void note_reject(void *context, const char *message)
{
    struct monitor *monitor = context;
    if (!rejects_folder(monitor->options)) {
        monitor_erase_progress(monitor);
        console_note("%s", message);
    } else if (monitor->reject_count < SHOWN_REJECTS) {
        monitor->first_rejects[monitor->reject_count] = strdup(message);
        monitor->reject_count += monitor->first_rejects[monitor->reject_count] != NULL;
    }
}

/* Otherwise a waking thread of PoCL preempts a busy one of ours, while the core of its submitter idles. */
static void schedule_as_batch(void)
{
    if (sched_getscheduler(0) == SCHED_OTHER)
        (void)sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
}

void monitor_show_progress(struct monitor *monitor, const struct options *options, struct upend_work *work)
{
    const double now = now_seconds();
    *monitor = (struct monitor){.options = options, .start_seconds = now, .shown_seconds = now};
    work->context = monitor;
    if (!options->quiet && isatty(STDERR_FILENO))
        work->progress = show_progress;
}

bool monitor_begin(struct monitor *monitor, struct options *options)
{
    monitor_show_progress(monitor, options, &options->work);
    if (options->report && !report_file_check(options))
        return false;
    options->work.cancelled = signals_caught;
    options->work.rejected = note_reject;
    upend_devices_limit_threads(options->work.threads);
    schedule_as_batch();
    signals_watch();
    return true;
}

static void show_summary(const struct monitor *monitor, const char *result)
{
    const struct upend_report *report = &monitor->report;
    const char *folder = monitor->options->output.folder;
    const double megabytes = (double)report->input_bytes / 1e6;
    console_note("%s%s%s", folder ? folder : "", folder ? ": " : "", result);
    if (report->was_finished) {
        console_note("  resumed: it was finished already");
        return;
    }
    if (report->resumed_runs)
        console_note("  resumed: after %s run%s", grouped(report->resumed_runs).text,
                     plural(report->resumed_runs));
    if (*report->formats)
        console_note("  read:    %s bytes (%s)", grouped(report->input_bytes).text, report->formats);
    console_note("  time:    %.2f s, %.0f MB/s on %u thread%s%s", report->seconds,
                 megabytes / report->seconds, report->threads, plural(report->threads),
                 report->runs > 1 ? ", with spills to disk" : "");
    if (*report->device)
        console_note("  device:  %s%s%s", report->device, *report->device_note ? "; " : "",
                     report->device_note);
    if (*report->skip_note)
        console_note("  skipped: %s", report->skip_note);
    if (report->long_tokens)
        console_note("  left out: %s token%s longer than 65,535 bytes", grouped(report->long_tokens).text,
                     plural(report->long_tokens));
}

static void show_rejects(const struct monitor *monitor)
{
    const uint64_t count = monitor->report.rejected;
    const char *folder = rejects_folder(monitor->options);
    char lineskip[64] = "";
    if (monitor->report.lines_skipped)
        (void)snprintf(lineskip, sizeof lineskip, " (LINESKIP=%" PRIu64 ")", monitor->report.lines_skipped);
    console_error("%s record%s rejected%s%s%s%s", grouped(count).text, plural(count), lineskip,
                  folder ? "; " : "", folder ? folder : "", folder ? "/_REJECTS lists all" : "");
    for (size_t i = 0; i < monitor->reject_count && !monitor->options->quiet; i++)
        console_note("  %s", monitor->first_rejects[i]);
}

static enum exit_status conclude(const struct monitor *monitor, const char *result)
{
    const struct options *options = monitor->options;
    if (!options->quiet)
        show_summary(monitor, result);
    if (monitor->report.rejected)
        show_rejects(monitor);
    if (options->report && !report_file_write(options->report, &monitor->report)) {
        console_error("the job is done, but its report %s cannot be written: %s", options->report,
                      strerror(errno));
        return EXIT_FAILED;
    }
    const bool is_accepted = options->allow_rejects || monitor->report.was_finished;
    return monitor->report.rejected && !is_accepted ? EXIT_REJECTS : EXIT_DONE;
}

enum exit_status monitor_end(struct monitor *monitor, enum upend_status status, const char *result)
{
    monitor_erase_progress(monitor);
    const enum exit_status exit_status =
        status == UPEND_OK ? conclude(monitor, result) : console_outcome(status, &monitor->err);
    for (size_t i = 0; i < monitor->reject_count; i++)
        free(monitor->first_rejects[i]);
    if (status == UPEND_ERR_CANCELLED) /* So that a calling script sees why, and stops too. */
        signals_pass_on();
    return exit_status;
}
