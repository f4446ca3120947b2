/* upend_build: the indexer's segment, published with a manifest, and whether to resume. */
#include "base/arguments.h"
#include "engine/indexer.h"
#include "engine/publish.h"
#include "index/index.h"
#include <errno.h>
#include <inttypes.h>

struct build {
    struct job job;
    struct analyzer analyzer;
    struct file file;
    struct indexer *indexer;
    struct recipe recipe;
    struct buffer recipe_bytes, shard_input;
};

static bool can_resume(const struct build *build)
{
    return !build->recipe.input->documents && build->recipe.listing->total_bytes != SIZE_UNKNOWN;
}

/* Passes a difference on, unless the user has allowed starting again. */
static enum upend_status compare(const struct build *build, struct span saved, bool is_finished,
                                 bool *is_same, struct upend_error *err)
{
    struct upend_error difference;
    const enum upend_status status =
        can_resume(build)
            ? recipe_compare(&build->recipe, saved, is_finished, &difference)
            : FAIL(&difference, UPEND_ERR_INPUT, "the input is a pipe, which cannot be compared");
    *is_same = status == UPEND_OK;
    if (*is_same || (status == UPEND_ERR_INPUT && build->recipe.output->overwrite))
        return UPEND_OK;
    return FAIL(err, status == UPEND_ERR_INPUT ? UPEND_ERR_IO : status,
                "cannot resume the %s build in %s: %s; --overwrite replaces it with a new one",
                is_finished ? "finished" : "unfinished", build->recipe.output->folder, difference.message);
}

static enum upend_status compare_unfinished(const struct build *build, bool *is_same, struct upend_error *err)
{
    struct span saved = {0};
    const enum upend_status loaded = file_load(build->indexer->checkpoints.folder, RECIPE_NAME, &saved, err);
    if (loaded != UPEND_OK) /* Whatever has removed it has left nothing to resume. */
        return errno == ENOENT ? UPEND_OK : loaded;
    const enum upend_status status = compare(build, saved, false, is_same, err);
    mapping_close(&saved);
    return status;
}

/* Reports the rejects of a finished index again, with those of later updates. */
static enum upend_status recall_rejects(const struct job *job, struct upend_error *err)
{
    struct span lines = {0};
    const enum upend_status loaded = file_load(job->folder_paths[0], REJECTS_NAME, &lines, err);
    if (loaded != UPEND_OK)
        return errno == ENOENT ? UPEND_OK : loaded;
    for (struct span rest = lines; rest.size; job->report->rejected++) {
        const struct span line = span_split(&rest, '\n');
        struct upend_error reject;
        error_format(&reject, "%.*s", (int)min_u64(line.size, sizeof reject.message),
                     (const char *)line.data);
        if (job->work->rejected)
            job->work->rejected(job->work->context, reject.message);
    }
    mapping_close(&lines);
    return UPEND_OK;
}

/* The output folder holds something. */
static enum upend_status compare_finished(struct build *build, struct upend_error *err)
{
    const struct upend_index_output *output = build->recipe.output;
    struct upend_index *index;
    if (upend_index_open(output->folder, &index, err) != UPEND_OK)
        return output->overwrite ? UPEND_OK : output_folder_fail_taken(&build->job.folders[0], err);
    struct upend_report *report = build->job.report;
    const enum upend_status status = compare(build, index->manifest.recipe, true, &report->was_finished, err);
    if (report->was_finished)
        job_report_totals(&build->job, &index->manifest.totals);
    upend_index_close(index);
    return status;
}

/* Goes on from a checkpoint, finds nothing left to do, or makes room for the checkpoints to come. */
static enum upend_status choose_start(struct build *build, struct upend_error *err)
{
    const struct upend_index_output *output = build->recipe.output;
    struct checkpoints *checkpoints = &build->indexer->checkpoints;
    bool resumes = false;
    if (output->resume && unfinished_find(output->folder, checkpoints->folder))
        TRY(compare_unfinished(build, &resumes, err));
    if (output->resume && !build->job.folders[0].was_empty)
        TRY(compare_finished(build, err));
    const bool is_finished = build->job.report->was_finished;
    if (!resumes || is_finished)
        unfinished_remove(output->folder);
    if (is_finished || !can_resume(build))
        return UPEND_OK;
    checkpoints->recipe = &build->recipe;
    build->job.lasting_folder = checkpoints->folder;
    return resumes ? checkpoint_restore(build->indexer, err)
                   : unfinished_create(output->folder, build->job.work->tmp, checkpoints->folder, err);
}

static enum upend_status publish(struct build *build, const struct indexer_result *result,
                                 struct upend_error *err)
{
    const struct upend_shard *shard = &build->recipe.output->shard;
    const struct manifest manifest = {
        .analyzer = build->analyzer.settings,
        .root = span_of(result->root),
        .shard_count = shard->count,
        .shards = {(const uint8_t *)&shard->number, shard->count ? sizeof shard->number : 0},
        .shard_input = buffer_span(&build->shard_input),
        .recipe = buffer_span(&build->recipe_bytes)};
    return publish_index(&build->job, &build->file, &result->footer, manifest, err);
}

static enum upend_status run(struct build *build, const struct upend_input *input,
                             const struct upend_index_output *output, struct upend_error *err)
{
    if (output->shard.number && output->shard.number >= output->shard.count)
        return FAIL(err, UPEND_ERR_USAGE,
                    "there is no shard %" PRIu32 " of %" PRIu32 ": shards are numbered from 0",
                    output->shard.number, output->shard.count);
    if (output->resume && input->documents)
        return FAIL(
            err, UPEND_ERR_USAGE,
            "--resume cannot go on in documents from memory or from Arrow; build shards, and merge those");
    struct job *job = &build->job;
    job->folders[0].resumes = output->resume;
    TRY(publish_begin(job, output, &build->file, err));
    TRY(indexer_create(job, input, &build->analyzer,
                       (struct index_extras){true, output->positions, output->store}, output->shard,
                       &build->indexer, err));
    build->recipe =
        (struct recipe){input, &build->analyzer.settings, output, &build->indexer->pipeline.listing};
    TRY(choose_start(build, err));
    if (job->report->was_finished)
        return recall_rejects(job, err);
    if (can_resume(build))
        recipe_encode(&build->recipe, &build->recipe_bytes);
    if (can_resume(build) && output->shard.count)
        recipe_encode_shared(&build->recipe, &build->shard_input);
    build->recipe_bytes.failed |= build->shard_input.failed;
    TRY(buffer_check(&build->recipe_bytes, "the manifest", err));

    struct indexer_result result;
    TRY(indexer_write(build->indexer, &build->file, &result, err));
    indexer_destroy(build->indexer);
    build->indexer = NULL;
    job_lap(job, "write");
    return publish(build, &result, err);
}

/* Finished runs stay after a failure that a second try may get past. */
static void settle_runs(const struct job *job, enum upend_status status, struct upend_error *err)
{
    char folder[PATH_MAX];
    const bool has_runs =
        status != UPEND_OK && status != UPEND_ERR_INPUT && unfinished_find(job->folder_paths[0], folder);
    if (!has_runs || status == UPEND_ERR_DAMAGED)
        unfinished_remove(job->folder_paths[0]);
    if (!has_runs)
        return;
    const struct upend_error cause = *err;
    if (status == UPEND_ERR_DAMAGED)
        error_format(err, "%s; the finished runs are removed, so the next try starts afresh", cause.message);
    else
        error_format(err, "%s" UPEND_MESSAGE_RUNS_KEPT "%s, and --resume goes on from them", cause.message,
                     folder);
}

enum upend_status upend_build(const struct upend_input *input, const struct upend_analysis *analysis,
                              const struct upend_index_output *output, const struct upend_work *work,
                              struct upend_report *report, struct upend_error *err)
{
    REQUIRE_INPUT(err, input, output);
    struct build build = {0};
    enum upend_status status = job_begin(&build.job, work, report, err);
    if (status == UPEND_OK)
        status = analyzer_open(&build.analyzer, analysis, err);
    if (status == UPEND_OK)
        status = run(&build, input, output, err);
    indexer_destroy(build.indexer);
    if (build.job.lasting_folder)
        settle_runs(&build.job, status, err);
    file_close(&build.file);
    buffer_free(&build.recipe_bytes);
    buffer_free(&build.shard_input);
    analyzer_close(&build.analyzer);
    return job_end(&build.job, status);
}
