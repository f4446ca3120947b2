/* An indexer too simple to be wrong, for tests to compare upend with. It shares no code with upend,
 * keeps every token in memory, and aborts when memory runs out. */
#ifndef UPEND_TESTS_NAIVE_NAIVE_H
#define UPEND_TESTS_NAIVE_NAIVE_H
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* A token that leaves no term comes with 0 bytes. */
typedef void naive_term_fn(void *context, const char *term, size_t term_bytes);

/* `analyzer` is "standard", "whitespace" or "english". Bytes that are not UTF-8 separate words. Returns the
 * number of tokens that were too long. */
uint64_t naive_analyze(const char *analyzer, const char *text, size_t text_bytes, naive_term_fn *receive,
                       void *context);

/* Its parts. The stemmer works in place, and returns the stem's size. */
void naive_english(const char *text, size_t text_bytes, naive_term_fn *receive, void *context);
size_t naive_porter(uint16_t *units, size_t count);

struct naive_document {
    char *name;
    char *text;
    size_t text_bytes;
    uint64_t length, next_position;
};

struct naive_posting {
    char *term;
    size_t term_bytes;
    size_t document;
    uint64_t count;
    uint64_t position; /* The first. */
};

/* Set `analyzer` and zero the rest. */
struct naive_index {
    const char *analyzer;
    struct naive_document *documents;
    struct naive_posting *postings; /* After naive_finish: by term, then by document. */
    uint64_t *positions;            /* After naive_finish: those of each posting in turn. */
    size_t document_count, posting_count, term_count;
    uint64_t token_count, long_token_count;
};

void naive_add(struct naive_index *index, const char *name, const char *text, size_t text_bytes);
void naive_finish(struct naive_index *index);
void naive_free(struct naive_index *index);

/* The options of `upend dump`, spelled as on its command line. */
struct naive_layout {
    const char *stage, *style, *order;
    unsigned parts;
};

/* Writes a finished index to layout.parts files. */
void naive_write(const struct naive_index *index, struct naive_layout layout, FILE *const *parts);

#endif
