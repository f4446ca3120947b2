#include "exchange/destination.h"

#include "exchange/ciff_file.h"
#include "exchange/description.h"
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_own_export(struct job *job, const char *path)
{
    struct upend_error ignored;
    struct ciff_file file = {0};
    const bool is_own = ciff_open(&file, path, job, &ignored) == UPEND_OK &&
                        feed_fill(&file.feed, strlen(MATRIX_OPENING), &ignored) == UPEND_OK &&
                        (span_starts_with(feed_bytes(&file.feed), SPAN_LITERAL(MATRIX_OPENING)) ||
                         (ciff_read_header(&file, &ignored) == UPEND_OK &&
                          description_is_own(buffer_span(&file.header.description))));
    ciff_close(&file);
    return is_own;
}

/* A matrix's lists have no mark of their own, so the matrix vouches for them. */
static enum upend_status check_existing(const struct destination *destination, const char *parent,
                                        bool overwrite, struct upend_error *err)
{
    bool is_own = false;
    for (enum export_file file = 0; file < EXPORT_FILES && *destination->names[file]; file++) {
        char path[PATH_MAX];
        struct stat facts;
        TRY(path_join(path, parent, destination->names[file], err));
        const char *shown = strcmp(parent, ".") == 0 ? destination->names[file] : path;
        if (lstat(path, &facts) != 0)
            continue;
        if (!S_ISREG(facts.st_mode))
            return FAIL(
                err, UPEND_ERR_IO,
                "the output %s already exists and is no plain file; choose another, or pipe CIFF with -o -",
                shown);
        if (!overwrite)
            return FAIL(err, UPEND_ERR_IO,
                        "the output %s already exists; choose another, or replace it with --overwrite",
                        shown);
        is_own = file == EXPORT_MAIN ? is_own_export(destination->job, path) : is_own;
        if (!is_own && facts.st_size)
            return FAIL(
                err, UPEND_ERR_IO,
                "will not overwrite %s, which is no export of upend; move it away, or choose another output",
                shown);
    }
    return UPEND_OK;
}

static void name_lists(struct destination *destination, struct span stem)
{
    (void)snprintf(destination->names[EXPORT_TERMS], PATH_MAX, "%.*s" TERMS_SUFFIX, SPAN_FORMAT(stem));
    (void)snprintf(destination->names[EXPORT_NAMES], PATH_MAX, "%.*s" NAMES_SUFFIX, SPAN_FORMAT(stem));
}

static enum upend_status open_files(struct destination *destination, const struct upend_export_output *output,
                                    struct upend_error *err)
{
    char copy[PATH_MAX];
    if (snprintf(copy, sizeof copy, "%s", output->path) >= PATH_MAX)
        return FAIL(err, UPEND_ERR_IO, "the output path %.200s... is too long", output->path);
    const char *parent = dirname(copy);
    /* First, since a folder such as /dev takes no staging folder; and again under that folder's lock. */
    TRY(check_existing(destination, parent, output->overwrite, err));
    TRY(output_folder_open_beside(&destination->beside, parent, destination->names[EXPORT_MAIN], err));
    destination->staging = destination->beside.staging;
    return check_existing(destination, parent, output->overwrite, err);
}

enum upend_status destination_open(struct destination *destination, struct job *job,
                                   const struct upend_export_output *output, bool is_matrix,
                                   struct upend_error *err)
{
    destination->job = job;
    const char *path = output->path, *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (strcmp(path, "-") == 0 && is_matrix)
        return FAIL(err, UPEND_ERR_USAGE, "a matrix is three files; name it with -o NAME.mtx or -o FOLDER");
    if (strcmp(path, "-") == 0)
        return isatty(STDOUT_FILENO)
                   ? FAIL(err, UPEND_ERR_USAGE, "CIFF is binary; send it to a pipe, or name a file with -o")
                   : UPEND_OK;
    TRY(path_check_local(path, true, err));

    struct span stem = span_of(name);
    for (enum upend_compression it = UPEND_COMPRESS_GZIP; it <= UPEND_COMPRESS_ZSTD; it++)
        if (span_ends_with(stem, span_of(compression_suffix(it))))
            destination->compression = it;
    stem.size -= strlen(compression_suffix(destination->compression));
    const bool names_matrix = stem.size > 4 && span_equal_folded(span_after(stem, stem.size - 4), ".mtx");
    struct stat facts;
    const bool is_folder = stat(path, &facts) == 0 ? S_ISDIR(facts.st_mode) : !*name;
    if (is_folder || (is_matrix && !names_matrix)) {
        destination->compression = UPEND_COMPRESS_NONE;
        (void)snprintf(destination->names[EXPORT_MAIN], PATH_MAX, is_matrix ? MATRIX_STEM ".mtx" : CIFF_NAME);
        name_lists(destination, SPAN_LITERAL(MATRIX_STEM));
        return job_add_folder(job, path, output->overwrite, &destination->staging, err);
    }
    (void)snprintf(destination->names[EXPORT_MAIN], PATH_MAX, "%s", name);
    if (is_matrix)
        name_lists(destination, span_head(stem, stem.size - 4));
    return open_files(destination, output, err);
}

enum upend_status destination_write(const struct destination *destination, enum export_file file,
                                    size_t task_count, lines_fn *write_lines, void *context,
                                    struct upend_error *err)
{
    const struct upend_text_output output = {.compression = file == EXPORT_MAIN ? destination->compression
                                                                                : UPEND_COMPRESS_NONE};
    struct parts parts = job_parts(destination->job, &output, destination->staging);
    TRY(parts_write(&parts, task_count, write_lines, context, err));
    if (!destination->staging)
        return UPEND_OK;
    char part[32], from[PATH_MAX], to[PATH_MAX];
    (void)snprintf(part, sizeof part, "part-r-00000%s", compression_suffix(output.compression));
    TRY(path_join(from, destination->staging, part, err));
    TRY(path_join(to, destination->staging, destination->names[file], err));
    return rename(from, to) == 0 ? UPEND_OK : FAIL_ERRNO(err, "put in place", to);
}

enum upend_status destination_publish(const struct destination *destination, struct upend_error *err)
{
    if (destination->staging == destination->beside.staging) {
        TRY(crew_check(&destination->job->crew, err));
        TRY(output_folder_publish_beside(&destination->beside, destination->names[EXPORT_MAIN], err));
    }
    return job_publish(destination->job, SUCCESS_NAME, err);
}

void destination_close(struct destination *destination)
{
    output_folder_close(&destination->beside);
}
