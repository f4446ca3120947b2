/* Slabs are sorted by id, so a range of ids is one stretch of every slab. A thread gathers such a
 * range in its cache and encodes each id's list. The lists are then copied out in term order. */
#include "engine/reduce.h"

#include "base/keyed_sort.h"
#include "base/pages.h"
#include "device/shuffler.h"
#include <stdlib.h>

enum {
    RANGE_PAIRS = 32 << 10,     /* Their entries fit the second-level cache. */
    RANGE_PAIRS_PER_SLAB = 256, /* Each range searches every slab, which must be worth it. */
    SAMPLES_PER_RANGE = 4,
    SHARE_BYTES = 512 << 10,    /* Of the term table, for one task. */
    MAX_TERMS_PER_CHUNK = 1024, /* Shares are made of chunks. */
    PREFETCH_TERMS = 32,
    PREFETCH_LINES = 16, /* Of a slab's stretch, until the processor follows it. */
};

struct gatherer {
    PER_THREAD struct arena lists;
    struct buffer stretches; /* struct stretch, for each slab. */
    struct buffer places;    /* uint32_t, for each id. */
    struct buffer entries;
};

struct reduction {
    struct reducer reducer;
    size_t passage;
    struct buffer slabs;     /* const struct slab * */
    struct buffer range_ids; /* uint32_t: each range's first id, and then the limit. */
    struct gatherer *gatherers;
    struct small_span *lists; /* For each id. */
    size_t lists_bytes;

    struct vocabulary vocabulary; /* The run's. */
    size_t terms_per_chunk;
    struct small_span *ordered_lists;
    uint64_t *chunk_bytes;
    struct buffer shares; /* size_t: each share's first term, and then their number. */
};

static void collect_slabs(const struct run *run, const struct passage *passage, struct buffer *slabs)
{
    for (size_t i = 0; i < passage->portion_count; i++)
        for (const struct pile *pile = run_portion(run, passage->first_portion + i)->first_pile; pile;
             pile = pile->next)
            for (const struct slab *slab = pile->first_slab; slab; slab = slab->next)
                buffer_append(slabs, &slab, sizeof slab);
}

static enum upend_status plan_ranges(struct reduction *reduction, const struct run *run,
                                     struct upend_error *err)
{
    if (run_passage_count(run)) /* An empty shard has none. */
        collect_slabs(run, run_passage(run, reduction->passage), &reduction->slabs);
    const size_t slab_count = BUFFER_COUNT(&reduction->slabs, const struct slab *);
    const size_t stride = max_u64(RANGE_PAIRS, slab_count * RANGE_PAIRS_PER_SLAB) / SAMPLES_PER_RANGE;
    struct buffer samples = {0};
    for (size_t i = 0, at = stride; i < slab_count; i++) {
        const struct slab *slab = BUFFER_ITEMS(&reduction->slabs, const struct slab *)[i];
        for (; at < slab->count; at += stride)
            keyed_append(&samples, pair_term(slab->pairs[at]), 0);
        at -= slab->count;
    }
    keyed_sort(&samples);

    uint32_t id = ID_FIRST_TERM;
    buffer_append(&reduction->range_ids, &id, sizeof id);
    for (size_t i = SAMPLES_PER_RANGE; i < BUFFER_COUNT(&samples, struct keyed); i += SAMPLES_PER_RANGE) {
        if (BUFFER_ITEMS(&samples, struct keyed)[i].key > id) {
            id = (uint32_t)BUFFER_ITEMS(&samples, struct keyed)[i].key;
            buffer_append(&reduction->range_ids, &id, sizeof id);
        }
    }
    buffer_append(&reduction->range_ids, &(uint32_t){dictionary_id_limit(run->dictionary)}, sizeof id);
    reduction->range_ids.failed |= samples.failed || reduction->slabs.failed;
    buffer_free(&samples);
    return buffer_check(&reduction->range_ids, "reducing", err);
}

/* Sets each stretch's `first` to the first pair of its slab whose id is not less. The searches go in step, so
 * that their cache misses overlap. Meanwhile `end` is the number of pairs in question. */
static void find_firsts(const struct slab *const *slabs, size_t slab_count, uint32_t id,
                        struct stretch *stretches)
{
    size_t longest = 0;
    for (size_t i = 0; i < slab_count; i++) {
        stretches[i] = (struct stretch){0, slabs[i]->count};
        longest = max_u64(longest, slabs[i]->count);
    }
    for (; longest > 1; longest -= longest / 2) {
        for (size_t i = 0; i < slab_count; i++) {
            const size_t half = stretches[i].end / 2;
            stretches[i].first +=
                half & -(size_t)(pair_term(slabs[i]->pairs[stretches[i].first + half]) < id);
            stretches[i].end -= half;
        }
    }
    for (size_t i = 0; i < slab_count; i++)
        stretches[i].first += pair_term(slabs[i]->pairs[stretches[i].first]) < id;
}

/* A counting sort of the range's pairs. Afterwards places[i] is where the entries of id first_id + i end. */
static bool gather(const struct reduction *reduction, struct gatherer *own, uint32_t first_id,
                   uint32_t id_count)
{
    const struct slab *const *slabs = BUFFER_ITEMS(&reduction->slabs, const struct slab *);
    const size_t slab_count = BUFFER_COUNT(&reduction->slabs, const struct slab *);
    struct stretch *stretches = (void *)buffer_reserve(&own->stretches, slab_count * sizeof *stretches);
    uint32_t *places = (void *)buffer_reserve(&own->places, (id_count + (size_t)1) * sizeof *places);
    if (!stretches || !places)
        return false;
    memset(places, 0, (id_count + (size_t)1) * sizeof *places);
    find_firsts(slabs, slab_count, first_id, stretches);
    for (size_t i = 0; i < slab_count; i++) {
        const size_t ahead = min_u64(i + 2, slab_count - 1);
        for (size_t line = 1; line <= PREFETCH_LINES; line++)
            __builtin_prefetch(slabs[ahead]->pairs + stretches[ahead].first + 8 * line);
        const uint64_t *pairs = slabs[i]->pairs;
        size_t at = stretches[i].first;
        for (uint32_t id; at < slabs[i]->count && (id = pair_term(pairs[at]) - first_id) < id_count; at++)
            places[id + 1]++;
        stretches[i].end = at;
    }
    for (uint32_t i = 0; i < id_count; i++)
        places[i + 1] += places[i];

    void *entries = buffer_reserve(&own->entries, (places[id_count] + (size_t)REDUCE_READ_AHEAD) *
                                                      reduction->reducer.entry_bytes);
    if (!entries)
        return false;
    for (size_t i = 0; i < slab_count; i++)
        reduction->reducer.scatter(slabs[i], stretches[i], places, first_id, entries);
    return true;
}

static enum upend_status encode_range(struct task *task)
{
    const struct reduction *reduction = task->context;
    struct gatherer *own = &reduction->gatherers[task->worker];
    const uint32_t *bounds = BUFFER_ITEMS(&reduction->range_ids, uint32_t) + task->item;
    const uint32_t first_id = bounds[0], id_count = bounds[1] - first_id;
    if (!gather(reduction, own, first_id, id_count))
        return FAIL_MEMORY(task->err, "reducing");
    const uint32_t *ends = BUFFER_ITEMS(&own->places, uint32_t);
    for (uint32_t i = 0, start = 0; i < id_count; start = ends[i++])
        if (ends[i] > start &&
            !reduction->reducer.encode(reduction->reducer.context, task->worker,
                                       own->entries.data + start * reduction->reducer.entry_bytes,
                                       ends[i] - start, &own->lists, &reduction->lists[first_id + i]))
            return FAIL_MEMORY(task->err, "reducing");
    return UPEND_OK;
}

enum { CHUNKS_PER_TASK = 16 };

static size_t chunk_count(const struct reduction *reduction)
{
    return divide_up(reduction->vocabulary.count, reduction->terms_per_chunk);
}

static enum upend_status order_chunks(struct task *task)
{
    const struct reduction *reduction = task->context;
    const struct vocabulary *vocabulary = &reduction->vocabulary;
    const struct stretch own = task_stretch(task, CHUNKS_PER_TASK, chunk_count(reduction));
    for (size_t chunk = own.first; chunk < own.end; chunk++) {
        uint64_t bytes = 0;
        const size_t first = chunk * reduction->terms_per_chunk;
        for (size_t i = first; i < min_u64(first + reduction->terms_per_chunk, vocabulary->count); i++) {
            const size_t ahead = min_u64(i + PREFETCH_TERMS, vocabulary->count - 1);
            __builtin_prefetch(&reduction->lists[vocabulary->terms[ahead].value]);
            const struct small_span *list = &reduction->lists[vocabulary->terms[i].value];
            reduction->ordered_lists[i] = *list;
            bytes += vocabulary->terms[i].size + small_span_bytes(list).size;
        }
        reduction->chunk_bytes[chunk] = bytes;
    }
    return UPEND_OK;
}

static enum upend_status plan_shares(struct reduction *reduction, struct crew *crew, struct upend_error *err)
{
    reduction->terms_per_chunk = clamp_u64(reduction->vocabulary.count / 4096, 1, MAX_TERMS_PER_CHUNK);
    reduction->chunk_bytes = calloc(chunk_count(reduction) + 1, sizeof *reduction->chunk_bytes);
    reduction->ordered_lists = pages_alloc(reduction->lists_bytes);
    if (!reduction->chunk_bytes || !reduction->ordered_lists)
        return FAIL_MEMORY(err, "reducing");
    TRY(parallel_for(crew, divide_up(chunk_count(reduction), CHUNKS_PER_TASK), order_chunks, reduction, err));
    for (size_t chunk = 0, bytes = SHARE_BYTES; chunk < chunk_count(reduction);
         bytes += reduction->chunk_bytes[chunk++]) {
        if (bytes >= SHARE_BYTES) {
            buffer_append(&reduction->shares, &(size_t){chunk * reduction->terms_per_chunk}, sizeof(size_t));
            bytes = 0;
        }
    }
    buffer_append(&reduction->shares, &reduction->vocabulary.count, sizeof(size_t));
    return buffer_check(&reduction->shares, "reducing", err);
}

static enum upend_status fill_terms(struct task *task, struct table_builder *builder)
{
    const struct reduction *reduction = task->context;
    const struct sort_item *terms = reduction->vocabulary.terms;
    const size_t *bounds = BUFFER_ITEMS(&reduction->shares, size_t) + task->item;
    uint8_t room[SORT_HELD_MAX_BYTES + PADDING_BYTES] = {0};
    for (size_t i = bounds[0]; i < bounds[1]; i++) {
        const size_t ahead = min_u64(i + PREFETCH_TERMS, bounds[1] - 1);
        const uint8_t *later_term = terms[ahead].holds ? room : terms[ahead].data;
        __builtin_prefetch(later_term);
        __builtin_prefetch(later_term + 31);
        __builtin_prefetch(small_span_bytes(&reduction->ordered_lists[ahead]).data);
        const struct span list = small_span_bytes(&reduction->ordered_lists[i]);
        if (list.size)
            table_add_term(builder, sort_item_spell(&terms[i], room), list);
    }
    return UPEND_OK;
}

static void free_scratch(struct gatherer *gatherers, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        buffer_free(&gatherers[i].stretches);
        buffer_free(&gatherers[i].places);
        buffer_free(&gatherers[i].entries);
    }
}

static enum upend_status reduce(struct reduction *reduction, struct job *job, struct run *run,
                                struct segment_writer *writer, struct upend_error *err)
{
    struct crew *crew = &job->crew;
    TRY(plan_ranges(reduction, run, err));
    TRY(parallel_for(crew, BUFFER_COUNT(&reduction->range_ids, uint32_t) - 1, encode_range, reduction, err));
    free_scratch(reduction->gatherers, crew->threads);
    size_t later = reduction->passage + 1;
    while (later < run_passage_count(run) && !run_passage(run, later)->counts.tokens)
        later++;
    if (later == run_passage_count(run))
        run_free_portions(run);
    job_lap(job, "encode");

    if (!run->vocabulary.terms)
        TRY(dictionary_sort(run->dictionary, crew, &run->vocabulary, err));
    reduction->vocabulary = run->vocabulary;
    job_lap(job, "sort_vocabulary");

    TRY(plan_shares(reduction, crew, err));
    return segment_write_table(writer, SECTION_TERMS, BUFFER_COUNT(&reduction->shares, size_t) - 1,
                               fill_terms, reduction, err);
}

enum upend_status reduce_passage(struct job *job, struct run *run, size_t passage, struct reducer reducer,
                                 struct segment_writer *writer, struct upend_error *err)
{
    const size_t lists_bytes = small_span_array_bytes(dictionary_id_limit(run->dictionary));
    struct reduction reduction = {.reducer = reducer,
                                  .passage = passage,
                                  .gatherers = crew_alloc(&job->crew, sizeof *reduction.gatherers),
                                  .lists = pages_alloc(lists_bytes),
                                  .lists_bytes = lists_bytes};
    const enum upend_status status = reduction.gatherers && reduction.lists
                                         ? reduce(&reduction, job, run, writer, err)
                                         : FAIL_MEMORY(err, "reducing");
    if (reduction.gatherers)
        free_scratch(reduction.gatherers, job->crew.threads);
    for (unsigned i = 0; reduction.gatherers && i < job->crew.threads; i++)
        arena_free(&reduction.gatherers[i].lists);
    free(reduction.gatherers);
    pages_free(reduction.lists, lists_bytes);
    pages_free(reduction.ordered_lists, lists_bytes);
    free(reduction.chunk_bytes);
    buffer_free(&reduction.slabs);
    buffer_free(&reduction.range_ids);
    buffer_free(&reduction.shares);
    job_lap(job, "write");
    return status;
}
