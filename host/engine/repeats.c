/* The rows' hashes go into a grid, in memory or in a scratch file. Each stretch of rows is cut into as many
 * cells as there are stretches, by hash. A part, which is the same cell of every stretch, then goes through a
 * table that fits a cache. It writes back who repeats whom, and that is read by stretches again. */
#include "engine/repeats.h"

#include "base/hash.h"
#include "base/keyed_sort.h"
#include "base/numbers.h"
#include "base/tuning.h"
#include <math.h>
#include <stdlib.h>

enum { MIN_STRETCH_ROWS = 1 << 14, ROWS_PER_RELEASE = 1 << 14, COMPARISONS_PER_RELEASE = 32 };

struct entry {
    uint32_t row;
    uint32_t value; /* Its hash, and later the first row of its name. */
};

struct hand {
    PER_THREAD struct buffer entries, work;
    uint64_t comparisons;
};

struct grid {
    const struct named_rows *rows;
    uint64_t hash_mask;
    size_t stretch_rows, side;
    uint32_t *starts;      /* For each stretch, where each cell begins in it, and where the last ends. */
    bool *is_written_back; /* For each stretch and part. */
    struct entry *memory;  /* NULL when the file serves. */
    struct file file;
    struct hand *hands;
};

static uint32_t *starts_of(const struct grid *grid, size_t stretch)
{
    return grid->starts + stretch * (grid->side + 1);
}

static enum upend_status store(const struct grid *grid, size_t stretch, size_t part,
                               const struct buffer *entries, struct upend_error *err)
{
    const uint64_t at = stretch * grid->stretch_rows + starts_of(grid, stretch)[part];
    if (!grid->memory)
        return file_write_at(&grid->file, at * sizeof(struct entry), buffer_span(entries), err);
    memcpy(grid->memory + at, entries->data, entries->size);
    return UPEND_OK;
}

static enum upend_status load(const struct grid *grid, size_t stretch, size_t part, struct buffer *entries,
                              struct upend_error *err)
{
    const uint32_t *start = starts_of(grid, stretch) + part;
    const uint64_t at = stretch * grid->stretch_rows + *start,
                   bytes = (start[1] - start[0]) * sizeof(struct entry);
    entries->size = 0;
    if (!buffer_reserve(entries, bytes))
        return FAIL_MEMORY(err, "finding repeated names");
    entries->size = bytes;
    if (!grid->memory)
        return file_read_at(&grid->file, at * sizeof(struct entry), entries->data, bytes, err);
    memcpy(entries->data, grid->memory + at, bytes);
    return UPEND_OK;
}

static void release(const struct named_rows *rows)
{
    if (rows->release)
        rows->release(rows->context);
}

/* A counting sort of the stretch into its cells, in which rows rise. */
static enum upend_status cut_stretch(struct task *task)
{
    const struct grid *grid = task->context;
    const struct named_rows *rows = grid->rows;
    struct hand *hand = &grid->hands[task->worker];
    const struct stretch own = task_stretch(task, grid->stretch_rows, rows->count);
    uint32_t *starts = starts_of(grid, task->item);
    hand->entries.size = 0;
    struct entry *entries = (void *)buffer_reserve(&hand->entries, (own.end - own.first) * sizeof *entries),
                 *places = (void *)buffer_reserve(&hand->work, (own.end - own.first) * sizeof *places);
    if (!entries || !places)
        return FAIL_MEMORY(task->err, "finding repeated names");
    for (size_t row = own.first; row < own.end; row++) {
        struct span name;
        TRY(rows->name(rows->context, 2 * task->worker, row, &name, task->err));
        const uint64_t hash = name.data ? hash_secretly(name) : 0;
        const size_t part = name.data ? (hash >> 32) * grid->side >> 32 : grid->side;
        places[row - own.first] = (struct entry){(uint32_t)part, (uint32_t)(hash & grid->hash_mask)};
        starts[part] += name.data != NULL;
        if ((row + 1) % ROWS_PER_RELEASE == 0)
            release(rows);
    }
    for (size_t part = 0; part < grid->side; part++)
        starts[part + 1] += starts[part];
    for (size_t row = own.end; row-- > own.first;) {
        const struct entry place = places[row - own.first];
        if (place.row < grid->side)
            entries[--starts[place.row]] = (struct entry){(uint32_t)row, place.value};
    }
    hand->entries.size = starts[grid->side] * sizeof *entries;
    return store(grid, task->item, 0, &hand->entries, task->err);
}

static enum upend_status compare(struct task *task, uint32_t first, uint32_t second, bool *is_same)
{
    const struct grid *grid = task->context;
    const struct named_rows *rows = grid->rows;
    struct span a, b;
    TRY(rows->name(rows->context, 2 * task->worker, first, &a, task->err));
    TRY(rows->name(rows->context, 2 * task->worker + 1, second, &b, task->err));
    *is_same = span_equal(a, b);
    if (++grid->hands[task->worker].comparisons % COMPARISONS_PER_RELEASE)
        return UPEND_OK;
    release(rows);
    return task_check(task);
}

/* Turns the entry's hash into the first row of its name. The slots hold rows plus one. */
static enum upend_status resolve(struct task *task, struct entry *slots, size_t slot_count,
                                 struct entry *entry)
{
    for (size_t at = entry->value * (uint64_t)slot_count >> 32;; at = at + 1 == slot_count ? 0 : at + 1) {
        bool is_same = !slots[at].row;
        if (is_same)
            slots[at] = (struct entry){entry->row + 1, entry->value};
        else if (slots[at].value == entry->value)
            TRY(compare(task, slots[at].row - 1, entry->row, &is_same));
        if (is_same) {
            entry->value = slots[at].row - 1;
            return UPEND_OK;
        }
    }
}

static enum upend_status search_part(struct task *task)
{
    const struct grid *grid = task->context;
    struct hand *hand = &grid->hands[task->worker];
    /* The hash is secret, so a part's distinct names stay within a few percent of a stretch's rows. */
    const size_t slot_count = 3 * min_u64(grid->stretch_rows, grid->rows->count);
    struct entry *slots = (void *)buffer_reserve(&hand->work, slot_count * sizeof *slots);
    if (!slots)
        return FAIL_MEMORY(task->err, "finding repeated names");
    memset(slots, 0, slot_count * sizeof *slots);
    for (size_t stretch = 0; stretch < grid->side; stretch++) {
        TRY(load(grid, stretch, task->item, &hand->entries, task->err));
        struct entry *entries = BUFFER_ITEMS(&hand->entries, struct entry);
        bool has_repeats = false;
        for (size_t i = 0; i < BUFFER_COUNT(&hand->entries, struct entry); i++) {
            TRY(resolve(task, slots, slot_count, &entries[i]));
            has_repeats |= entries[i].value != entries[i].row;
        }
        if (has_repeats)
            TRY(store(grid, stretch, task->item, &hand->entries, task->err));
        grid->is_written_back[stretch * grid->side + task->item] = has_repeats;
    }
    return UPEND_OK;
}

static enum upend_status report_stretch(const struct grid *grid, size_t stretch, const struct crew *crew,
                                        struct upend_error *err)
{
    struct buffer *cell = &grid->hands->entries, *repeats = &grid->hands->work;
    repeats->size = 0;
    for (size_t part = 0; part < grid->side; part++) {
        if (!grid->is_written_back[stretch * grid->side + part])
            continue;
        TRY(load(grid, stretch, part, cell, err));
        const struct entry *entries = BUFFER_ITEMS(cell, struct entry);
        for (size_t i = 0; i < BUFFER_COUNT(cell, struct entry); i++)
            if (entries[i].value != entries[i].row)
                keyed_append(repeats, entries[i].row, entries[i].value);
    }
    keyed_sort(repeats);
    TRY(buffer_check(repeats, "finding repeated names", err));
    for (size_t i = 0; i < BUFFER_COUNT(repeats, struct keyed); i++) {
        const struct keyed repeat = BUFFER_ITEMS(repeats, struct keyed)[i];
        TRY(grid->rows->repeat(grid->rows->context, repeat.key, repeat.value, err));
        if ((i + 1) % COMPARISONS_PER_RELEASE == 0) {
            release(grid->rows);
            TRY(crew_check(crew, err));
        }
    }
    return UPEND_OK;
}

static enum upend_status run(struct grid *grid, struct job *job, struct upend_error *err)
{
    const uint64_t bytes = grid->rows->count * sizeof *grid->memory;
    if (bytes > tuning_get("run_bytes", job->budget_bytes) / 8)
        TRY(file_create_scratch(&grid->file, job_scratch_folder(job), err));
    else
        grid->memory = malloc(bytes);
    grid->starts = calloc(grid->side * (grid->side + 1), sizeof *grid->starts);
    grid->is_written_back = calloc(grid->side * grid->side, sizeof *grid->is_written_back);
    grid->hands = crew_alloc(&job->crew, sizeof *grid->hands);
    if (!grid->starts || !grid->is_written_back || !grid->hands || (!grid->memory && !grid->file.is_open))
        return FAIL_MEMORY(err, "finding repeated names");
    TRY(parallel_for(&job->crew, grid->side, cut_stretch, grid, err));
    TRY(parallel_for(&job->crew, grid->side, search_part, grid, err));
    for (size_t stretch = 0; stretch < grid->side; stretch++)
        TRY(report_stretch(grid, stretch, &job->crew, err));
    return UPEND_OK;
}

enum upend_status repeats_visit(const struct named_rows *rows, struct job *job, struct upend_error *err)
{
    if (rows->count < 2)
        return UPEND_OK;
    /* A cell then has 256 rows or more, which is worth a read. */
    const size_t stretch_rows = max_u64(MIN_STRETCH_ROWS, 16 * (uint64_t)sqrt((double)rows->count));
    struct grid grid = {.rows = rows,
                        .hash_mask = tuning_get("weak_hash", 0) ? 3 : UINT64_MAX,
                        .stretch_rows = stretch_rows,
                        .side = divide_up(rows->count, stretch_rows)};
    const enum upend_status status = run(&grid, job, err);
    for (unsigned i = 0; grid.hands && i < job->crew.threads; i++) {
        buffer_free(&grid.hands[i].entries);
        buffer_free(&grid.hands[i].work);
    }
    free(grid.hands);
    free(grid.starts);
    free(grid.is_written_back);
    free(grid.memory);
    file_close(&grid.file);
    return status;
}
