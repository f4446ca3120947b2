/* upend_build: the indexer's segment, published with a manifest. */
#include "engine/indexer.h"
#include "index/manifest.h"
#include "upend/index.h"
#include <stdio.h>

/* A segment is named for its checksum, which is known only when it is complete. */
static enum upend_status name_segment(const struct file *file, const char *staging, uint64_t id,
                                      struct upend_error *err)
{
    char name[SEGMENT_NAME_BYTES], path[PATH_MAX];
    segment_file_name(id, name);
    TRY(path_join(path, staging, name, err));
    return rename(file->path, path) == 0 ? UPEND_OK : FAIL_ERRNO(err, "put in place", path);
}

static enum upend_status write_manifest(const char *staging, const struct analyzer *analyzer,
                                        const struct indexer_result *result, struct upend_error *err)
{
    const struct manifest manifest = {
        analyzer->settings,
        span_of(result->root),
        result->footer.totals,
        {(const uint8_t *)&result->footer.checksum, sizeof result->footer.checksum}};
    struct buffer bytes = {0};
    manifest_encode(&manifest, &bytes);
    enum upend_status status = buffer_check(&bytes, "the manifest", err);
    if (status == UPEND_OK)
        status = file_save(staging, MANIFEST_NAME, buffer_span(&bytes), err);
    buffer_free(&bytes);
    return status;
}

static enum upend_status build(struct job *job, const struct upend_input *input,
                               const struct analyzer *analyzer, const struct upend_index_output *output,
                               struct file *file, struct upend_error *err)
{
    if (!output->folder)
        return FAIL(err, UPEND_ERR_USAGE, "no output: name the index with -o INDEX");
    const char *staging;
    TRY(job_add_folder(job, output->folder, output->overwrite, &staging, err));
    TRY(file_create(file, staging, "segment", err));
    struct indexer_result result;
    TRY(indexer_run(job, input, analyzer, file, (struct index_extras){true, output->positions, output->store},
                    &result, err));
    TRY(name_segment(file, staging, result.footer.checksum, err));
    TRY(file_finish(file, err));
    TRY(write_manifest(staging, analyzer, &result, err));
    return job_publish(job, MANIFEST_NAME, err);
}

enum upend_status upend_build(const struct upend_input *input, const struct upend_analysis *analysis,
                              const struct upend_index_output *output, const struct upend_work *work,
                              struct upend_report *report, struct upend_error *err)
{
    struct job job = {0};
    struct file file = {0};
    struct analyzer analyzer = {0};
    enum upend_status status = job_begin(&job, work, report, err);
    if (status == UPEND_OK)
        status = analyzer_open(&analyzer, analysis, err);
    if (status == UPEND_OK)
        status = build(&job, input, &analyzer, output, &file, err);
    file_close(&file);
    analyzer_close(&analyzer);
    return job_end(&job, status);
}
