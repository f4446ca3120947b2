#include "index/cascade.h"

#include "base/machine.h"
#include "base/numbers.h"
#include "base/tuning.h"
#include <stdlib.h>

enum { MAX_FAN_IN = 512, MAX_RANGES = 1 << 16 };

struct level {
    const struct cascade *cascade;
    struct segment_writer *writer;
    cascade_fn *merge;
    void *context;
    uint64_t max_fan_in;
    bool owns_all;

    struct segment *segments; /* Copies of the cascade's, and scratch ones that it owns. */
    struct stretch *covered;
    size_t count;
};

/* The kernel maps a neighbourhood of up to 2 MiB around a page, and each thread reads its own range. */
static uint64_t resident_bytes(const struct level *level, size_t at)
{
    return min_u64(level->segments[at].mapping.size,
                   2 * MIB + level->writer->crew->threads * LONG_VALUE_BYTES);
}

/* The end of the segments from `first` on that one step can merge. */
static size_t step_end(const struct level *level, size_t first)
{
    size_t end = first;
    for (uint64_t bytes = 0; end < level->count && end - first < level->max_fan_in; end++) {
        bytes += resident_bytes(level, end);
        if (bytes > level->cascade->budget_bytes && end - first >= 2)
            break;
    }
    return end;
}

static void close_scratch(const struct level *level, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        if (level->owns_all || level->covered[i].end - level->covered[i].first > 1)
            segment_close(&level->segments[i]);
        else
            segment_release(&level->segments[i]);
    }
}

static enum upend_status run_step(const struct level *level, struct stretch own,
                                  struct segment_writer *writer, struct upend_error *err)
{
    const struct cascade_step step = {{level->segments + own.first, own.end - own.first},
                                      level->covered + own.first,
                                      writer,
                                      writer == level->writer};
    return level->merge(level->context, &step, err);
}

static enum upend_status write_scratch(const struct level *level, struct stretch own, struct file *file,
                                       struct segment *merged, struct upend_error *err)
{
    TRY(file_create_scratch(file, level->cascade->scratch_folder, err));
    struct segment_writer writer = {
        .file = file, .crew = level->writer->crew, .has_positions = level->writer->has_positions};
    TRY(run_step(level, own, &writer, err));
    TRY(segment_finish(&writer, err));
    return segment_open_aside(merged, file, err);
}

/* Puts one scratch segment in the place of several. */
static enum upend_status replace(struct level *level, struct stretch own, struct upend_error *err)
{
    struct file file = {0};
    struct segment merged = {0};
    const enum upend_status status = write_scratch(level, own, &file, &merged, err);
    file_close(&file);
    if (status != UPEND_OK) {
        segment_close(&merged);
        return status;
    }
    machine_return_free_memory();
    close_scratch(level, own.first, own.end);
    level->segments[own.first] = merged;
    level->covered[own.first].end = level->covered[own.end - 1].end;
    const size_t later = level->count - own.end;
    memmove(level->segments + own.first + 1, level->segments + own.end, later * sizeof *level->segments);
    memmove(level->covered + own.first + 1, level->covered + own.end, later * sizeof *level->covered);
    level->count = own.first + 1 + later;
    return UPEND_OK;
}

static enum upend_status narrow(struct level *level, struct upend_error *err)
{
    const size_t count = level->cascade->list.count;
    level->max_fan_in = max_u64(tuning_get("fan_in", MAX_FAN_IN), 2);
    level->segments = calloc(count + 1, sizeof *level->segments);
    level->covered = calloc(count + 1, sizeof *level->covered);
    if (!level->segments || !level->covered)
        return FAIL_MEMORY(err, "merging");
    level->count = count;
    for (size_t i = 0; i < level->count; i++) {
        level->segments[i] = level->cascade->list.segments[i];
        level->covered[i] = (struct stretch){i, i + 1};
    }
    for (size_t first = 0, fitting; (fitting = step_end(level, 0)) < level->count; first++) {
        first = first + 1 < level->count ? first : 0;
        /* No more is merged twice than must be. */
        const size_t end = min_u64(step_end(level, first), first + level->count - fitting + 1);
        TRY(replace(level, (struct stretch){first, end}, err));
    }
    return UPEND_OK;
}

enum upend_status cascade_run(const struct cascade *cascade, struct segment_writer *writer, cascade_fn *merge,
                              void *context, struct upend_error *err)
{
    struct level level = {.cascade = cascade, .writer = writer, .merge = merge, .context = context};
    enum upend_status status = narrow(&level, err);
    if (status == UPEND_OK)
        status = run_step(&level, (struct stretch){0, level.count}, writer, err);
    close_scratch(&level, 0, level.count);
    free(level.segments);
    free(level.covered);
    return status;
}

enum upend_status cascade_narrow(struct cascade *cascade, struct crew *crew, cascade_fn *merge, void *context,
                                 struct upend_error *err)
{
    struct segment_writer model = {.crew = crew};
    struct level level = {
        .cascade = cascade, .writer = &model, .merge = merge, .context = context, .owns_all = true};
    const enum upend_status status = narrow(&level, err);
    if (level.count) {
        memcpy(cascade->list.segments, level.segments, level.count * sizeof *level.segments);
        cascade->list.count = level.count;
    }
    free(level.segments);
    free(level.covered);
    return status;
}

uint64_t cascade_range_bytes(struct segment_list list)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < list.count; i++)
        bytes += list.segments[i].footer.sections[SECTION_TERMS].size;
    /* Each range seeks in every segment, which costs about as much as reading a block of it. */
    return max_u64(max_u64(MIB / 2, list.count * TABLE_BLOCK_BYTES), bytes / MAX_RANGES);
}
