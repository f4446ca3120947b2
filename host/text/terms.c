#include "text/terms.h"

#include "base/utf8.h"

void term_reader_begin(struct term_reader *reader, struct span text)
{
    reader->text = text;
    reader->next_token = reader->tokenizer.count = 0;
}

enum upend_status term_reader_next(struct term_reader *reader, struct span *term, struct upend_error *err)
{
    struct tokenizer *tokenizer = &reader->tokenizer;
    do {
        for (; reader->next_token == tokenizer->count; reader->next_token = 0) {
            *term = (struct span){0};
            if (!reader->text.size)
                return UPEND_OK;
            TRY(tokenizer_next(tokenizer, &reader->text, err));
        }
        *term = tokenizer_spelling(tokenizer, reader->next_token++);
        if (term->size <= UPEND_TERM_MAX_BYTES)
            TRY(analyzer_term(tokenizer->analyzer, *term, &reader->scratch, term, err));
        reader->long_tokens += term->size > UPEND_TERM_MAX_BYTES;
    } while (!term->size || term->size > UPEND_TERM_MAX_BYTES);
    return UPEND_OK;
}

void term_reader_free(struct term_reader *reader)
{
    tokenizer_free(&reader->tokenizer);
    buffer_free(&reader->scratch);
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

    struct term_reader reader = {0};
    tokenizer_init(&reader.tokenizer, analyzer);
    struct buffer padded = {0};
    buffer_append(&padded, text, text_bytes);
    term_reader_begin(&reader, buffer_span(&padded));
    enum upend_status status = buffer_check(&padded, "the text", err);
    for (struct span term;
         status == UPEND_OK && (status = term_reader_next(&reader, &term, err)) == UPEND_OK && term.data;)
        receive(context, (const char *)term.data, term.size);
    buffer_free(&padded);
    term_reader_free(&reader);
    return status;
}
