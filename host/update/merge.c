/* upend_merge: the segments of several indexes, or of one, become one segment. */
#include "base/numbers.h"
#include "update/agreement.h"
#include "update/shards.h"
#include "update/twins.h"
#include "upend/update.h"
#include <stdio.h>
#include <stdlib.h>

struct merger {
    struct update update;
    struct upend_index **indexes;
    uint64_t *first_documents; /* Of each index. */
    size_t count;
    struct buffer shards;
};

static enum upend_status check_agreement(const struct upend_index *a, const struct upend_index *b,
                                         struct upend_error *err)
{
    const struct upend_index_stats of_a = upend_index_stats(a), of_b = upend_index_stats(b);
    struct upend_error difference;
    const bool positions_differ = of_a.has_positions != of_b.has_positions,
               a_has = positions_differ ? of_a.has_positions : of_a.has_text;
    if (analyzers_agree(&a->manifest.analyzer, a->path, &b->manifest.analyzer, b->path, &difference)) {
        if (!positions_differ && of_a.has_text == of_b.has_text)
            return UPEND_OK;
        error_format(&difference, "%s: %s has it, and %s does not",
                     positions_differ ? "--positions" : "--store", (a_has ? a : b)->path,
                     (a_has ? b : a)->path);
    }
    return FAIL(err, UPEND_ERR_INPUT, "the indexes differ in %.1900s; build them alike to merge them",
                difference.message);
}

static enum upend_status open_indexes(struct merger *merger, struct upend_strings paths, const char *output,
                                      struct upend_error *err)
{
    merger->indexes = calloc(paths.count, sizeof(struct upend_index *));
    merger->first_documents = calloc(paths.count, sizeof *merger->first_documents);
    if (!merger->indexes || !merger->first_documents)
        return FAIL_MEMORY(err, "the list of indexes");
    for (size_t i = 0; i < paths.count; i++) {
        TRY(crew_check(&merger->update.job.crew, err));
        if (path_is_within(paths.items[i], output))
            return FAIL(err, UPEND_ERR_INPUT, "the output %s %s the input %s; choose another output", output,
                        path_is_within(output, paths.items[i]) ? "is" : "holds", paths.items[i]);
        TRY(upend_index_open(paths.items[i], &merger->indexes[merger->count++], err));
        const struct upend_index *index = merger->indexes[i];
        TRY(check_agreement(merger->indexes[0], index, err));
        merger->update.job.report->input_bytes += upend_index_stats(index).bytes;
        mapping_release(index->manifest_bytes);
        for (size_t k = 0; k < index->list.count; k++)
            segment_release(&index->list.segments[k]);
    }
    return UPEND_OK;
}

static const char *path_of(const struct merger *merger, uint64_t document)
{
    return merger->indexes[last_not_above(merger->first_documents, merger->count, document)]->path;
}

static enum upend_status reject_twin(void *context, uint64_t document, uint64_t first, struct span name,
                                     struct upend_error *err)
{
    struct merger *merger = context;
    struct upend_error cause;
    error_format(&cause, "repeats the name '%.*s' of %s, which is kept", SPAN_FORMAT(name),
                 path_of(merger, first));
    TRY(job_reject(&merger->update.job, path_of(merger, document), 0, cause.message, err));
    return update_drop(&merger->update, document, err);
}

static enum upend_status join(struct merger *merger, struct upend_strings paths,
                              const struct upend_merge_output *output, struct upend_error *err)
{
    struct update *update = &merger->update;
    TRY(open_indexes(merger, paths, output->folder, err));
    update_imitate(update, merger->indexes[0]);
    TRY(shards_arrange(merger->indexes, merger->count, output->partial, &merger->shards, &update->manifest,
                       err));
    update->manifest.root = merger->indexes[0]->manifest.root;
    for (size_t i = 0; i < merger->count; i++) {
        merger->first_documents[i] = i ? roll_end(update_roll(update)) : 0;
        TRY(update_line_up(update, merger->indexes[i]->list, err));
    }
    const char *staging;
    TRY(job_add_folder(&update->job, output->folder, output->overwrite, &staging, err));
    for (size_t i = 0; i < paths.count; i++) /* Only now does the output exist. */
        if (path_is_within(output->folder, paths.items[i]))
            return FAIL(err, UPEND_ERR_INPUT, "the output %s is inside the input %s; choose another output",
                        output->folder, paths.items[i]);
    for (size_t i = 0; output->keep_rejects && i < merger->count; i++)
        TRY(job_inherit_rejects(&update->job, merger->indexes[i]->path, err));
    return merger->count > 1 ? twins_visit(update, NULL, reject_twin, merger, err) : UPEND_OK;
}

static enum upend_status merge(struct merger *merger, struct upend_strings paths,
                               const struct upend_merge_output *output, struct upend_error *err)
{
    if (!paths.count)
        return FAIL(err, UPEND_ERR_USAGE, "there is no index to merge");
    if (!output->folder && paths.count > 1)
        return FAIL(err, UPEND_ERR_USAGE, "no output: name the merged index with -o OUT");
    if (output->folder) {
        TRY(join(merger, paths, output, err));
    } else {
        TRY(update_open(&merger->update, paths.items[0], err));
        merger->update.job.report->input_bytes = upend_index_stats(merger->update.index).bytes;
    }
    return update_publish(&merger->update, true, err);
}

enum upend_status upend_merge(struct upend_strings indexes, const struct upend_merge_output *output,
                              const struct upend_work *work, struct upend_report *report,
                              struct upend_error *err)
{
    REQUIRE(err, output);
    TRY(strings_check(indexes, "indexes", err));
    struct merger merger = {0};
    enum upend_status status = job_begin(&merger.update.job, work, report, err);
    if (status == UPEND_OK)
        status = merge(&merger, indexes, output, err);
    for (size_t i = 0; i < merger.count; i++)
        upend_index_close(merger.indexes[i]);
    free(merger.indexes);
    free(merger.first_documents);
    buffer_free(&merger.shards);
    return update_end(&merger.update, status);
}
