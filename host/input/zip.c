/* The offsets are those of PKWARE's APPNOTE.TXT, section 4.3. */
#include "input/zip.h"

#include "base/cursor.h"
#include "base/numbers.h"
#include "input/codec.h"
#include <isa-l/crc.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    LOCAL_HEADER_BYTES = 30,
    RECORD_BYTES = 46,
    END_BYTES = 22,
    END64_BYTES = 56,
    LOCATOR_BYTES = 20,
    FIELD_MAX_BYTES = 65535,
    READ_BYTES = 256 << 10,
    METHOD_STORED = 0,
    METHOD_DEFLATED = 8,
    SYSTEM_UNIX = 3,
    EXTRA_ZIP64 = 0x0001,
    EXTRA_UNICODE_PATH = 0x7075,
};

/* 0 if it lies outside. */
static uint64_t field(struct span bytes, size_t at, size_t size)
{
    uint64_t value = 0;
    if (at + size <= bytes.size)
        memcpy(&value, bytes.data + at, size);
    return value;
}

static enum upend_status fail_damaged(struct upend_error *err)
{
    return FAIL(err, UPEND_ERR_INPUT, "the zip archive is damaged or fails its checksum; fetch it again");
}

/* Fails unless `size` bytes that open with `signature` are at hand. */
static enum upend_status expect(struct feed *feed, const char *signature, size_t size, struct span *bytes,
                                struct upend_error *err)
{
    if (feed_bytes(feed).size < size)
        TRY(feed_fill(feed, max_u64(size, READ_BYTES), err));
    *bytes = feed_bytes(feed);
    if (bytes->size >= size && span_starts_with(*bytes, span_of(signature)))
        return UPEND_OK;
    TRY(feed_check(feed, err));
    return fail_damaged(err);
}

static enum upend_status find_directory(struct zip_directory *directory, struct upend_error *err)
{
    struct feed *feed = directory->feed;
    const uint64_t tail_bytes =
        min_u64(feed->file->size, END64_BYTES + LOCATOR_BYTES + END_BYTES + FIELD_MAX_BYTES);
    feed_seek(feed, feed->file->size - tail_bytes);
    struct span tail;
    TRY(expect(feed, "", max_u64(tail_bytes, END_BYTES), &tail, err));
    size_t at = tail.size - END_BYTES;
    while (at && !span_starts_with(span_after(tail, at), SPAN_LITERAL("PK\5\6")))
        at--;
    uint64_t size = field(tail, at + 12, 4);
    directory->start = field(tail, at + 16, 4);
    if (at >= END64_BYTES + LOCATOR_BYTES &&
        span_starts_with(span_after(tail, at - LOCATOR_BYTES), SPAN_LITERAL("PK\6\7"))) {
        at -= END64_BYTES + LOCATOR_BYTES;
        size = field(tail, at + 40, 8);
        directory->start = field(tail, at + 48, 8);
    }
    directory->end = feed->offset + at;
    return size && size <= directory->end && directory->end - size == directory->start ? UPEND_OK
                                                                                       : fail_damaged(err);
}

static void read_extras(struct span extras, struct entry *entry, struct span *name)
{
    for (struct cursor cursor = cursor_over(extras); cursor_left(&cursor) && !cursor.failed;) {
        const struct span header = cursor_bytes(&cursor, 4),
                          data = cursor_bytes(&cursor, field(header, 2, 2));
        if (field(header, 0, 2) == EXTRA_UNICODE_PATH && data.size > 5 &&
            field(data, 1, 4) == crc32_gzip_refl(0, name->data, name->size))
            *name = span_after(data, 5);
        uint64_t *const wide[] = {&entry->unpacked_size, &entry->size, &entry->start};
        for (size_t i = 0, at = 0; field(header, 0, 2) == EXTRA_ZIP64 && i < COUNT_OF(wide); i++) {
            if (*wide[i] == UINT32_MAX) {
                *wide[i] = field(data, at, 8);
                at += 8;
            }
        }
    }
}

/* Some Windows programs part folders with backslashes. */
static enum upend_status keep_name(struct buffer *kept, struct span name, struct upend_error *err)
{
    const bool has_slash = memchr(name.data, '/', name.size);
    kept->size = 0;
    buffer_append_span(kept, name);
    buffer_append_byte(kept, '\0');
    for (size_t i = 0; !has_slash && i < kept->size; i++)
        kept->data[i] = kept->data[i] == '\\' ? '/' : kept->data[i];
    return buffer_check(kept, "reading an archive", err);
}

/* The entry's size is that of its data. Leaves the feed at the record, and tells where it ends. */
static enum upend_status read_record(struct zip_directory *directory, struct entry *entry, struct span *name,
                                     size_t *record_bytes, struct upend_error *err)
{
    struct span record;
    TRY(expect(directory->feed, "PK\1\2", RECORD_BYTES, &record, err));
    const size_t name_bytes = field(record, 28, 2), extra_bytes = field(record, 30, 2);
    *record_bytes = RECORD_BYTES + name_bytes + extra_bytes + field(record, 32, 2);
    TRY(expect(directory->feed, "", *record_bytes, &record, err));

    const uint64_t method = field(record, 10, 2), is_encrypted = field(record, 8, 2) & 1;
    const uint64_t type = field(record, 5, 1) == SYSTEM_UNIX ? field(record, 40, 2) & S_IFMT : 0;
    *name = (struct span){record.data + RECORD_BYTES, name_bytes};
    *entry = (struct entry){.kind = type == S_IFDIR   ? ENTRY_FOLDER
                                    : type == S_IFLNK ? ENTRY_LINK
                                                      : ENTRY_FILE,
                            .start = field(record, 42, 4),
                            .size = field(record, 20, 4),
                            .unpacked_size = field(record, 24, 4),
                            .method = method == METHOD_STORED ? ZIP_STORED : ZIP_DEFLATED,
                            .crc = (uint32_t)field(record, 16, 4)};
    read_extras((struct span){name->data + name_bytes, extra_bytes}, entry, name);
    const bool fits = entry->start < directory->start && entry->size < directory->start &&
                      entry->unpacked_size < (uint64_t)1 << 62;
    return fits && !is_encrypted && (method == METHOD_STORED || method == METHOD_DEFLATED)
               ? UPEND_OK
               : fail_damaged(err);
}

/* A member reaches to the start of the next, so no two share bytes, as those of a zip bomb do. */
enum upend_status zip_next(struct zip_directory *directory, struct entry *entry, struct upend_error *err)
{
    struct feed *feed = directory->feed;
    *entry = (struct entry){0};
    if (feed->offset >= directory->end)
        return UPEND_OK;
    struct span name;
    size_t record_bytes;
    struct entry next = {.start = directory->start};
    enum upend_status status = read_record(directory, entry, &name, &record_bytes, err);
    if (status == UPEND_OK) {
        status = keep_name(&directory->name, name, err);
        feed_consume(feed, record_bytes);
    }
    if (status == UPEND_OK && feed->offset < directory->end)
        status = read_record(directory, &next, &name, &record_bytes, err);
    if (status == UPEND_OK && entry->start + LOCAL_HEADER_BYTES + entry->size > next.start)
        status = fail_damaged(err);
    if (status != UPEND_OK) {
        directory->end = 0;
        return status;
    }
    entry->size = next.start - entry->start;
    entry->path = (const char *)directory->name.data;
    if (span_ends_with(span_of(entry->path), SPAN_LITERAL("/")))
        entry->kind = ENTRY_FOLDER;
    return UPEND_OK;
}

static enum upend_status check_directory(struct zip_directory *directory, struct upend_error *err)
{
    TRY(find_directory(directory, err));
    feed_seek(directory->feed, directory->start);
    struct entry entry;
    do
        TRY(zip_next(directory, &entry, err));
    while (entry.kind != ENTRY_END);
    return UPEND_OK;
}

enum upend_status zip_open(struct zip_directory *directory, struct feed *feed, bool *is_usable,
                           struct upend_error *err)
{
    directory->feed = feed;
    const enum upend_status status = check_directory(directory, err);
    *is_usable = status == UPEND_OK;
    feed_seek(feed, *is_usable ? directory->start : 0);
    return status == UPEND_ERR_INPUT ? UPEND_OK : status;
}

struct zip_member {
    void *inflater; /* NULL if it is stored. */
    uint64_t bytes;
    uint32_t crc;
    bool is_over;
};

static enum upend_status pass_local_header(struct feed *inner, struct upend_error *err)
{
    struct span header;
    TRY(expect(inner, "PK\3\4", LOCAL_HEADER_BYTES, &header, err));
    const size_t size = LOCAL_HEADER_BYTES + field(header, 26, 2) + field(header, 28, 2);
    TRY(expect(inner, "", size, &header, err));
    feed_consume(inner, size);
    return UPEND_OK;
}

static enum upend_status unpack_some(struct feed *feed, size_t *size, struct upend_error *err)
{
    struct zip_member *member = feed->state;
    const struct input_file *file = feed->file;
    if (feed_bytes(feed->inner).size < READ_BYTES / 4)
        TRY(feed_fill(feed->inner, READ_BYTES, err));
    struct codec_step step = {feed_bytes(feed->inner), buffer_reserve(&feed->buffer, READ_BYTES),
                              .room = READ_BYTES};
    if (!step.out)
        return FAIL_MEMORY(err, "decompressing a file");
    enum codec_outcome outcome;
    if (member->inflater) {
        outcome = codec_deflate.step(member->inflater, &step);
    } else {
        step.consumed = step.written =
            min_u64(min_u64(step.in.size, step.room), file->unpacked_size - member->bytes);
        memcpy(step.out, step.in.data, step.written);
        outcome = member->bytes + step.written == file->unpacked_size ? CODEC_MEMBER_ENDS : CODEC_GOES_ON;
    }
    feed_consume(feed->inner, step.consumed);
    member->bytes += *size = step.written;
    member->crc = crc32_gzip_refl(member->crc, step.out, step.written);
    member->is_over = outcome == CODEC_MEMBER_ENDS;
    if (member->is_over ? member->crc == file->storage.crc
                        : outcome == CODEC_GOES_ON && (step.consumed || step.written))
        return UPEND_OK;
    TRY(feed_check(feed->inner, err));
    return fail_damaged(err);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is feed_read_fn's.
static enum upend_status read_member(struct feed *feed, uint8_t *out, size_t room, size_t *size,
                                     struct upend_error *err)
{
    (void)out;
    (void)room;
    const struct zip_member *member = feed->state;
    enum upend_status status = feed->inner->offset ? UPEND_OK : pass_local_header(feed->inner, err);
    while (status == UPEND_OK && !*size && !member->is_over)
        status = unpack_some(feed, size, err);
    feed->checks.has_failed = status != UPEND_OK;
    return status;
}

static void close_member(void *state)
{
    codec_deflate.destroy(((struct zip_member *)state)->inflater);
    free(state);
}

enum upend_status zip_add_filter(struct feed *feed, struct upend_error *err)
{
    struct zip_member *member = calloc(1, sizeof *member);
    if (!member ||
        (feed->file->storage.method == ZIP_DEFLATED && !(member->inflater = codec_deflate.create()))) {
        free(member);
        return FAIL_MEMORY(err, "decompressing a file");
    }
    TRY(feed_add_filter(feed, read_member, close_member, member, err));
    feed->checks.are_due = true;
    return UPEND_OK;
}
