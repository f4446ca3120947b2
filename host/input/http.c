#include "input/http.h"

#include "input/byte_masks.h"
#include "input/codec.h"
#include "input/headers.h"
#include "input/simdjson_bridge.h"
#include "input/syntax.h"

enum { UNPACK_STEP_BYTES = 256 << 10, STATUS_MAX_OFFSET = 32 };

/* Such as "HTTP/1.1 100 Continue", which the real response follows. */
static bool is_interim(struct span message)
{
    message.size = min_u64(message.size, STATUS_MAX_OFFSET);
    span_split(&message, ' ');
    return span_starts_with(message, SPAN_LITERAL("1"));
}

struct http_response http_parse(struct span message, uint8_t line_end)
{
    const struct span names[] = {SPAN_LITERAL("Content-Type"), SPAN_LITERAL("Content-Encoding"),
                                 SPAN_LITERAL("Transfer-Encoding")};
    struct span values[COUNT_OF(names)] = {0}, body = message;
    for (bool has_header = true; has_header && span_starts_folded(skip_spaces(body), "HTTP/");) {
        has_header = is_interim(skip_spaces(body));
        body = headers_read(skip_spaces(body), line_end, names, COUNT_OF(names), values);
        body = body.data ? body : span_after(message, message.size);
    }
    return (struct http_response){values[0], values[1], values[2], body};
}

static bool mentions(struct span value, const char *word)
{
    for (; value.size; value = span_after(value, 1))
        if (span_starts_folded(value, word))
            return true;
    return false;
}

/* False if `rest` does not begin with a line end. */
static bool take_line_end(struct span *rest)
{
    const size_t size = span_starts_with(*rest, SPAN_LITERAL("\r\n"))
                            ? 2
                            : rest->size && (rest->data[0] == '\n' || rest->data[0] == '\r');
    *rest = span_after(*rest, size);
    return size;
}

/* False unless the line holds a size, and after it at most blanks and extensions. */
static bool take_chunk_size(struct span *rest, uint64_t *size)
{
    const size_t digits = read_digits(*rest, 16, size);
    const uint8_t *end = rest->data + rest->size, *line_end = find_either(rest->data, end, '\r', '\n');
    const struct span after = skip_spaces(span_between(rest->data + digits, line_end));
    *rest = span_between(line_end, end);
    (void)take_line_end(rest);
    return digits && (!after.size || after.data[0] == ';');
}

/* False if the body is not in chunks. Once a chunk has proved it to be, it may break off anywhere. */
static bool join_chunks(struct span rest, bool is_cut, struct buffer *joined)
{
    joined->size = 0;
    for (bool is_proved = false; rest.size; is_proved = true) {
        uint64_t size;
        if (!take_chunk_size(&rest, &size))
            return is_proved && !skip_spaces(rest).size;
        if (!size)
            return is_proved || !skip_spaces(rest).size;
        const size_t kept = min_u64(size, rest.size);
        buffer_append_span(joined, span_head(rest, kept));
        rest = span_after(rest, kept);
        if (!rest.size)
            return is_proved || is_cut;
        if (!take_line_end(&rest))
            return false;
    }
    return true;
}

static const struct codec *codec_of(const struct http_response *response)
{
    const struct span body = response->body;
    if (codec_gzip.begins_member(body))
        return &codec_gzip;
    if (codec_zstd.begins_member(body))
        return &codec_zstd;
    /* The others have no signature to rely on, but they do not make valid UTF-8. */
    if (!mentions(response->content_encoding, "deflate") || simdjson_is_utf8(body.data, body.size))
        return NULL;
    return codec_zlib.begins_member(body) ? &codec_zlib : &codec_deflate;
}

static void drop_state(struct http_decoder *decoder)
{
    if (decoder->codec)
        decoder->codec->destroy(decoder->state);
    decoder->codec = NULL;
}

/* Sets *has_ended if the body ends with a member. */
static enum upend_status unpack(struct http_decoder *decoder, struct span in, struct http_limits limits,
                                uint64_t *bytes, bool *has_ended, struct upend_error *err)
{
    const struct codec *codec = decoder->codec;
    struct buffer *out = &decoder->unpacked;
    for (*bytes = out->size = 0; *bytes <= limits.measured_bytes;) {
        out->size = *bytes > limits.max_bytes ? 0 : out->size;
        struct codec_step step = {
            .in = in, .out = buffer_reserve(out, UNPACK_STEP_BYTES), .room = UNPACK_STEP_BYTES};
        const enum codec_outcome outcome = step.out ? codec->step(decoder->state, &step) : CODEC_NO_MEMORY;
        if (outcome == CODEC_NO_MEMORY)
            return FAIL_MEMORY(err, "a web page");
        if (outcome == CODEC_DAMAGED)
            return FAIL(err, UPEND_ERR_INPUT, "the compressed HTTP body is damaged");
        in = span_after(in, step.consumed);
        out->size += step.written;
        *bytes += step.written;
        *has_ended = outcome == CODEC_MEMBER_ENDS && (codec == &codec_deflate || !codec->begins_member(in));
        if (*has_ended)
            break;
        if (outcome == CODEC_GOES_ON && !step.consumed && !step.written)
            return limits.is_cut ? UPEND_OK
                                 : FAIL(err, UPEND_ERR_INPUT, "the compressed HTTP body is cut short");
    }
    return UPEND_OK;
}

enum upend_status http_decode(struct http_decoder *decoder, struct http_response *response,
                              struct http_limits limits, uint64_t *bytes, struct upend_error *err)
{
    if (mentions(response->transfer_encoding, "chunked") &&
        join_chunks(response->body, limits.is_cut, &decoder->joined))
        response->body = buffer_span(&decoder->joined);
    TRY(buffer_check(&decoder->joined, "a web page", err));
    *bytes = response->body.size;
    const struct codec *codec = codec_of(response);
    if (!codec && span_equal_folded(response->content_encoding, "br") &&
        !simdjson_is_utf8(response->body.data, response->body.size))
        return FAIL(err, UPEND_ERR_INPUT,
                    "the HTTP body is compressed with Brotli, which upend does not undo; crawl with "
                    "Accept-Encoding: gzip");
    if (!codec)
        return UPEND_OK;
    if (codec != decoder->codec) {
        drop_state(decoder);
        if (!(decoder->state = codec->create()))
            return FAIL_MEMORY(err, "a web page");
        decoder->codec = codec;
    }
    bool has_ended = false;
    const enum upend_status status = unpack(decoder, response->body, limits, bytes, &has_ended, err);
    /* A new state takes longer than a small body does, but a large body leaves a large window. */
    if (!has_ended || *bytes > UNPACK_STEP_BYTES)
        drop_state(decoder);
    response->body = buffer_span(&decoder->unpacked);
    return status;
}

void http_decoder_free(struct http_decoder *decoder)
{
    drop_state(decoder);
    buffer_free(&decoder->joined);
    buffer_free(&decoder->unpacked);
}
