#include "input/markers.h"

#include "input/container.h"
#include "input/unpacked.h"

struct search {
    struct feed archive, member;
    struct container container;
    struct input_file file;
};

static enum upend_status read_whole(struct search *search, struct upend_error *err)
{
    struct feed *feed = &search->member;
    feed_close(feed);
    TRY(container_open_member(&search->container, &search->file, feed, err));
    TRY(unpacked_begin(feed, BINARY_SNIFF_BYTES, &(enum signature){0}, err));
    while (!feed->ended && feed_bytes(feed).size <= RECORD_MAX_BYTES)
        TRY(feed_fill(feed, 2 * feed_bytes(feed).size, err));
    return UPEND_OK;
}

static enum upend_status run(struct search *search, const struct reading *reading,
                             const struct input_file *file, marker_fn *take, void *context,
                             struct upend_error *err)
{
    enum signature signature;
    TRY(feed_open(&search->archive, file, 0, reading->crew, err));
    TRY(unpacked_begin(&search->archive, BINARY_SNIFF_BYTES, &signature, err));
    if (!signature_is_archive(signature))
        return UPEND_OK;
    TRY(container_open(&search->container, reading, &search->archive, signature, err));
    for (;;) {
        const enum upend_status status = container_next(&search->container, &search->file, err);
        if (status != UPEND_ERR_INPUT && (status != UPEND_OK || !search->file.path))
            return status;
        if (search->file.skip != SKIP_HADOOP_MARKER)
            continue;
        TRY(read_whole(search, err));
        if (search->member.ended && !search->member.trouble)
            TRY(take(context, &search->file, feed_bytes(&search->member), err));
    }
}

enum upend_status markers_read(const struct reading *reading, const struct input_file *file, marker_fn *take,
                               void *context, struct upend_error *err)
{
    struct search search = {0};
    const enum upend_status status = run(&search, reading, file, take, context, err);
    feed_free(&search.member);
    container_close(&search.container);
    feed_free(&search.archive);
    return status;
}
