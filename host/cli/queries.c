/* The commands that answer a question about an index. */
#include "commands.h"
#include "console.h"
#include <inttypes.h>

enum exit_status run_query(const struct options *options, query_fn *query)
{
    struct upend_error err;
    struct upend_index *index;
    enum upend_status status = upend_index_open(options->arguments.items[0], &index, &err);
    if (status == UPEND_OK)
        status = query(index, options, &err);
    upend_index_close(index);
    return console_outcome(status, &err);
}

/* printf would take four fifths of a long list's time. */
static void print_number(char separator, uint64_t number)
{
    char digits[20], *at = digits;
    do
        *at++ = (char)('0' + number % 10);
    while (number /= 10);
    putchar_unlocked(separator);
    while (at > digits)
        putchar_unlocked(*--at);
}

static void print_posting(void *context, const struct upend_posting *posting)
{
    (void)context;
    upend_print_name(stdout, posting->document, posting->document_bytes);
    print_number('\t', posting->count);
    for (uint64_t i = 0; posting->positions && i < posting->count; i++)
        print_number(i ? ',' : '\t', posting->positions[i]);
    putchar_unlocked('\n');
}

static enum upend_status lookup(const struct upend_index *index, const struct options *options,
                                struct upend_error *err)
{
    return upend_index_lookup(index, options->arguments.items[1], print_posting, NULL, err);
}

enum exit_status run_lookup(struct options *options)
{
    return run_query(options, lookup);
}

static void print_text(void *context, const char *text, size_t text_bytes)
{
    (void)context;
    (void)fwrite_unlocked(text, 1, text_bytes, stdout);
}

static enum upend_status show(const struct upend_index *index, const struct options *options,
                              struct upend_error *err)
{
    return upend_index_show(index, options->arguments.items[1], true, print_text, NULL, err);
}

enum exit_status run_show(struct options *options)
{
    return run_query(options, show);
}

struct top_listing {
    bool is_json;
    size_t count;
};

static void print_common_term(void *context, const char *term, size_t term_bytes, uint64_t tokens,
                              uint64_t documents)
{
    struct top_listing *listing = context;
    if (listing->is_json) {
        printf("%s{\"term\":", listing->count++ ? "," : "");
        upend_print_json_string(stdout, term, term_bytes);
        printf(",\"tokens\":%" PRIu64 ",\"documents\":%" PRIu64 "}", tokens, documents);
    } else {
        (void)fwrite(term, 1, term_bytes, stdout);
        printf("\t%" PRIu64 "\t%" PRIu64 "\n", tokens, documents);
    }
}

static enum upend_status stats(const struct upend_index *index, const struct options *options,
                               struct upend_error *err)
{
    const struct upend_index_stats stats = upend_index_stats(index);
    const char *const names[] = {"documents", "terms", "postings", "tokens", "bytes", "segments"};
    const uint64_t values[] = {stats.documents, stats.terms, stats.postings,
                               stats.tokens,    stats.bytes, stats.segments};
    printf("%s", options->json ? "{" : "");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        printf(options->json ? "\"%s\":%" PRIu64 "," : "%s\t%" PRIu64 "\n", names[i], values[i]);
    printf(options->json ? "\"analyzer\":\"%s\"" : "analyzer\t%s\n", stats.analyzer);
    if (*stats.stemmer)
        printf(options->json ? ",\"stemmer\":\"%s\"" : "stemmer\t%s\n", stats.stemmer);
    const char *const lists[] = {"stopwords", "user_words"};
    const uint64_t sizes[] = {stats.stopwords, stats.user_words};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        if (sizes[i])
            printf(options->json ? ",\"%s\":%" PRIu64 : "%s\t%" PRIu64 "\n", lists[i], sizes[i]);
    const char *const features[] = {"has_positions", "has_text"};
    const bool are_present[] = {stats.has_positions, stats.has_text};
    for (size_t i = 0; i < sizeof features / sizeof *features; i++)
        printf(options->json ? ",\"%s\":%s" : "%s\t%s\n", features[i], are_present[i] ? "true" : "false");
    if (options->top) {
        printf("%s", options->json ? ",\"top\":[" : "\nterm\ttokens\tdocuments\n");
        const enum upend_status status = upend_index_top(index, options->top, print_common_term,
                                                         &(struct top_listing){options->json, 0}, err);
        if (status != UPEND_OK)
            return status;
        printf("%s", options->json ? "]" : "");
    }
    printf("%s", options->json ? "}\n" : "");
    return UPEND_OK;
}

enum exit_status run_stats(struct options *options)
{
    return run_query(options, stats);
}

static enum upend_status verify(const struct upend_index *index, const struct options *options,
                                struct upend_error *err)
{
    const enum upend_status status = upend_index_verify(index, &options->work, err);
    const struct upend_index_stats stats = upend_index_stats(index);
    if (status == UPEND_OK && !options->quiet)
        printf("%s: ok, %s bytes checked\n", options->arguments.items[0], grouped(stats.bytes).text);
    return status;
}

enum exit_status run_verify(struct options *options)
{
    return run_query(options, verify);
}
