/* Compresses pieces of a part, each as a gzip member or a zstd frame of its own, so that threads
 * need not wait for each other. Readers of both formats join the pieces. */
#ifndef UPEND_OUTPUT_COMPRESSOR_H
#define UPEND_OUTPUT_COMPRESSOR_H
#include "base/buffer.h"
#include "upend/text.h"

/* One per thread. Starts zeroed. */
struct compressor {
    struct gzip_state *gzip;
    struct ZSTD_CCtx_s *zstd;
    struct buffer scratch;
};

/* Replaces the bytes, at most 2 GiB, by their compressed form. */
UPEND_MUST_CHECK enum upend_status compressor_run(struct compressor *compressor,
                                                  enum upend_compression compression, struct buffer *bytes,
                                                  struct upend_error *err);
void compressor_free(struct compressor *compressor);

/* "", ".gz" or ".zst". */
const char *compression_suffix(enum upend_compression compression);

#endif
