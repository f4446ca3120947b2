/* The text of a web page or another document that may have its own encoding and markup. */
#ifndef UPEND_INPUT_PAGE_H
#define UPEND_INPUT_PAGE_H
#include "input/markup.h"
#include "input/transcode.h"

struct page {
    struct span bytes; /* Padded. */
    enum markup markup;
    const char *served_encoding; /* From its HTTP header; else NULL. */
    bool is_cut;                 /* The crawler kept only its start, which may end within a character. */
};

/* One per thread. Starts zeroed. */
struct page_reader {
    struct encoding encoding; /* The file's. Set this and the next two before reading its pages. */
    bool is_raw;              /* Pages are not yet decoded. */
    bool separates_invalid_bytes;
    struct buffer text; /* Empty it for each document. */
    struct buffer decoded;
    struct transcoders transcoders;
};

/* Appends the page's text to reader->text, as valid UTF-8. UPEND_ERR_INPUT rejects the document. */
UPEND_MUST_CHECK enum upend_status page_read(struct page_reader *reader, struct page page,
                                             struct upend_error *err);

void page_reader_free(struct page_reader *reader);

#endif
