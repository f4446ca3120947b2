/* Turns a PostingsList message, whole or piece by piece, into one of upend's lists. */
#ifndef UPEND_EXCHANGE_LIST_PARSER_H
#define UPEND_EXCHANGE_LIST_PARSER_H
#include "exchange/ciff_file.h"
#include "index/list_encoder.h"

/* Of one field of a list, so of its term. It bounds what must be at hand. */
enum { LIST_FIELD_MAX_BYTES = 1 << 20 };

struct list_facts {
    uint64_t offset; /* Of the message. */
    uint64_t postings, tokens, last_document;
    uint64_t stated_postings, stated_tokens; /* 0 where they are left out. */
    bool has_extension;
};

/* Set `file` and zero the rest. It serves list after list. */
struct list_parser {
    const struct ciff_file *file;
    struct list_facts facts;
    struct buffer term;
    struct list_encoder encoder; /* Has the postings, under the file's docids. The caller finishes it. */
};

static inline void list_parser_begin(struct list_parser *parser, uint64_t offset)
{
    parser->facts = (struct list_facts){.offset = offset};
    parser->term.size = 0;
}

/* Takes whole fields off the padded *bytes, which begin at `offset` in the file. If they end the message, it
 * takes all and checks the list. */
UPEND_MUST_CHECK enum upend_status list_parser_take(struct list_parser *parser, struct span *bytes,
                                                    uint64_t offset, bool ends_message,
                                                    struct upend_error *err);

void list_parser_free(struct list_parser *parser);

#endif
