#include "input/decompress.h"

#include "base/numbers.h"
#include "input/codec.h"
#include "input/format.h"
#include <stdlib.h>

enum {
    SIGNATURE_MAX_BYTES = 16,
    MAX_LAYERS = 4,
    /* ISA-L must see a gzip header in one piece, and its extra field alone may take 64 KiB. */
    INPUT_LOW_BYTES = 72 << 10,
    INPUT_BYTES = 256 << 10,
};

static const struct compression {
    const char *name;
    const struct codec *codec; /* NULL if upend cannot undo it. */
    const char *signature;     /* Where no codec knows it. */
    const char *suffix;        /* For what has no reliable signature. */
    const char *unpacker;
} compressions[] = {
    {"gzip", .codec = &codec_gzip},
    {"zstd", .codec = &codec_zstd},
    {"bzip2", .codec = &codec_bzip2},
    {"deflate", .codec = &codec_zlib, .suffix = ".deflate"},
    {"xz", .signature = "\xfd\x37zXZ", .unpacker = "xz -d"},
    {"Unix compress", .signature = "\x1f\x9d", .unpacker = "gzip -d"},
    {"lz4", .signature = "\x04\x22\x4d\x18", .unpacker = "lz4 -d"},
    {"lz4", .signature = "\x02\x21\x4c\x18", .unpacker = "lz4 -d"},
    {"lzop", .signature = "\x89LZO", .unpacker = "lzop -d"},
    {"lzip", .signature = "LZIP\x01", .unpacker = "lzip -d"},
    {"lz4", .suffix = ".lz4", .unpacker = "hadoop fs -text"},
    {"Snappy", .suffix = ".snappy", .unpacker = "hadoop fs -text"},
    {"zip", .suffix = ".zip", .unpacker = "unzip"},
};

struct decompressor {
    const struct compression *compression;
    void *state;
    bool is_inside_member;
    bool has_passed_on;
};

static const struct compression *compression_of(struct span head, const char *path)
{
    for (const struct compression *it = compressions; head.size && it < compressions + COUNT_OF(compressions);
         it++) {
        if (it->suffix  ? name_has_suffix(span_of(path), it->suffix)
            : it->codec ? it->codec->begins_member(head)
                        : span_starts_with(head, span_of(it->signature)))
            return it;
    }
    return NULL;
}

static enum upend_status top_up(struct feed *inner, struct upend_error *err)
{
    return feed_bytes(inner).size < INPUT_LOW_BYTES ? feed_fill(inner, INPUT_BYTES, err) : UPEND_OK;
}

/* Passes over zeros, with which tapes and block devices pad a stream. Leaves `is_inside_member`
 * false at the stream's end. */
static enum upend_status find_member(struct decompressor *decompressor, struct feed *inner,
                                     struct upend_error *err)
{
    for (;; feed_consume(inner, 1)) {
        TRY(top_up(inner, err));
        if (!feed_bytes(inner).size)
            return feed_check(inner, err);
        if (feed_bytes(inner).data[0])
            break;
    }
    decompressor->is_inside_member = decompressor->compression->codec->begins_member(feed_bytes(inner));
    if (!decompressor->is_inside_member)
        return FAIL(err, UPEND_ERR_INPUT, "the %s stream is followed by bytes that are not %s",
                    decompressor->compression->name, decompressor->compression->name);
    return UPEND_OK;
}

static enum upend_status fail_damaged(struct feed *feed, struct upend_error *err)
{
    const struct decompressor *decompressor = feed->state;
    if (decompressor->has_passed_on)
        return FAIL(err, UPEND_ERR_IO,
                    "%s: the %s stream is damaged or fails its checksum, and records of it were already "
                    "read; fetch the file again, or leave it out",
                    feed->file->path, decompressor->compression->name);
    feed->buffer.size = 0;
    return FAIL(err, UPEND_ERR_INPUT, "the %s stream is damaged or fails its checksum; fetch the file again",
                decompressor->compression->name);
}

static enum upend_status read_decompressed(struct feed *feed, uint8_t *out, size_t room, size_t *size,
                                           struct upend_error *err)
{
    struct decompressor *decompressor = feed->state;
    struct feed *inner = feed->inner;
    for (*size = 0; !*size;) {
        TRY(decompressor->is_inside_member ? top_up(inner, err) : find_member(decompressor, inner, err));
        if (!decompressor->is_inside_member)
            break;
        struct codec_step step = {.in = feed_bytes(inner), .room = min_u64(room, GIB)};
        step.out = out;
        const enum codec_outcome outcome = decompressor->compression->codec->step(decompressor->state, &step);
        if (outcome == CODEC_NO_MEMORY)
            return FAIL_MEMORY(err, "decompressing a file");
        if (outcome == CODEC_DAMAGED)
            return fail_damaged(feed, err);
        if (outcome == CODEC_GOES_ON && !step.consumed && !step.written) {
            TRY(feed_check(inner, err));
            return FAIL(err, UPEND_ERR_INPUT, "the %s stream is cut short", decompressor->compression->name);
        }
        decompressor->is_inside_member = outcome == CODEC_GOES_ON;
        feed_consume(inner, step.consumed);
        *size = step.written;
    }
    return UPEND_OK;
}

static void close_decompressor(void *state)
{
    struct decompressor *decompressor = state;
    decompressor->compression->codec->destroy(decompressor->state);
    free(decompressor);
}

static enum upend_status add_layer(struct feed *feed, const struct compression *compression,
                                   struct upend_error *err)
{
    struct decompressor *decompressor = malloc(sizeof *decompressor);
    void *state = decompressor ? compression->codec->create() : NULL;
    if (!state) {
        free(decompressor);
        return FAIL_MEMORY(err, "decompressing a file");
    }
    *decompressor = (struct decompressor){compression, state, .is_inside_member = true};
    TRY(feed_add_filter(feed, read_decompressed, close_decompressor, decompressor, err));
    TRY(feed_fill(feed, DECOMPRESS_AHEAD_BYTES, err));
    decompressor->has_passed_on = true;
    return UPEND_OK;
}

enum upend_status decompress_add(struct feed *feed, struct upend_error *err)
{
    TRY(feed_fill(feed, SIGNATURE_MAX_BYTES, err));
    for (int layers = 0;; layers++) {
        const struct compression *compression =
            compression_of(feed_bytes(feed), layers ? "" : feed->file->path);
        if (!compression)
            return UPEND_OK;
        if (!compression->codec) {
            error_format(err, "compressed with %s, which upend does not read; unpack it with %s",
                         compression->name, compression->unpacker);
            break;
        }
        if (layers == MAX_LAYERS) {
            error_format(err, "compressed more than %d times over; unpack it first", MAX_LAYERS);
            break;
        }
        TRY(add_layer(feed, compression, err));
    }
    feed_consume(feed, feed_bytes(feed).size);
    return feed_end_early(feed, err);
}

enum upend_status peek_open(struct peek *peek, const char *path, size_t wanted, struct upend_error *err)
{
    feed_close(&peek->feed);
    peek->file = (struct input_file){.path = path};
    TRY(feed_open(&peek->feed, &peek->file, 0, NULL, err));
    TRY(decompress_add(&peek->feed, err));
    return feed_fill(&peek->feed, wanted, err);
}
