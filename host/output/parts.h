/* Text output in order from all threads, to part files or to standard output.
 *
 * Each task of a loop writes its lines to its thread's buffers. At its end it takes a turn to
 * claim its place in each part, and writes there while the next task claims. A task with more
 * text than the buffers may hold takes its turn early, and streams. */
#ifndef UPEND_OUTPUT_PARTS_H
#define UPEND_OUTPUT_PARTS_H
#include "base/file.h"
#include "base/parallel.h"
#include "output/compressor.h"

struct line_writer {
    PER_THREAD struct buffer *out; /* The part that the current line goes to. */
    size_t spare_bytes;            /* What `out` may hold before the buffers are full. */
    struct task *task;
    struct parts *parts;
    struct buffer *buffers; /* One for each part. */
    uint64_t *offsets;
    struct compressor compressor;
};

/* Writes the lines of task->item. task->context is the caller's. */
typedef enum upend_status lines_fn(struct task *task, struct line_writer *writer);

struct parts {
    const struct upend_text_output *output;
    const char *staging; /* Where the parts go; NULL for standard output. */
    struct crew *crew;
    size_t buffer_bytes; /* For each thread. */

    unsigned count;
    uint64_t *sizes;
    struct line_writer *writers;
    lines_fn *write_lines;
    void *context;
};

UPEND_MUST_CHECK enum upend_status text_output_check(const struct upend_text_output *output,
                                                     struct upend_error *err);

/* Set the first four members. Runs the tasks, and leaves every part written and synced. */
UPEND_MUST_CHECK enum upend_status parts_write(struct parts *parts, size_t task_count, lines_fn *write_lines,
                                               void *context, struct upend_error *err);

/* Hadoop's hash of a Text key, over one piece of it. Start from HADOOP_HASH_START. */
enum { HADOOP_HASH_START = 1 };

static inline uint32_t hadoop_hash(uint32_t hash, struct span bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        hash = 31 * hash + (uint32_t)(int8_t)bytes.data[i];
    return hash;
}

static inline bool line_needs_hash(const struct line_writer *writer)
{
    return writer->parts->count > 1;
}

/* Sends what follows to the part of a key with this hash. */
static inline void line_choose_part(struct line_writer *writer, uint32_t hash)
{
    writer->spare_bytes -= writer->out->size < writer->spare_bytes ? writer->out->size : writer->spare_bytes;
    writer->out = &writer->buffers[(hash & 0x7fffffff) % writer->parts->count];
    writer->spare_bytes += writer->out->size;
}

static inline void line_choose_part_of(struct line_writer *writer, struct span key)
{
    if (line_needs_hash(writer))
        line_choose_part(writer, hadoop_hash(HADOOP_HASH_START, key));
}

UPEND_MUST_CHECK enum upend_status line_writer_stream(struct line_writer *writer);

/* Call it between lines, and now and then within a long one. Failures go to the task's error. */
static inline enum upend_status line_writer_check(struct line_writer *writer)
{
    return writer->out->size < writer->spare_bytes ? UPEND_OK : line_writer_stream(writer);
}

#endif
