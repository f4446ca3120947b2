#include "input/codec.h"

#include "base/numbers.h"
#include "base/pages.h"
#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

struct inflater {
    struct inflate_state state;
    /* ISA-L's bit buffer may reach into the next member, so its bytes count as unconsumed. */
    size_t buffered_bytes;
};

static void *create_inflater(void)
{
    struct inflater *inflater = malloc(sizeof *inflater);
    if (inflater) {
        isal_inflate_init(&inflater->state);
        inflater->buffered_bytes = 0;
    }
    return inflater;
}

static enum codec_outcome step_inflater(struct inflater *inflater, uint32_t wrapper, struct codec_step *step)
{
    struct inflate_state *state = &inflater->state;
    state->crc_flag = wrapper;
    state->next_in = (uint8_t *)step->in.data + inflater->buffered_bytes;
    state->avail_in = (uint32_t)(step->in.size - inflater->buffered_bytes);
    state->next_out = step->out;
    state->avail_out = (uint32_t)step->room;
    const int result = isal_inflate(state);
    const size_t taken = step->in.size - state->avail_in;
    inflater->buffered_bytes = min_u64(taken, state->read_in_length > 0 ? state->read_in_length / 8 : 0);
    step->consumed = taken - inflater->buffered_bytes;
    step->written = step->room - state->avail_out;
    step->has_reached_end = result == ISAL_INCORRECT_CHECKSUM && state->block_state == ISAL_BLOCK_FINISH;
    if (result != ISAL_DECOMP_OK)
        return CODEC_DAMAGED;
    if (state->block_state != ISAL_BLOCK_FINISH)
        return CODEC_GOES_ON;
    isal_inflate_reset(state);
    inflater->buffered_bytes = 0;
    return CODEC_MEMBER_ENDS;
}

static bool begins_gzip(struct span bytes)
{
    return span_starts_with(bytes, SPAN_LITERAL("\x1f\x8b"));
}

static enum codec_outcome step_gzip(void *state, struct codec_step *step)
{
    return step_inflater(state, ISAL_GZIP, step);
}

const struct codec codec_gzip = {begins_gzip, create_inflater, free, step_gzip, NULL};

/* RFC 1950: method 8, in two bytes that are a multiple of 31. */
static bool begins_zlib(struct span bytes)
{
    return bytes.size >= 2 && (bytes.data[0] & 15) == 8 && (bytes.data[0] << 8 | bytes.data[1]) % 31 == 0;
}

static enum codec_outcome step_zlib(void *state, struct codec_step *step)
{
    return step_inflater(state, ISAL_ZLIB, step);
}

const struct codec codec_zlib = {begins_zlib, create_inflater, free, step_zlib, NULL};

static bool begins_deflate(struct span bytes)
{
    return bytes.size;
}

static enum codec_outcome step_deflate(void *state, struct codec_step *step)
{
    return step_inflater(state, ISAL_DEFLATE, step);
}

const struct codec codec_deflate = {begins_deflate, create_inflater, free, step_deflate, NULL};

static bool begins_zstd(struct span bytes)
{
    uint32_t magic = 0;
    memcpy(&magic, bytes.data, min_u64(bytes.size, sizeof magic));
    return magic == ZSTD_MAGICNUMBER || (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

static void *create_zstd(void)
{
    ZSTD_DCtx *context = ZSTD_createDCtx();
    if (context)
        ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return context;
}

static void destroy_zstd(void *state)
{
    ZSTD_freeDCtx(state);
}

/* A call that fails does not tell what it wrote. So each gets only the input that the one before asked for,
 * and a checksum comes by itself. */
static enum codec_outcome step_zstd(void *state, struct codec_step *step)
{
    ZSTD_inBuffer in = {step->in.data, 0, 0};
    ZSTD_outBuffer out = {step->out, step->room, 0};
    for (;;) {
        const size_t wanted = ZSTD_decompressStream(state, &out, &in);
        const ZSTD_ErrorCode error = ZSTD_getErrorCode(wanted);
        step->has_reached_end = error == ZSTD_error_checksum_wrong;
        step->consumed = step->has_reached_end ? in.size : in.pos;
        step->written = out.pos;
        if (error)
            return error == ZSTD_error_memory_allocation ? CODEC_NO_MEMORY : CODEC_DAMAGED;
        if (!wanted)
            return CODEC_MEMBER_ENDS;
        if (out.pos == out.size || in.pos == step->in.size)
            return CODEC_GOES_ON;
        /* The next step gets a block in one piece, which saves a copy. */
        if (out.pos && wanted > step->in.size - in.pos)
            return CODEC_GOES_ON;
        in.size = min_u64(in.pos + wanted, step->in.size);
    }
}

static size_t zstd_window_bytes(const void *state)
{
    return ZSTD_sizeof_DCtx(state);
}

const struct codec codec_zstd = {begins_zstd, create_zstd, destroy_zstd, step_zstd, zstd_window_bytes};

/* Text may begin with "BZh", so the mark of a block or of the stream's end must follow the level. */
static bool begins_bzip2(struct span bytes)
{
    return bytes.size >= 10 && span_starts_with(bytes, SPAN_LITERAL("BZh")) &&
           (span_starts_with(span_after(bytes, 4), SPAN_LITERAL("1AY&SY")) ||
            span_starts_with(span_after(bytes, 4), SPAN_LITERAL("\x17\x72\x45\x38\x50\x90")));
}

/* Four bytes for each of a block's 900,000. */
enum { BZIP2_WINDOW_BYTES = 4 << 20, BZIP2_LONG_INPUT_BYTES = 64 << 10 };

struct bzip2 {
    bz_stream stream;
    void *window; /* A block is read at random, which is faster on huge pages. NULL for short input. */
};

static void *allocate_for_bzip2(void *window, int count, int size)
{
    const size_t bytes = (size_t)count * (size_t)size;
    return window && bytes > MIB && bytes <= BZIP2_WINDOW_BYTES ? window : malloc(bytes);
}

static void free_for_bzip2(void *window, void *bytes)
{
    if (bytes != window)
        free(bytes);
}

static void *create_bzip2(void)
{
    return calloc(1, sizeof(struct bzip2));
}

static void destroy_bzip2(void *state)
{
    struct bzip2 *bzip2 = state;
    BZ2_bzDecompressEnd(&bzip2->stream);
    pages_free(bzip2->window, BZIP2_WINDOW_BYTES);
    free(bzip2);
}

static bool begin_bzip2(struct bzip2 *bzip2, size_t input_bytes)
{
    if (!bzip2->window && input_bytes >= BZIP2_LONG_INPUT_BYTES)
        bzip2->window = pages_alloc(BZIP2_WINDOW_BYTES);
    bzip2->stream =
        (bz_stream){.bzalloc = allocate_for_bzip2, .bzfree = free_for_bzip2, .opaque = bzip2->window};
    return BZ2_bzDecompressInit(&bzip2->stream, 0, 0) == BZ_OK;
}

static enum codec_outcome step_bzip2(void *state, struct codec_step *step)
{
    bz_stream *stream = &((struct bzip2 *)state)->stream;
    if (!stream->state && !begin_bzip2(state, step->in.size))
        return CODEC_NO_MEMORY;
    stream->next_in = (char *)step->in.data;
    stream->avail_in = (unsigned)step->in.size;
    stream->next_out = (char *)step->out;
    stream->avail_out = (unsigned)step->room;
    const int result = BZ2_bzDecompress(stream);
    if (result < 0)
        return result == BZ_MEM_ERROR ? CODEC_NO_MEMORY : CODEC_DAMAGED;
    step->consumed = step->in.size - stream->avail_in;
    step->written = step->room - stream->avail_out;
    if (result != BZ_STREAM_END)
        return CODEC_GOES_ON;
    BZ2_bzDecompressEnd(stream);
    return CODEC_MEMBER_ENDS;
}

static size_t bzip2_window_bytes(const void *state)
{
    (void)state;
    return BZIP2_WINDOW_BYTES;
}

const struct codec codec_bzip2 = {begins_bzip2, create_bzip2, destroy_bzip2, step_bzip2, bzip2_window_bytes};

struct xz {
    lzma_stream stream;
    bool is_inside_member;
};

static bool begins_xz(struct span bytes)
{
    return span_starts_with(bytes, SPAN_LITERAL("\xfd\x37zXZ\0"));
}

static void *create_xz(void)
{
    return calloc(1, sizeof(struct xz));
}

static void destroy_xz(void *state)
{
    lzma_end(&((struct xz *)state)->stream);
    free(state);
}

static enum codec_outcome step_xz(void *state, struct codec_step *step)
{
    struct xz *xz = state;
    lzma_stream *stream = &xz->stream;
    /* No encoder makes a dictionary of more than 1.5 GiB. */
    if (!xz->is_inside_member && lzma_stream_decoder(stream, 2 * GIB, 0) != LZMA_OK)
        return CODEC_NO_MEMORY;
    stream->next_in = step->in.data;
    stream->avail_in = step->in.size;
    stream->next_out = step->out;
    stream->avail_out = step->room;
    const lzma_ret result = lzma_code(stream, LZMA_RUN);
    step->consumed = step->in.size - stream->avail_in;
    step->written = step->room - stream->avail_out;
    xz->is_inside_member = result == LZMA_OK || result == LZMA_BUF_ERROR;
    if (xz->is_inside_member)
        return CODEC_GOES_ON;
    return result == LZMA_STREAM_END  ? CODEC_MEMBER_ENDS
           : result == LZMA_MEM_ERROR ? CODEC_NO_MEMORY
                                      : CODEC_DAMAGED;
}

static size_t xz_window_bytes(const void *state)
{
    return lzma_memusage(&((const struct xz *)state)->stream);
}

const struct codec codec_xz = {begins_xz, create_xz, destroy_xz, step_xz, xz_window_bytes};
