/* HTTP responses as crawlers store them. Some keep the header but undo what it says of the body, so a body
 * counts as chunked or compressed only if it is. */
#ifndef UPEND_INPUT_HTTP_H
#define UPEND_INPUT_HTTP_H
#include "base/buffer.h"

/* Absent where the header has no such line. */
struct http_response {
    struct span content_type, content_encoding, transfer_encoding;
    struct span body;
};

/* `message` is padded. Without a status line, all of it is the body. */
struct http_response http_parse(struct span message, uint8_t line_end);

/* One per thread. Starts zeroed. */
struct http_decoder {
    struct buffer joined, unpacked;
    const struct codec *codec; /* Of `state`, which is ready for a new member; else NULL. */
    void *state;
};

struct http_limits {
    bool is_cut;      /* The crawler kept only the start, so whatever can be decoded is all there is. */
    size_t max_bytes; /* A larger body is measured, up to just past `measured_bytes`, but not kept. */
    uint64_t measured_bytes;
};

/* Makes response->body the padded content, which lasts until the next call, and sets *bytes to its size. If
 * that is above max_bytes, the body is not all there. UPEND_ERR_INPUT rejects the record. */
UPEND_MUST_CHECK enum upend_status http_decode(struct http_decoder *decoder, struct http_response *response,
                                               struct http_limits limits, uint64_t *bytes,
                                               struct upend_error *err);

void http_decoder_free(struct http_decoder *decoder);

#endif
