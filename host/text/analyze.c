/* upend_analyze: the tokenizer and the analyzer, without a dictionary. */
#include "base/utf8.h"
#include "text/tokenizer.h"

static enum upend_status pass_terms(struct tokenizer *tokenizer, struct span text, struct buffer *scratch,
                                    upend_term_fn *receive, void *context, struct upend_error *err)
{
    while (text.size) {
        TRY(tokenizer_next(tokenizer, &text, err));
        for (size_t i = 0; i < tokenizer->count; i++) {
            struct span term = tokenizer_spelling(tokenizer, i);
            if (term.size <= UPEND_TERM_MAX_BYTES)
                TRY(analyzer_term(tokenizer->analyzer, term, scratch, &term, err));
            if (term.size && term.size <= UPEND_TERM_MAX_BYTES)
                receive(context, (const char *)term.data, term.size);
        }
    }
    return UPEND_OK;
}

enum upend_status upend_analyze(const char *analyzer_name, const char *text, size_t text_bytes,
                                upend_term_fn *receive, void *context, struct upend_error *err)
{
    const struct analyzer *analyzer;
    TRY(analyzer_find(analyzer_name, &analyzer, err));
    if (text_bytes > UINT32_MAX / 2)
        return FAIL(err, UPEND_ERR_INPUT, "the text is longer than 2 GiB; analyze it in parts");
    const size_t valid_bytes = utf8_valid_bytes((struct span){(const uint8_t *)text, text_bytes});
    if (valid_bytes < text_bytes)
        return FAIL(err, UPEND_ERR_INPUT, "byte %zu is not valid UTF-8; convert the text with iconv",
                    valid_bytes + 1);

    struct tokenizer tokenizer;
    tokenizer_init(&tokenizer, analyzer);
    struct buffer padded = {0}, scratch = {0};
    buffer_append(&padded, text, text_bytes);
    enum upend_status status = buffer_check(&padded, "the text", err);
    if (status == UPEND_OK)
        status = pass_terms(&tokenizer, buffer_span(&padded), &scratch, receive, context, err);
    buffer_free(&padded);
    buffer_free(&scratch);
    tokenizer_free(&tokenizer);
    return status;
}
