#include "input/source.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "input/stream.h"
#include <stdlib.h>

enum {
    /* Towards the input's end, splits shrink to this share, so that all threads finish together. */
    LAST_SPLIT_DIVISOR = 16,
    /* What a stream is expected to take until it is open. */
    NEW_STREAM_BYTES = 3 << 20,
};

/* The bytes of members that were taken out of a stream. They last until no lane needs them. */
struct holding {
    size_t users;
    struct holding *outer; /* Of the archive that they came from, if that was held too. */
    struct buffer bytes;
};

struct lane {
    struct spot spot; /* What it yields goes before it, under the same proof. */
    struct lane *next;
    bool is_busy;
    struct lane *lender; /* Stays busy until this one is over. */
    struct holding *holding;
    size_t memory_bytes;

    uint32_t file, file_end; /* Of a row. */
    bool is_batch;           /* The row has a split's size already. */
    bool first_is_large;
    struct stream *stream; /* NULL for a row. */
};

static struct lane **link_to(struct source *source, const struct lane *lane)
{
    struct lane **link = &source->lanes;
    while (*link != lane)
        link = &(*link)->next;
    return link;
}

/* A row for a part of `later`, or NULL. */
static struct lane *add_row(struct source *source, struct lane *later, uint32_t file, uint32_t file_end)
{
    struct lane *lane = malloc(sizeof *lane);
    if (!lane)
        return NULL;
    *lane = (struct lane){.spot = {.kind = SPOT_LANE}, .next = later, .file = file, .file_end = file_end};
    if (later) {
        lane->spot.proof = later->spot.proof;
        if ((lane->holding = later->holding))
            lane->holding->users++;
    }
    *link_to(source, later) = lane;
    spot_insert_before(later ? &later->spot : &source->sequence.end, &lane->spot);
    return lane;
}

static struct lane *add_stream(struct source *source, struct lane *later, uint32_t file)
{
    struct lane *lane = add_row(source, later, file, file + 1);
    if (!lane || !(lane->stream = malloc(sizeof *lane->stream)))
        return NULL;
    *lane->stream = (struct stream){
        .reading = source->reading, .sequence = &source->sequence, .file = file, .outer = lane->spot.proof};
    lane->memory_bytes = NEW_STREAM_BYTES;
    return lane;
}

static void release_holding(struct holding *holding)
{
    if (holding && !--holding->users) {
        release_holding(holding->outer);
        buffer_free(&holding->bytes);
        free(holding);
    }
}

static void free_lane(struct lane *lane)
{
    if (lane->stream)
        stream_free(lane->stream);
    free(lane->stream);
    release_holding(lane->holding);
    free(lane);
}

static void remove_lane(struct source *source, struct lane *lane)
{
    *link_to(source, lane) = lane->next;
    spot_remove(&lane->spot);
    if (lane->lender)
        lane->lender->is_busy = false;
    free_lane(lane);
}

enum upend_status source_init(struct source *source, const struct reading *reading, struct upend_error *err)
{
    *source = (struct source){.reading = reading,
                              .mutex = PTHREAD_MUTEX_INITIALIZER,
                              .changed = PTHREAD_COND_INITIALIZER,
                              .left_bytes = reading->listing->total_bytes};
    sequence_init(&source->sequence);
    const uint32_t count = (uint32_t)listing_count(reading->listing);
    return !count || add_row(source, NULL, 0, count) ? UPEND_OK : FAIL_MEMORY(err, "reading the input");
}

void source_free(struct source *source)
{
    for (struct lane *lane = source->lanes, *next; lane; lane = next) {
        next = lane->next;
        free_lane(lane);
    }
    sequence_free(&source->sequence);
}

bool source_is_exhausted(const struct source *source)
{
    return source->lanes == source->end;
}

void source_end_after(struct source *source, const struct spot *spot)
{
    while (spot != &source->sequence.end && spot->kind != SPOT_LANE)
        spot = spot->next;
    source->end = spot == &source->sequence.end ? NULL : (const struct lane *)spot;
}

static size_t split_target(const struct source *source)
{
    const size_t most = source->reading->split_bytes;
    return clamp_u64(source->left_bytes / (2 * source->reading->crew->threads),
                     divide_up(most, LAST_SPLIT_DIVISOR), most);
}

static void count_handed_out(struct source *source, uint64_t bytes)
{
    if (source->left_bytes != SIZE_UNKNOWN)
        source->left_bytes -= min_u64(bytes, source->left_bytes);
}

static const struct input_file *file_of(const struct source *source, uint32_t file)
{
    return listing_file(source->reading->listing, file);
}

static bool is_large(const struct source *source, uint32_t file)
{
    return !file_of(source, file)->skip &&
           file_of(source, file)->unpacked_size > small_file_bytes(source->reading);
}

static bool opens_stream(const struct source *source, const struct lane *lane)
{
    return !lane->stream && (lane->first_is_large || is_large(source, lane->file));
}

/* The first lane that is free, unless it must wait for those before it: for their memory, or because it is a
 * pipe, whose writer may be busy with an earlier one. */
static struct lane *find_lane(const struct source *source)
{
    size_t bytes_before = 0;
    struct lane *lane = source->lanes;
    for (; lane != source->end && lane->is_busy; lane = lane->next)
        bytes_before += lane->memory_bytes;
    if (lane == source->end)
        return NULL;
    const bool opens = opens_stream(source, lane);
    if (opens && lane != source->lanes && file_of(source, lane->file)->size == SIZE_UNKNOWN)
        return NULL;
    const size_t bytes = opens ? NEW_STREAM_BYTES : lane->memory_bytes;
    return !bytes_before || bytes_before + bytes <= source->reading->streams_bytes ? lane : NULL;
}

static uint32_t end_of_small_files(struct source *source, const struct lane *row)
{
    const uint64_t target = row->is_batch ? UINT64_MAX : split_target(source);
    uint32_t end = row->file;
    for (uint64_t cost = 0; cost < target && end < row->file_end && !is_large(source, end); end++) {
        const struct input_file *file = file_of(source, end);
        cost += file->unpacked_size + FILE_COST_BYTES;
        if (!file->storage.memory && !row->is_batch)
            count_handed_out(source, file->size);
    }
    return end;
}

/* Moves the row's first large file, or its first small ones, to a lane of their own. */
static struct lane *branch_off(struct source *source, struct lane *row)
{
    struct lane *lane = opens_stream(source, row)
                            ? add_stream(source, row, row->file)
                            : add_row(source, row, row->file, end_of_small_files(source, row));
    if (!lane)
        return NULL;
    row->first_is_large = false;
    row->file = lane->file_end;
    if (row->file == row->file_end)
        remove_lane(source, row);
    return lane;
}

static void take_range(struct source *source, struct lane *lane, struct reader *reader,
                       struct split_notes *notes)
{
    struct stream *stream = lane->stream;
    const uint64_t size = file_of(source, stream->file)->size;
    reader->kind = SPLIT_RANGE;
    reader->layout = stream->layout;
    reader->is_first = stream->is_first;
    reader->start = stream->offset;
    stream->is_first = false;
    stream->offset += split_target(source);
    reader->stop = stream->offset < size ? stream->offset : UINT64_MAX;
    notes->continues_file = true;
    notes->tally.bytes = min_u64(reader->stop, size) - min_u64(reader->start, size);
    count_handed_out(source, notes->tally.bytes);
    if (stream->offset >= size)
        remove_lane(source, lane);
}

/* Makes lanes of an archive's batch, and leaves it empty. */
static bool add_members(struct source *source, struct lane *archive, struct member_batch *batch)
{
    if (batch->first < batch->end) {
        struct lane *row = add_row(source, archive, batch->first, batch->end);
        if (!row)
            return false;
        row->is_batch = true;
        if (batch->held.data) {
            struct holding *holding = malloc(sizeof *holding);
            if (!holding)
                return false;
            *holding = (struct holding){1, row->holding, batch->held};
            row->holding = holding;
            batch->held = (struct buffer){0};
        }
    }
    if (batch->feed.file) {
        struct lane *lane = add_stream(source, archive, batch->end);
        if (!lane)
            return false;
        lane->lender = archive;
        lane->stream->lender = archive->stream;
        lane->stream->feed = batch->feed;
        batch->feed = (struct feed){0};
        archive->is_busy = true;
    }
    return true;
}

/* Called with the mutex held, which it gives up while it reads. */
static enum upend_status step_stream(struct source *source, struct lane *lane, struct reader *reader,
                                     struct split_notes *notes, struct upend_error *err)
{
    struct stream *stream = lane->stream;
    struct member_batch batch = {0};
    const size_t target = split_target(source);
    lane->is_busy = true;
    pthread_mutex_unlock(&source->mutex);
    enum upend_status status = stream_step(stream, target, reader, &batch, notes, err);
    pthread_mutex_lock(&source->mutex);
    lane->is_busy = false;
    lane->spot.proof = notes->spot.proof;
    lane->memory_bytes = feed_memory_bytes(&stream->feed);
    count_handed_out(source, notes->tally.bytes + batch.stored_bytes);
    if (status == UPEND_OK && !add_members(source, lane, &batch))
        status = FAIL_MEMORY(err, "reading an archive");
    buffer_free(&batch.held);
    feed_free(&batch.feed);
    if (status == UPEND_OK && stream->state == STREAM_OVER)
        remove_lane(source, lane);
    return status;
}

static enum upend_status take_split(struct source *source, struct reader *reader, struct split_notes *notes,
                                    struct upend_error *err)
{
    struct lane *lane = NULL;
    while (!source->has_failed && !source_is_exhausted(source) && !(lane = find_lane(source)))
        pthread_cond_wait(&source->changed, &source->mutex);
    if (!lane)
        return UPEND_OK;
    if (!lane->stream && !(lane = branch_off(source, lane)))
        return FAIL_MEMORY(err, "reading the input");

    reader->kind = SPLIT_EMPTY;
    notes->number = source->split_count++;
    notes->spot = (struct spot){.kind = SPOT_SPLIT, .proof = lane->spot.proof};
    spot_insert_before(&lane->spot, &notes->spot);
    if (!lane->stream) {
        reader->kind = SPLIT_FILES;
        reader->lane = lane;
        reader->file = lane->file;
        reader->file_end = lane->file_end;
        lane->is_busy = true;
    } else if (lane->stream->state == STREAM_RANGES) {
        take_range(source, lane, reader, notes);
    } else {
        return step_stream(source, lane, reader, notes, err);
    }
    return UPEND_OK;
}

/* What the reader has left of its files stays a row. */
static void give_back_files(struct source *source, const struct reader *reader)
{
    struct lane *lane = reader->lane;
    lane->is_busy = false;
    lane->is_batch = true;
    lane->file = reader->file;
    lane->first_is_large = reader->has_met_large;
    if (lane->file == lane->file_end)
        remove_lane(source, lane);
}

static void announce(struct source *source, enum upend_status status)
{
    source->has_failed |= status != UPEND_OK;
    pthread_mutex_unlock(&source->mutex);
    pthread_cond_broadcast(&source->changed);
}

enum upend_status source_read(struct source *source, struct reader *reader, struct split_notes *notes,
                              struct upend_error *err)
{
    const double start = clock_wall();
    reader->kind = SPLIT_NONE;
    pthread_mutex_lock(&source->mutex);
    enum upend_status status = take_split(source, reader, notes, err);
    announce(source, status);
    reader->read_seconds += clock_wall() - start;
    TRY(status);

    status = reader_read(reader, notes, err);
    if (status == UPEND_OK && reader->kind != SPLIT_FILES)
        return UPEND_OK;
    pthread_mutex_lock(&source->mutex);
    if (status == UPEND_OK)
        give_back_files(source, reader);
    announce(source, status);
    return status;
}
