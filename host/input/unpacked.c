#include "input/unpacked.h"

#include "base/numbers.h"
#include "input/decompress.h"

enum { FILES_PER_TASK = 64 };

static enum upend_status measure_file(struct input_file *file, struct peek *peek, struct upend_error *err)
{
    file->unpacked_size = file->size < DECOMPRESS_AHEAD_BYTES ? file->size : SIZE_UNKNOWN;
    if (!file->size || file->unpacked_size == SIZE_UNKNOWN)
        return UPEND_OK;
    TRY(peek_open(peek, file->path, 0, err));
    if (peek->feed.inner)
        file->unpacked_size = peek->feed.ended ? feed_bytes(&peek->feed).size : SIZE_UNKNOWN;
    return UPEND_OK;
}

static enum upend_status measure_files(struct task *task)
{
    const struct listing *listing = task->context;
    const struct stretch own = task_stretch(task, FILES_PER_TASK, listing_count(listing));
    struct peek peek = {0};
    enum upend_status status = UPEND_OK;
    for (size_t i = own.first; i < own.end && status == UPEND_OK; i++)
        status = measure_file(listing_file(listing, i), &peek, task->err);
    feed_free(&peek.feed);
    return status;
}

enum upend_status unpacked_measure(struct listing *listing, struct crew *crew, struct upend_error *err)
{
    return parallel_for(crew, divide_up(listing_count(listing), FILES_PER_TASK), measure_files, listing, err);
}
