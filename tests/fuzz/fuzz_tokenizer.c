/* The input's first byte chooses a cut, and the rest is text. Each analyzer must find the same tokens at
 * every SIMD level and on both sides of the cut, and english those that its rules find without the masks. */
#include "base/utf8.h"
#include "text/term_maker.h"
#include "text/tokenizer.h"
#include "text/word_rules.h"
#include <assert.h>
#include <stdlib.h>

static void append_place(struct buffer *places, const uint8_t *start, size_t size)
{
    buffer_append(places, &(struct span){start, size}, sizeof(struct span));
}

static void append_tokens(const struct analyzer *analyzer, struct span text, struct buffer *places)
{
    struct tokenizer tokenizer;
    struct term_maker maker = {.analyzer = analyzer};
    struct upend_error err;
    tokenizer_init(&tokenizer, analyzer);
    while (text.size) {
        const uint8_t *window = text.data;
        enum upend_status status = tokenizer_next(&tokenizer, &text, &err);
        assert(status == UPEND_OK);
        for (size_t i = 0; i < tokenizer.count; i++) {
            struct span term = tokenizer_spelling(&tokenizer, i);
            assert(term.size && window + tokenizer.ends[i] <= text.data);
            append_place(places, window + tokenizer.starts[i], term.size);
            if (term.size <= UPEND_TERM_MAX_BYTES)
                status = term_make(&maker, term, &term, &err);
            assert(status == UPEND_OK && utf8_valid_bytes(term) == term.size);
        }
    }
    term_maker_free(&maker);
    tokenizer_free(&tokenizer);
}

static void check(const struct upend_analysis *analysis, struct span text, size_t from)
{
    struct analyzer analyzer = {0};
    struct upend_error err;
    const enum upend_status status = analyzer_open(&analyzer, analysis, &err);
    assert(status == UPEND_OK);
    struct buffer expected = {0}, actual = {0};
    setenv("UPEND_TUNING", "simd=0", 1);
    if (analyzer.kind == ANALYZER_ENGLISH)
        for (struct span rest = text, token; (token = word_rules_next(&rest)).size;)
            append_place(&expected, token.data, token.size);
    else
        append_tokens(&analyzer, text, &expected);

    const size_t cut = analyzer_next_cut(&analyzer, text, from);
    const char *const tunings[] = {"simd=0", "simd=1", "simd=2"};
    for (size_t level = 0; level < COUNT_OF(tunings); level++) {
        setenv("UPEND_TUNING", tunings[level], 1);
        actual.size = 0;
        append_tokens(&analyzer, span_head(text, cut), &actual);
        append_tokens(&analyzer, span_after(text, cut), &actual);
        assert(span_equal(buffer_span(&actual), buffer_span(&expected)));
    }
    buffer_free(&expected);
    buffer_free(&actual);
    analyzer_close(&analyzer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    static const struct upend_analysis analyses[] = {{.analyzer = "standard", .stemmer = "russian"},
                                                     {.analyzer = "whitespace"},
                                                     {.analyzer = "english"},
                                                     {.analyzer = "chinese"}};
    struct buffer text = {0};
    buffer_append(&text, data + 1, size - 1);
    utf8_blank_invalid(text.data, text.size);
    for (size_t i = 0; i < COUNT_OF(analyses); i++)
        check(&analyses[i], buffer_span(&text), text.size * data[0] / 256);
    buffer_free(&text);
    return 0;
}
