/* One posting for each token, sorted, and then equal ones added up. */
#include "basics.h"
#include "naive.h"

/* Makes room for one more item, by doubling whenever the count is a power of two. */
static void *grow(void *items, size_t count, size_t item_bytes)
{
    return count & (count - 1) ? items : must_have(realloc(items, (count ? 2 * count : 1) * item_bytes));
}

static void add_token(void *context, const char *term, size_t term_bytes)
{
    struct naive_index *index = context;
    const size_t document = index->document_count - 1;
    const uint64_t position = index->documents[document].next_position++;
    if (!term_bytes)
        return;
    char *copy = memcpy(must_have(malloc(term_bytes)), term, term_bytes);
    index->postings = grow(index->postings, index->posting_count, sizeof *index->postings);
    index->postings[index->posting_count++] = (struct naive_posting){copy, term_bytes, document, 1, position};
    index->documents[document].length++;
    index->token_count++;
}

void naive_add(struct naive_index *index, const char *name, const char *text, size_t text_bytes)
{
    index->documents = grow(index->documents, index->document_count, sizeof *index->documents);
    index->documents[index->document_count++] = (struct naive_document){
        must_have(strdup(name)), memcpy(must_have(malloc(text_bytes + 1)), text, text_bytes), text_bytes, 0,
        0};
    index->long_token_count += naive_analyze(index->analyzer, text, text_bytes, add_token, index);
}

static int compare_terms(const struct naive_posting *a, const struct naive_posting *b)
{
    return compare_bytes(a->term, a->term_bytes, b->term, b->term_bytes);
}

static int compare_postings(const void *left, const void *right)
{
    const struct naive_posting *a = left, *b = right;
    const int order = compare_terms(a, b);
    return order ? order : COMPARE(a->document, b->document);
}

static int compare_tokens(const void *left, const void *right)
{
    const struct naive_posting *a = left, *b = right;
    const int order = compare_postings(a, b);
    return order ? order : COMPARE(a->position, b->position);
}

void naive_finish(struct naive_index *index)
{
    struct naive_posting *postings = index->postings;
    if (!postings)
        return;
    qsort(postings, index->posting_count, sizeof *postings, compare_tokens);
    index->positions = must_have(malloc(index->posting_count * sizeof *index->positions));
    for (size_t i = 0; i < index->posting_count; i++)
        index->positions[i] = postings[i].position;
    size_t last = 0;
    index->term_count = 1;
    for (size_t i = 1; i < index->posting_count; i++) {
        if (compare_postings(&postings[last], &postings[i]) == 0) {
            postings[last].count++;
            free(postings[i].term);
        } else {
            index->term_count += compare_terms(&postings[last], &postings[i]) != 0;
            postings[++last] = postings[i];
        }
    }
    index->posting_count = last + 1;
}

void naive_free(struct naive_index *index)
{
    for (size_t i = 0; i < index->posting_count; i++)
        free(index->postings[i].term);
    for (size_t i = 0; i < index->document_count; i++) {
        free(index->documents[i].name);
        free(index->documents[i].text);
    }
    free(index->positions);
    free(index->postings);
    free(index->documents);
}
