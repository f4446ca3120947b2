#include "engine/lists.h"

#include "device/shuffler.h"
#include "index/list_merge.h"
#include <stdlib.h>

struct list_writer {
    PER_THREAD struct list_encoder encoder;
    uint64_t posting_count;
};

enum upend_status lists_init(struct lists *lists, const struct crew *crew, const struct documents *documents,
                             bool has_positions, struct upend_error *err)
{
    lists->writers = crew_alloc(crew, sizeof *lists->writers);
    if (!lists->writers)
        return FAIL_MEMORY(err, "the job");
    lists->documents = documents;
    lists->threads = crew->threads;
    for (unsigned i = 0; i < lists->threads; i++)
        lists->writers[i].encoder.has_positions = has_positions;
    return UPEND_OK;
}

/* An entry is a document above a count. */
static void scatter_counts(const struct slab *slab, struct stretch own, uint32_t *places, uint32_t first_id,
                           void *entries)
{
    const uint32_t *documents = slab->pile->labels;
    for (size_t i = own.first; i < own.end; i++) {
        const uint64_t pair = slab->pairs[i];
        ((uint64_t *)entries)[places[pair_term(pair) - first_id]++] =
            (uint64_t)documents[pair_piece(pair)] << 32 | pair_count(pair);
    }
}

static void scatter_located(const struct slab *slab, struct stretch own, uint32_t *places, uint32_t first_id,
                            void *entries)
{
    const uint32_t *documents = slab->pile->labels;
    const uint64_t *starts = slab->pile->starts;
    const uint16_t *offsets = slab->offsets + slab->marks[own.first / PAIRS_PER_MARK];
    for (size_t i = own.first - own.first % PAIRS_PER_MARK; i < own.first; i++)
        offsets += pair_count(slab->pairs[i]);
    for (size_t i = own.first; i < own.end; i++) {
        const uint64_t pair = slab->pairs[i];
        __builtin_prefetch(offsets + 64);
        ((struct located *)entries)[places[pair_term(pair) - first_id]++] = (struct located){
            offsets, starts[pair_piece(pair)], documents[pair_piece(pair)], pair_count(pair)};
        offsets += pair_count(pair);
    }
}

static bool encode(void *context, unsigned worker, const void *entries, size_t count, struct arena *arena,
                   struct small_span *list)
{
    const struct lists *lists = context;
    struct list_writer *writer = &lists->writers[worker];
    if (writer->encoder.has_positions) {
        list_add_located(&writer->encoder, entries, count);
    } else if (lists->documents->drops.count) {
        for (const uint64_t *entry = entries, *end = entry + count; entry < end; entry++)
            if (*entry >> 32 != NO_DOCUMENT)
                list_add(&writer->encoder, (uint32_t)(*entry >> 32), (uint32_t)*entry);
    } else {
        list_add_packed(&writer->encoder, entries, count);
    }
    struct span encoded;
    writer->posting_count += list_finish(&writer->encoder, &encoded);
    return small_span_copy(list, encoded, arena) && !writer->encoder.list.failed;
}

struct reducer lists_reducer(struct lists *lists)
{
    if (lists->writers->encoder.has_positions)
        return (struct reducer){sizeof(struct located), scatter_located, encode, lists, true};
    return (struct reducer){sizeof(uint64_t), scatter_counts, encode, lists, false};
}

static enum upend_status merge_spills(const struct lists *lists, const struct job *job,
                                      const struct spills *spills, struct length_table table,
                                      struct segment_writer *writer, struct upend_error *err)
{
    const struct segment_list list = spills_list(spills);
    struct list_origin *origins = calloc(list.count + 1, sizeof *origins);
    if (!origins)
        return FAIL_MEMORY(err, "the list of runs");
    for (size_t i = 0; i < list.count; i++) {
        const struct passage *passage = BUFFER_ITEMS(&spills->passages, const struct passage *)[i];
        origins[i] = (struct list_origin){passage->first_row, passage->row_count, passage->first_document,
                                          true, passage->first_position};
    }
    const struct list_merge merge = {
        {list, job->budget_bytes / 2, job_scratch_folder(job)}, origins, &lists->documents->drops, 0, table};
    uint64_t dropped_tokens;
    const enum upend_status status = list_merge_write(&merge, writer, &dropped_tokens, err);
    free(origins);
    return status;
}

enum upend_status lists_write(struct lists *lists, struct job *job, struct run *run,
                              const struct spills *spills, struct length_table table,
                              struct segment_writer *writer, struct upend_error *err)
{
    for (unsigned i = 0; i < lists->threads; i++) {
        lists->writers[i].encoder.table = table;
        lists->writers[i].posting_count = 0;
    }
    if (job->report->runs > 1) {
        TRY(merge_spills(lists, job, spills, table, writer, err));
        job_lap(job, "merge");
    } else {
        TRY(documents_label(lists->documents, &job->crew, run, err));
        TRY(reduce_passage(job, run, 0, lists_reducer(lists), writer, err));
    }
    for (unsigned i = 0; i < lists->threads; i++)
        writer->footer.totals.postings += lists->writers[i].posting_count;
    return UPEND_OK;
}

void lists_free(struct lists *lists)
{
    for (unsigned i = 0; i < lists->threads; i++) {
        list_encoder_free(&lists->writers[i].encoder);
    }
    free(lists->writers);
}
