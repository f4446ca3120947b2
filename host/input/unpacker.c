#include "input/unpacker.h"

#include "base/numbers.h"
#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <stdlib.h>

enum { READ_BYTES = 256 << 10, TAR_BLOCK_BYTES = 512 };

static const char *const kind_names[] = {"tar archive", "zip archive", "Unix compress stream"};

struct unpacker {
    struct archive *archive;
    enum unpacker_kind kind;
    struct feed *feed;
    locale_t locale;
    bool seeks; /* Members stay where they are, so only their headers are read. */

    bool is_dry;               /* libarchive has asked for more than the feed has. */
    enum upend_status failure; /* Of the feed, if that is no fault of the input. */
    struct upend_error failure_cause;
    bool is_open, is_over, is_astray;

    struct span block;   /* Of the entry in hand, not yet passed on. */
    uint64_t hole_bytes; /* Zeros that come before it. */
    uint64_t block_end;
};

static la_ssize_t read_feed(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    struct unpacker *unpacker = context;
    struct feed *feed = unpacker->feed;
    if (!feed_bytes(feed).size)
        unpacker->failure =
            feed_fill(feed, unpacker->seeks ? TAR_BLOCK_BYTES : READ_BYTES, &unpacker->failure_cause);
    if (unpacker->failure != UPEND_OK)
        return ARCHIVE_FATAL;
    const size_t size = min_u64(feed_bytes(feed).size, READ_BYTES);
    *bytes = feed_bytes(feed).data;
    feed_consume(feed, size);
    unpacker->is_dry = !size;
    return (la_ssize_t)size;
}

static la_int64_t skip_feed(struct archive *archive, void *context, la_int64_t wanted)
{
    (void)archive;
    struct feed *feed = ((struct unpacker *)context)->feed;
    const uint64_t size =
        min_u64((uint64_t)wanted, feed->file->size - min_u64(feed->offset, feed->file->size));
    feed_seek(feed, feed->offset + size);
    return (la_int64_t)size;
}

static int enable_kind(struct archive *archive, enum unpacker_kind kind)
{
    if (kind == UNPACKER_ZIP)
        return archive_read_support_format_zip_streamable(archive);
    if (kind == UNPACKER_TAR)
        return archive_read_support_format_tar(archive) |
               archive_read_set_options(archive, "tar:read_concatenated_archives");
    return archive_read_support_filter_compress(archive) | archive_read_support_format_raw(archive) |
           archive_read_support_format_empty(archive);
}

enum upend_status unpacker_create(struct feed *feed, enum unpacker_kind kind, struct unpacker **unpacker,
                                  struct upend_error *err)
{
    struct unpacker *made = *unpacker = calloc(1, sizeof *made);
    if (!made || !(made->archive = archive_read_new()) || enable_kind(made->archive, kind) != ARCHIVE_OK)
        return FAIL_MEMORY(err, "reading an archive");
    made->kind = kind;
    made->feed = feed;
    made->seeks = kind == UNPACKER_TAR && !feed->inner && feed->file->size != SIZE_UNKNOWN;
    /* libarchive converts names to the locale's charset. Where it cannot, it keeps a tar's as they are, but
     * drops a zip's. */
    made->locale = newlocale(LC_CTYPE_MASK, kind == UNPACKER_ZIP ? "C.UTF-8" : "C", NULL);
    return UPEND_OK;
}

void unpacker_destroy(struct unpacker *unpacker)
{
    if (!unpacker)
        return;
    archive_read_free(unpacker->archive);
    if (unpacker->locale)
        freelocale(unpacker->locale);
    free(unpacker);
}

static enum upend_status explain(struct unpacker *unpacker, struct upend_error *err)
{
    if (unpacker->failure != UPEND_OK) {
        *err = unpacker->failure_cause;
        return unpacker->failure;
    }
    const char *kind = kind_names[unpacker->kind], *cause = archive_error_string(unpacker->archive);
    if (unpacker->is_dry) {
        TRY(feed_check(unpacker->feed, err));
        return FAIL(err, UPEND_ERR_INPUT, "the %s is cut short", kind);
    }
    return FAIL(err, UPEND_ERR_INPUT,
                "the %s cannot be read here (%.*s); fetch it again, or unpack it yourself", kind,
                SPAN_FORMAT(span_trim(span_of(cause ? cause : "damaged"))));
}

static void describe(const struct unpacker *unpacker, struct archive_entry *header, struct entry *entry)
{
    const char *path = archive_entry_pathname(header);
    const unsigned type = archive_entry_filetype(header);
    entry->path = path ? path : "";
    entry->kind = type == AE_IFDIR                                      ? ENTRY_FOLDER
                  : type == AE_IFREG && !archive_entry_hardlink(header) ? ENTRY_FILE
                                                                        : ENTRY_LINK;
    const uint64_t start = (uint64_t)archive_filter_bytes(unpacker->archive, 0),
                   size = (uint64_t)archive_entry_size(header), all = unpacker->feed->file->size;
    if (unpacker->seeks && !archive_entry_sparse_count(header) && start <= all && size <= all - start) {
        entry->start = start;
        entry->size = entry->unpacked_size = size;
    }
}

/* After a damaged tar header, each block is tried as the next one. */
static int read_header(struct unpacker *unpacker, struct entry *entry)
{
    if (!unpacker->is_open) {
        unpacker->is_open = true;
        if (archive_read_open2(unpacker->archive, unpacker, NULL, read_feed,
                               unpacker->seeks ? skip_feed : NULL, NULL) < ARCHIVE_WARN)
            return ARCHIVE_FATAL;
    }
    struct archive_entry *header;
    int result;
    do
        result = archive_read_next_header(unpacker->archive, &header);
    while (result == ARCHIVE_RETRY && unpacker->is_astray);
    unpacker->is_astray = result == ARCHIVE_RETRY;
    if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
        return result;
    describe(unpacker, header, entry);
    return ARCHIVE_OK;
}

enum upend_status unpacker_next(struct unpacker *unpacker, struct entry *entry, struct upend_error *err)
{
    *entry = (struct entry){.size = SIZE_UNKNOWN, .unpacked_size = SIZE_UNKNOWN};
    unpacker->block.size = unpacker->hole_bytes = unpacker->block_end = 0;
    if (unpacker->is_over)
        return UPEND_OK;
    const locale_t previous = uselocale(unpacker->locale);
    const int result = read_header(unpacker, entry);
    uselocale(previous);
    unpacker->is_over = result != ARCHIVE_OK && result != ARCHIVE_RETRY;
    if (result == ARCHIVE_OK)
        return UPEND_OK;
    if (result != ARCHIVE_EOF)
        return explain(unpacker, err);
    TRY(feed_finish_checks(unpacker->feed, err));
    TRY(feed_check(unpacker->feed, err));
    /* libarchive takes the end of the input for the blocks of zeros that end a tar. */
    if (unpacker->kind == UNPACKER_TAR &&
        archive_filter_bytes(unpacker->archive, 0) == archive_read_header_position(unpacker->archive))
        return FAIL(err, UPEND_ERR_INPUT, "the tar archive is cut short after a member");
    return UPEND_OK;
}

static enum upend_status next_block(struct unpacker *unpacker, struct feed *member, struct upend_error *err)
{
    int result = ARCHIVE_OK;
    while (result == ARCHIVE_OK && !unpacker->block.size && !unpacker->hole_bytes) {
        const void *data = NULL;
        size_t size = 0;
        la_int64_t offset = 0;
        result = archive_read_data_block(unpacker->archive, &data, &size, &offset);
        if (result < ARCHIVE_OK) {
            member->checks.has_failed = !unpacker->is_dry;
            return explain(unpacker, err);
        }
        if (unpacker->kind == UNPACKER_TAR && (uint64_t)offset > unpacker->block_end)
            unpacker->hole_bytes = (uint64_t)offset - unpacker->block_end;
        unpacker->block = (struct span){data, size};
        unpacker->block_end += unpacker->hole_bytes + size;
    }
    return UPEND_OK;
}

static enum upend_status read_entry(struct feed *member, uint8_t *out, size_t room, size_t *size,
                                    struct upend_error *err)
{
    struct unpacker *unpacker = member->state;
    TRY(next_block(unpacker, member, err));
    if (unpacker->hole_bytes) {
        *size = min_u64(room, unpacker->hole_bytes);
        memset(out, 0, *size);
        unpacker->hole_bytes -= *size;
    } else if (unpacker->block.size) {
        *size = min_u64(room, unpacker->block.size);
        memcpy(out, unpacker->block.data, *size);
        unpacker->block = span_after(unpacker->block, *size);
    }
    return UPEND_OK;
}

void unpacker_open_member(struct unpacker *unpacker, const struct input_file *file, struct feed *member)
{
    feed_open_with(member, file, read_entry, unpacker);
    member->crew = unpacker->feed->crew;
    member->checks.are_due = unpacker->kind == UNPACKER_ZIP;
}

static enum upend_status read_compressed(struct feed *feed, uint8_t *out, size_t room, size_t *size,
                                         struct upend_error *err)
{
    struct unpacker *unpacker = feed->state;
    unpacker->feed = feed->inner;
    if (!unpacker->is_open)
        TRY(unpacker_next(unpacker, &(struct entry){0}, err));
    if (!unpacker->is_over)
        TRY(read_entry(feed, out, room, size, err));
    return *size ? UPEND_OK : feed_check(feed->inner, err);
}

static void close_compressed(void *state)
{
    unpacker_destroy(state);
}

enum upend_status unpacker_add_compress(struct feed *feed, struct upend_error *err)
{
    struct unpacker *unpacker;
    const enum upend_status status = unpacker_create(feed, UNPACKER_COMPRESS, &unpacker, err);
    if (status != UPEND_OK) {
        unpacker_destroy(unpacker);
        return status;
    }
    TRY(feed_add_filter(feed, read_compressed, close_compressed, unpacker, err));
    feed->checks.are_due = true;
    return UPEND_OK;
}
