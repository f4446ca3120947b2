/* The responses of a WARC file and the conversions of a WET file as records. */
#ifndef UPEND_INPUT_WARC_H
#define UPEND_INPUT_WARC_H
#include "input/http.h"
#include "input/page.h"
#include "input/reading.h"

/* One per thread. Starts zeroed. */
struct warc_parser {
    struct http_decoder http;
    struct buffer names; /* The id and the URL. */
};

struct warc_record {
    struct span bytes; /* What warc_find_end found. */
    uint8_t line_end;
    bool ends_file;

    /* Set by warc_parse. */
    bool is_not_text;
    uint64_t oversized_bytes; /* Of a body that is too large once unpacked; else 0. */
    struct span leftover;     /* Stray bytes after a sound record; else empty. */
};

/* A bad record gives UPEND_ERR_INPUT with the cause. The result lasts until the next call. */
UPEND_MUST_CHECK enum upend_status warc_parse(struct warc_parser *parser, struct page_reader *pages,
                                              const struct reading *reading, struct warc_record *record,
                                              struct parsed *parsed, struct upend_error *err);

UPEND_MUST_CHECK enum upend_status warc_fail_stray_bytes(size_t size, struct upend_error *err);

/* What the headers at the start of a record that is too large to keep say of it. */
enum oversized warc_judge_oversized(struct span start, uint8_t line_end);

void warc_parser_free(struct warc_parser *parser);

#endif
