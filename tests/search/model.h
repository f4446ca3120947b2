/* A corpus as rows of tokens, a naive scorer that scans them, and an index of the same in any number of
 * segments. A word is a number, and its term is that number in decimal, so that prefixes come naturally. */
#ifndef UPEND_TESTS_SEARCH_MODEL_H
#define UPEND_TESTS_SEARCH_MODEL_H
#include "search/searcher.h"

enum { MODEL_WORDS = 400, STOP_WORD = -1 /* It takes a position, and is no part of the length. */ };

struct model_document {
    size_t token_count;
    int16_t *tokens;
};

struct model {
    size_t count;
    struct model_document *documents;
};

/* With each document's tokens all 0, for the caller to fill in. */
void model_add(struct model *model, size_t token_count);
void model_free(struct model *model);

/* Lasts for ever. */
struct span model_term(unsigned word);

/* Writes an index to a new folder. Each segment ends at one of `ends`, the last at model->count. */
void model_write(const struct model *model, const char *folder, const size_t *ends, size_t segment_count,
                 bool has_positions);

/* Sets each document's score, or NAN where it does not match. */
void model_score(const struct model *model, const struct query *query, double k1, double b, double *scores);

#endif
