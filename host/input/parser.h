/* Turns blocks into records. */
#ifndef UPEND_INPUT_PARSER_H
#define UPEND_INPUT_PARSER_H
#include "input/framing.h"
#include "input/warc.h"

/* Borrowed for the call. Texts are padded, and valid UTF-8 in all formats but FORMAT_BYTE_LINES. */
struct record {
    struct place place;
    struct span id; /* Empty if its place names it. */
    const struct span *texts;
    size_t text_count;
    struct span verbatim; /* Of a plain file: the bytes that this part stands for. Else absent. */
    struct span url;      /* Of a crawled page; else empty. */
    bool continues;       /* More text of the document before, which may have gone to another thread. */
};

struct record_sink {
    /* UPEND_ERR_INPUT rejects the record, with the message as the cause. */
    enum upend_status (*take)(void *context, const struct record *record, struct upend_error *err);
    void *context;
};

/* One per thread. Set `reading` and `sink`, and zero the rest. */
struct parser {
    const struct reading *reading;
    struct record_sink sink;
    struct jsonl_parser json;
    struct page_reader pages;
    struct warc_parser warc;
    struct buffer scratch;
    bool is_spoiled; /* The plain file in hand is rejected, so its other blocks are passed over. */
};

/* Counts on from notes->lines. May overwrite any block but one of plain text. */
UPEND_MUST_CHECK enum upend_status parser_read(struct parser *parser, const struct layout *layout,
                                               const struct block *block, struct split_notes *notes,
                                               struct upend_error *err);

/* For records that come parsed. Passes one to the sink, or with UPEND_ERR_INPUT rejects it for the cause in
 * `err`. Any other failure is returned. */
UPEND_MUST_CHECK enum upend_status parser_deliver(struct parser *parser, const struct layout *layout,
                                                  uint64_t line, enum upend_status status,
                                                  const struct parsed *parsed, struct split_notes *notes,
                                                  struct upend_error *err);

/* For a record above reading->line_max_bytes: a reject if no budget would do, else a failure of the job. */
enum upend_status parser_fail_oversized(const struct reading *reading, uint32_t file, enum format format,
                                        uint64_t bytes, struct upend_error *err);

void parser_free(struct parser *parser);

#endif
