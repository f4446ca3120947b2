#include "text/stop_list.h"

#include "base/utf8.h"
#include "text/term_maker.h"
#include "text/tokenizer.h"
#include <stdlib.h>
#include <unicode/uchar.h>

struct parsing {
    struct analyzer analyzer;
    struct tokenizer tokenizer;
    struct term_maker maker;
    struct buffer words; /* Each followed by LF. */
    struct buffer sorted;
};

/* An entry stands for the token that it holds, whatever quotes surround it. One that holds several
 * would stop words that it does not name, so it is left out. */
static enum upend_status add_entry(struct parsing *parsing, struct span entry, struct upend_error *err)
{
    if (entry.size > UPEND_TERM_MAX_BYTES)
        return UPEND_OK;
    struct tokenizer *tokenizer = &parsing->tokenizer;
    TRY(tokenizer_next(tokenizer, &entry, err));
    if (!tokenizer->count || entry.size)
        return UPEND_OK;
    struct span spelling = tokenizer_spelling(tokenizer, 0), folded;
    for (size_t i = 1; i < tokenizer->count; i++) {
        /* Without its segmenter, the chinese analyzer gives a word's characters one by one. */
        if (parsing->analyzer.kind != ANALYZER_CHINESE || tokenizer->starts[i] != tokenizer->ends[i - 1])
            return UPEND_OK;
        spelling.size += tokenizer_spelling(tokenizer, i).size;
    }
    TRY(term_fold(&parsing->maker, spelling, &folded, err));
    if (folded.size) {
        buffer_append_span(&parsing->words, folded);
        buffer_append_byte(&parsing->words, '\n');
    }
    return UPEND_OK;
}

/* White space, and commas and semicolons in their Western and Chinese forms, unless terms hold them. */
static bool separates_entries(enum analyzer_kind kind, int32_t character)
{
    if (kind == ANALYZER_WHITESPACE)
        return character < 0x80 && is_ascii_space((uint8_t)character);
    return u_isUWhiteSpace(character) || character == ',' || character == ';' || character == 0x3001 ||
           character == 0xff0c || character == 0xff1b;
}

static enum upend_status add_line(struct parsing *parsing, struct span line, struct upend_error *err)
{
    struct span rest = span_split(&line, '|');
    while (rest.size && rest.data[0] != '#') {
        size_t size = 0, next = 0;
        while (size < rest.size && !separates_entries(parsing->analyzer.kind, utf8_next(rest, &next)))
            size = next;
        TRY(add_entry(parsing, span_head(rest, size), err));
        rest = span_after(rest, next);
    }
    return UPEND_OK;
}

static int compare_words(const void *a, const void *b)
{
    return span_compare(*(const struct span *)a, *(const struct span *)b);
}

static enum upend_status parse(struct parsing *parsing, struct span text, struct buffer *list,
                               struct upend_error *err)
{
    while (text.size)
        TRY(add_line(parsing, span_split(&text, '\n'), err));
    for (struct span rest = buffer_span(&parsing->words); rest.size;) {
        const struct span word = span_split(&rest, '\n');
        buffer_append(&parsing->sorted, &word, sizeof word);
    }
    struct span *words = BUFFER_ITEMS(&parsing->sorted, struct span);
    const size_t count = BUFFER_COUNT(&parsing->sorted, struct span);
    if (count)
        qsort(words, count, sizeof *words, compare_words);
    for (size_t i = 0; i < count; i++)
        if (!i || !span_equal(words[i - 1], words[i]))
            buffer_append(list, words[i].data, words[i].size + 1);
    list->failed |= parsing->words.failed || parsing->sorted.failed;
    return buffer_check(list, "the stop words", err);
}

enum upend_status stop_list_parse(enum analyzer_kind kind, struct span text, struct buffer *list,
                                  struct upend_error *err)
{
    struct parsing parsing = {.analyzer.kind = kind, .maker.analyzer = &parsing.analyzer};
    tokenizer_init(&parsing.tokenizer, &parsing.analyzer);
    const enum upend_status status = parse(&parsing, text, list, err);
    tokenizer_free(&parsing.tokenizer);
    term_maker_free(&parsing.maker);
    buffer_free(&parsing.words);
    buffer_free(&parsing.sorted);
    return status;
}
