#include "output/compressor.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <zstd.h>

enum { GZIP_LEVEL = 2, ZSTD_LEVEL = 1 };

struct gzip_state {
    struct isal_zstream stream;
    uint8_t work[ISAL_DEF_LVL2_DEFAULT];
};

static bool run_gzip(struct compressor *compressor, struct span in, uint8_t *out, size_t *size)
{
    if (!compressor->gzip && !(compressor->gzip = calloc(1, sizeof *compressor->gzip)))
        return false;
    struct isal_zstream *stream = &compressor->gzip->stream;
    isal_deflate_stateless_init(stream);
    stream->level = GZIP_LEVEL;
    stream->level_buf = compressor->gzip->work;
    stream->level_buf_size = sizeof compressor->gzip->work;
    stream->gzip_flag = IGZIP_GZIP;
    stream->end_of_stream = 1;
    stream->next_in = (uint8_t *)in.data;
    stream->avail_in = (uint32_t)in.size;
    stream->next_out = out;
    stream->avail_out = (uint32_t)*size;
    const bool done = isal_deflate_stateless(stream) == COMP_OK;
    *size = stream->total_out;
    return done;
}

static bool run_zstd(struct compressor *compressor, struct span in, uint8_t *out, size_t *size)
{
    if (!compressor->zstd && !(compressor->zstd = ZSTD_createCCtx()))
        return false;
    ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
    ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_checksumFlag, 1);
    *size = ZSTD_compress2(compressor->zstd, out, *size, in.data, in.size);
    return !ZSTD_isError(*size);
}

enum upend_status compressor_run(struct compressor *compressor, enum upend_compression compression,
                                 struct buffer *bytes, struct upend_error *err)
{
    if (compression == UPEND_COMPRESS_NONE)
        return UPEND_OK;
    /* Both formats store what they cannot shrink, at a cost of a few bytes a block. */
    size_t size = bytes->size + bytes->size / 128 + 1024;
    uint8_t *out = buffer_reserve(&compressor->scratch, size);
    if (!out || !(compression == UPEND_COMPRESS_GZIP ? run_gzip : run_zstd)(compressor, buffer_span(bytes),
                                                                            out, &size))
        return FAIL_MEMORY(err, "compressing the output");
    bytes->size = 0;
    buffer_append(bytes, out, size);
    return buffer_check(bytes, "compressing the output", err);
}

void compressor_free(struct compressor *compressor)
{
    free(compressor->gzip);
    ZSTD_freeCCtx(compressor->zstd);
    buffer_free(&compressor->scratch);
}

const char *compression_suffix(enum upend_compression compression)
{
    return compression == UPEND_COMPRESS_GZIP ? ".gz" : compression == UPEND_COMPRESS_ZSTD ? ".zst" : "";
}
