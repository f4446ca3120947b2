#include "engine/lists.h"

#include "device/shuffler.h"
#include "index/positions.h"
#include <stdlib.h>

struct list_writer {
    PER_THREAD struct list_encoder encoder;
    uint64_t posting_count;
    struct term_merge merge;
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
                   struct span *list)
{
    const struct lists *lists = context;
    struct list_writer *writer = &lists->writers[worker];
    if (writer->encoder.has_positions) {
        list_add_located(&writer->encoder, entries, count);
    } else if (lists->documents->dropped_count) {
        for (const uint64_t *entry = entries, *end = entry + count; entry < end; entry++)
            if (*entry >> 32 != NO_DOCUMENT)
                list_add(&writer->encoder, (uint32_t)(*entry >> 32), (uint32_t)*entry);
    } else {
        list_add_packed(&writer->encoder, entries, count);
    }
    struct span encoded;
    writer->posting_count += list_finish(&writer->encoder, &encoded);
    uint8_t *copy = arena_alloc(arena, encoded.size);
    if (copy)
        copy_padded(copy, encoded);
    *list = (struct span){copy, encoded.size};
    return copy && !writer->encoder.list.failed;
}

struct reducer lists_reducer(struct lists *lists)
{
    if (lists->writers->encoder.has_positions)
        return (struct reducer){sizeof(struct located), scatter_located, encode, lists, true};
    return (struct reducer){sizeof(uint64_t), scatter_counts, encode, lists, false};
}

static bool copy_positions(struct positions_decoder *decoder, uint64_t count, uint64_t first,
                           struct list_encoder *encoder)
{
    uint64_t positions[PACK_VALUES];
    for (uint64_t next = first, size; count; count -= size) {
        size = min_u64(count, PACK_VALUES);
        if (!positions_read(decoder, &next, positions, size))
            return false;
        list_add_positions(encoder, positions, size);
    }
    return true;
}

/* Adds a spilled list under its documents' final numbers. False if it is damaged. */
static bool copy_list(const struct documents *documents, const struct passage *passage, struct span list,
                      struct list_encoder *encoder)
{
    struct postings_decoder decoder;
    struct positions_decoder positions;
    const uint32_t shift = (uint32_t)(passage->first_document - passage->first_row);
    postings_begin(&decoder, list, passage->first_row + passage->row_count, encoder->has_positions);
    for (struct posting_block block; postings_next(&decoder, &block);) {
        if (encoder->has_positions)
            positions_begin(&positions, decoder.positions, &block);
        for (size_t i = 0; i < block.count; i++) {
            const uint32_t document = documents_final_number(documents, block.documents[i] + shift);
            const uint64_t first = block.documents[i] == passage->first_row ? passage->first_position : 0;
            if (document != NO_DOCUMENT)
                list_add(encoder, document, block.counts[i]);
            if (encoder->has_positions &&
                !(document == NO_DOCUMENT ? positions_skip(&positions, block.counts[i])
                                          : copy_positions(&positions, block.counts[i], first, encoder)))
                return false;
        }
    }
    return !decoder.failed;
}

struct merging {
    const struct lists *lists;
    struct segment_list spills;
    const struct passage *const *passages;
    struct term_ranges ranges;
};

static enum upend_status merge_range(struct task *task, struct table_builder *builder)
{
    const struct merging *merging = task->context;
    struct list_writer *writer = &merging->lists->writers[task->worker];
    struct term_merge *merge = &writer->merge;
    TRY(term_merge_begin(merge, merging->spills, &merging->ranges, task->item, task->err));
    while (merge->has_term) {
        for (size_t i = 0; i < merge->value_count; i++)
            if (!copy_list(merging->lists->documents, merging->passages[merge->values[i].segment],
                           merge->values[i].bytes, &writer->encoder))
                return FAIL(task->err, UPEND_ERR_IO, "the temporary file %s is damaged; check the disk",
                            merging->spills.segments[merge->values[i].segment].path);
        struct span list;
        writer->posting_count += list_finish(&writer->encoder, &list);
        if (list.size)
            table_add_term(builder, merge->term, list);
        TRY(term_merge_next(merge, task->err));
    }
    return buffer_check(&writer->encoder.list, "merging postings", task->err);
}

static enum upend_status merge_spills(const struct lists *lists, const struct spills *spills,
                                      struct segment_writer *writer, struct upend_error *err)
{
    struct merging merging = {.lists = lists,
                              .spills = spills_list(spills),
                              .passages = BUFFER_ITEMS(&spills->passages, const struct passage *)};
    enum upend_status status = spills_plan(spills, MIB, &merging.ranges, err);
    if (status == UPEND_OK)
        status = segment_write_table(writer, SECTION_TERMS, term_ranges_count(&merging.ranges), merge_range,
                                     &merging, err);
    term_ranges_free(&merging.ranges);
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
        TRY(merge_spills(lists, spills, writer, err));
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
        term_merge_free(&lists->writers[i].merge);
    }
    free(lists->writers);
}
