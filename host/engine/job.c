#include "engine/job.h"

#include "base/clock.h"
#include "base/machine.h"
#include "base/numbers.h"
#include "base/tuning.h"
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Our stack and PoCL's, and huge pages that are only begun. */
#define THREAD_BYTES (5 * MIB)

enum upend_status job_begin(struct job *job, const struct upend_work *work, struct upend_report *report,
                            struct upend_error *err)
{
    work = work_or_defaults(work);
    report = report ? report : &job->unwanted_report;
    *report = (struct upend_report){0};
    job->work = work;
    job->report = report;
    job->start_wall = job->lap_wall = clock_wall();
    job->start_cpu = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    TRY(crew_init(&job->crew, work, err));

    if (work->memory_bytes && work->memory_bytes < UPEND_MIN_MEMORY_BYTES)
        return FAIL(err, UPEND_ERR_USAGE, "--memory must be at least %" PRIu64 "M",
                    UPEND_MIN_MEMORY_BYTES / MIB);
    const uint64_t memory_bytes = work->memory_bytes ? work->memory_bytes : machine_memory_bytes() / 2;
    job->crew.memory_bytes = max_u64(memory_bytes, UPEND_MIN_MEMORY_BYTES);
    job->budget_bytes = job->crew.memory_bytes - RUNTIME_BYTES;
    report->threads = job->crew.threads =
        (unsigned)min_u64(job->crew.threads, job->budget_bytes / 2 / THREAD_BYTES);
    job->budget_bytes -= job->crew.threads * THREAD_BYTES;

    struct stat facts;
    if (work->tmp && (stat(work->tmp, &facts) != 0 || !S_ISDIR(facts.st_mode)))
        return FAIL(err, UPEND_ERR_IO, "--tmp %s is not a folder; create it, or choose another", work->tmp);
    return UPEND_OK;
}

enum upend_status job_end(struct job *job, enum upend_status status)
{
    scratch_close(&job->scratch);
    file_close(&job->reject_file);
    buffer_free(&job->reject_lines);
    while (job->folder_count)
        output_folder_close(&job->folders[--job->folder_count]);

    struct upend_report *report = job->report;
    report->seconds = clock_wall() - job->start_wall;
    report->cpu_seconds = clock_read(CLOCK_PROCESS_CPUTIME_ID) - job->start_cpu;
    report->serial_seconds = report->seconds - job->crew.parallel_seconds;
    report->peak_memory_bytes = machine_peak_bytes();
    return status;
}

enum upend_status job_add_folder(struct job *job, const char *path, bool overwrite, const char **staging,
                                 struct upend_error *err)
{
    *staging = NULL;
    if (!path)
        return UPEND_OK;
    struct output_folder *folder = &job->folders[job->folder_count];
    job->folder_paths[job->folder_count++] = path;
    *staging = folder->staging;
    return output_folder_open(folder, path, overwrite, err);
}

const char *job_scratch_folder(const struct job *job)
{
    if (job->work->tmp)
        return job->work->tmp;
    if (job->folder_count)
        return job->folders[0].staging;
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

enum upend_status job_open_scratch(const struct job *job, const char *name, uint64_t kept_bytes,
                                   struct file *file, struct upend_error *err)
{
    return job->lasting_folder ? file_reopen(file, job->lasting_folder, name, kept_bytes, err)
                               : file_create_scratch(file, job_scratch_folder(job), err);
}

static enum upend_status write_rejects(struct job *job, struct upend_error *err)
{
    TRY(buffer_check(&job->reject_lines, "the rejects", err));
    if (!job->reject_file.is_open)
        TRY(file_create(&job->reject_file, job->folders[0].staging, REJECTS_NAME, err));
    TRY(file_write(&job->reject_file, buffer_span(&job->reject_lines), err));
    job->reject_lines.size = 0;
    return UPEND_OK;
}

enum upend_status job_inherit_rejects(struct job *job, const char *folder, struct upend_error *err)
{
    char path[PATH_MAX];
    TRY(path_join(path, folder, REJECTS_NAME, err));
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return UPEND_OK;
    TRY(write_rejects(job, err));
    return output_copy_rejects(&job->reject_file, folder, err);
}

enum upend_status job_publish(struct job *job, const char *marker, struct upend_error *err)
{
    if (job->folder_count && (job->report->rejected || job->reject_file.is_open)) {
        TRY(write_rejects(job, err));
        TRY(file_finish(&job->reject_file, err));
    }
    for (size_t i = 0; i < job->folder_count && strcmp(marker, SUCCESS_NAME) == 0; i++)
        TRY(file_save(job->folders[i].staging, marker, SPAN_LITERAL(""), err));
    TRY(crew_check(&job->crew, err));
    for (size_t i = job->folder_count; i--;)
        TRY(output_folder_publish(&job->folders[i], marker, err));
    job_lap(job, "publish");
    return UPEND_OK;
}

/* Keeps a message on one line, and a terminal safe from the input's control characters. */
static void append_printable(struct buffer *out, const char *text)
{
    for (const uint8_t *at = (const uint8_t *)text; *at; at++) {
        if (*at >= ' ' && *at != 0x7f)
            buffer_append_byte(out, *at);
        else if (*at == '\t' || *at == '\n')
            buffer_printf(out, "\\%c", *at == '\t' ? 't' : 'n');
        else
            buffer_printf(out, "\\x%02x", *at);
    }
}

enum upend_status job_reject(struct job *job, const char *path, uint64_t line, const char *cause,
                             struct upend_error *err)
{
    struct buffer *lines = &job->reject_lines;
    const size_t start = lines->size;
    append_printable(lines, path);
    if (line)
        buffer_printf(lines, ":%" PRIu64, line);
    buffer_append_span(lines, SPAN_LITERAL(": "));
    append_printable(lines, cause);
    buffer_append_byte(lines, '\0');
    TRY(buffer_check(lines, "the rejects", err));

    const char *message = (const char *)lines->data + start;
    if (job->is_strict)
        return FAIL(err, UPEND_ERR_INPUT, "%s (without --strict, the job would go on)", message);
    if (!job->report->rejected++)
        (void)snprintf(job->first_reject, sizeof job->first_reject, "%s", message);
    if (job->work->rejected)
        job->work->rejected(job->work->context, message);
    lines->data[lines->size - 1] = '\n';
    if (!job->folder_count)
        lines->size = 0;
    return lines->size >= MIB ? write_rejects(job, err) : UPEND_OK;
}

void job_add_seconds(struct job *job, const char *stage, double seconds)
{
    struct upend_report *report = job->report;
    size_t at = 0;
    while (at < report->stage_count && strcmp(report->stages[at].name, stage) != 0)
        at++;
    if (at == UPEND_MAX_STAGES)
        return;
    report->stage_count = max_u64(report->stage_count, at + 1);
    report->stages[at].name = stage;
    report->stages[at].seconds += seconds;
}

void job_lap(struct job *job, const char *stage)
{
    const double now = clock_wall();
    job_add_seconds(job, stage, now - job->lap_wall);
    job->lap_wall = now;
}

void job_report_totals(const struct job *job, const struct totals *totals)
{
    job->report->documents = totals->documents;
    job->report->tokens = totals->tokens;
    job->report->terms = totals->terms;
    job->report->postings = totals->postings;
}

struct allowance job_allowance(struct job *job, size_t divisor)
{
    job->scratch.folder = job_scratch_folder(job);
    return (struct allowance){tuning_get("held_bytes", job->budget_bytes) / divisor, &job->scratch,
                              &job->crew};
}

struct parts job_parts(struct job *job, const struct upend_text_output *output, const char *staging)
{
    /* Buffers may hold several times what they are asked to, and compression doubles them. */
    const uint64_t buffer_bytes = clamp_u64(job->budget_bytes / 16 / job->crew.threads, 256 * KIB, 16 * MIB);
    return (struct parts){.output = output,
                          .staging = staging,
                          .crew = &job->crew,
                          .buffer_bytes = max_u64(tuning_get("text_bytes", buffer_bytes), 1),
                          .allowance = job_allowance(job, 1)};
}

void job_progress(const struct job *job, const char *stage, uint64_t done_bytes, uint64_t total_bytes)
{
    if (job->work->progress)
        job->work->progress(job->work->context, stage, done_bytes, total_bytes);
}
