/* Compares an analyzer's terms, at every SIMD level, with those that a test expects. */
#ifndef UPEND_TESTS_TEXT_TERMS_CHECK_H
#define UPEND_TESTS_TEXT_TERMS_CHECK_H
#include "naive/naive.h"
#include "support/scratch.h"
#include "support/simd_levels.h"
#include "text/tokenizer.h"

static inline void append_term(void *terms, const char *term, size_t term_bytes)
{
    if (!term_bytes)
        return;
    buffer_append(terms, term, term_bytes);
    buffer_append_byte(terms, '\n');
}

static inline void assert_terms(const char *name, struct span text, struct span expected)
{
    struct buffer actual = {0};
    struct upend_error err;
    for (unsigned level = 0; simd_choose(level); level++) {
        actual.size = 0;
        struct upend_analyzer *analyzer;
        assert_ok(upend_analyzer_open(&(struct upend_analysis){.analyzer = name}, &analyzer, &err));
        assert_ok(upend_analyze(analyzer, (const char *)text.data, text.size, append_term, &actual, &err));
        upend_analyzer_close(analyzer);
        assert_same_text(simd_tunings[level], buffer_span(&actual), expected);
    }
    buffer_free(&actual);
}

static inline void assert_naive_terms(const char *name, struct span text)
{
    struct buffer expected = {0};
    naive_analyze(name, (const char *)text.data, text.size, append_term, &expected);
    assert_terms(name, text, buffer_span(&expected));
    buffer_free(&expected);
}

/* Appends pieces, drawn from a few of those given, so that rare neighbours meet. */
static inline void append_mixture(struct buffer *text, const char *const *pieces, size_t piece_count,
                                  size_t count, uint64_t *random)
{
    const char *chosen[8];
    const size_t chosen_count = 2 + random_below(random, 7);
    for (size_t i = 0; i < chosen_count; i++)
        chosen[i] = pieces[random_below(random, piece_count)];
    while (count--)
        buffer_append_span(text, span_of(chosen[random_below(random, chosen_count)]));
}

#endif
