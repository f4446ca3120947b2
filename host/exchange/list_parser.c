#include "exchange/list_parser.h"

#include "base/utf8.h"
#include <inttypes.h>

/* Takes postings as protobuf's writers lay out nearly all: a gap of up to three bytes, then a tf of one. The
 * size of a posting tells which bits of its word are fixed, so no branch depends on the gap. */
static void take_plain_postings(struct list_parser *parser, struct cursor *cursor)
{
    static const struct {
        uint64_t mask, frame, gap_mask;
    } shapes[] = {
        {0x000080ff80ffffff, 0x0000001000080400 | LIST_POSTING, 0x7f},
        {0x0080ff8080ffffff, 0x0000100080080500 | LIST_POSTING, 0x7f7f},
        {0x80ff808080ffffff, 0x0010008080080600 | LIST_POSTING, 0x7f7f7f},
        {0, 1, 0},
    };
    struct list_facts *facts = &parser->facts;
    uint64_t entries[BLOCK_POSTINGS], document = facts->last_document, tokens = 0;
    const uint8_t *at = cursor->at;
    for (size_t count = BLOCK_POSTINGS; count == BLOCK_POSTINGS;) {
        for (count = 0; count < BLOCK_POSTINGS; count++) {
            const uint64_t word = load_u64(at);
            const size_t size = at[1], shape = size & 3;
            const uint64_t spread = word >> 24 & shapes[shape].gap_mask,
                           tf = word >> (40 + 8 * shape % 24) & 0x7f;
            const uint64_t gap = (spread & 0x7f) | (spread >> 1 & 0x3f80) | (spread >> 2 & 0x1fc000);
            if ((word & shapes[shape].mask) != shapes[shape].frame || size + 2 > (size_t)(cursor->end - at) ||
                !gap || !tf || document + gap > CIFF_MAX)
                break;
            at += size + 2;
            document += gap;
            tokens += tf;
            entries[count] = document << 32 | tf;
        }
        list_add_packed(&parser->encoder, entries, count);
        facts->postings += count;
    }
    cursor->at = at;
    facts->last_document = document;
    facts->tokens += tokens;
}

static enum upend_status take_posting(struct list_parser *parser, struct span bytes, uint64_t offset,
                                      struct upend_error *err)
{
    struct list_facts *facts = &parser->facts;
    uint64_t gap = 0, tf = 0;
    struct cursor cursor = cursor_over(bytes);
    while (cursor_left(&cursor) && !cursor.failed) {
        const struct field field = field_next(&cursor);
        if (field.tag == POSTING_GAP)
            gap = field.number;
        else if (field.tag == POSTING_TF)
            tf = field.number;
        else
            cursor.failed |= !tag_is_extension(field.tag, POSTING_TF);
    }
    const char *fault = cursor.failed ? "is damaged"
                        : gap > CIFF_MAX - facts->last_document
                            ? "has a docid that is negative, or passes 31 bits"
                        : !gap && facts->postings ? "repeats the docid before it"
                        : !tf                     ? "has a tf of 0"
                        : tf > CIFF_MAX           ? "has a tf that is negative, or passes 31 bits"
                                                  : NULL;
    if (fault)
        return FAIL_CIFF(parser->file, offset, err, "a posting of the term %s %s",
                         quoted(buffer_span(&parser->term)).text, fault);
    facts->last_document += gap;
    facts->postings++;
    facts->tokens += tf;
    list_add(&parser->encoder, (uint32_t)facts->last_document, tf);
    return UPEND_OK;
}

static enum upend_status check_list(const struct list_parser *parser, struct upend_error *err)
{
    const struct list_facts *facts = &parser->facts;
    const struct span term = buffer_span(&parser->term);
    TRY(buffer_check(&parser->term, "a term", err));
    if (!term.size && facts->has_extension)
        return FAIL_CIFF(parser->file, facts->offset, err,
                         "a postings list has an unknown field and no term");
    if (!utf8_is_ascii(term) && utf8_valid_bytes(term) < term.size)
        return FAIL_CIFF(parser->file, facts->offset, err, "the term %s is not UTF-8", quoted(term).text);
    if (facts->stated_postings && facts->stated_postings != facts->postings)
        return FAIL_CIFF(parser->file, facts->offset, err,
                         "the term %s has a df of %" PRId64 ", but %" PRIu64 " postings", quoted(term).text,
                         (int64_t)facts->stated_postings, facts->postings);
    if (facts->stated_tokens && facts->stated_tokens != facts->tokens)
        return FAIL_CIFF(parser->file, facts->offset, err,
                         "the term %s has a cf of %" PRId64 ", but its postings add up to %" PRIu64,
                         quoted(term).text, (int64_t)facts->stated_tokens, facts->tokens);
    return UPEND_OK;
}

enum upend_status list_parser_take(struct list_parser *parser, struct span *bytes, uint64_t offset,
                                   bool ends_message, struct upend_error *err)
{
    struct list_facts *facts = &parser->facts;
    const uint8_t *first = bytes->data;
    struct cursor cursor = cursor_over(*bytes);
    for (;;) {
        if (cursor_left(&cursor) && *cursor.at == LIST_POSTING)
            take_plain_postings(parser, &cursor);
        *bytes = (struct span){cursor.at, cursor_left(&cursor)};
        if (!bytes->size)
            return ends_message ? check_list(parser, err) : UPEND_OK;

        const uint64_t field_offset = offset + (uint64_t)(cursor.at - first);
        const struct field field = field_next(&cursor);
        if (cursor.failed && !ends_message && bytes->size <= LIST_FIELD_MAX_BYTES)
            return UPEND_OK;
        if (cursor.failed || cursor.at - bytes->data > LIST_FIELD_MAX_BYTES)
            return FAIL_CIFF(parser->file, field_offset, err,
                             "a field of a postings list is damaged, or passes the limit of 1 MiB");
        if (field.tag == LIST_TERM) {
            parser->term.size = 0;
            buffer_append_padded(&parser->term, field.bytes);
        } else if (field.tag == LIST_DF) {
            facts->stated_postings = field.number;
        } else if (field.tag == LIST_CF) {
            facts->stated_tokens = field.number;
        } else if (field.tag == LIST_POSTING) {
            TRY(take_posting(parser, field.bytes, field_offset, err));
        } else if (tag_is_extension(field.tag, LIST_POSTING)) {
            facts->has_extension = true;
        } else {
            return FAIL_CIFF(
                parser->file, field_offset, err,
                "this is no field of a postings list; it is damaged, or the header's count of lists is");
        }
    }
}

void list_parser_free(struct list_parser *parser)
{
    buffer_free(&parser->term);
    list_encoder_free(&parser->encoder);
}
