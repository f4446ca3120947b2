/* Writes a corpus to the working folder, and keeps what an indexer must make of it. */
#ifndef UPEND_TESTS_ENGINE_CORPUS_H
#define UPEND_TESTS_ENGINE_CORPUS_H
#include "naive/naive.h"
#include "prose.h"

#define CORPUS_PATH "corpus"

enum corpus_form { CORPUS_FOLDER, CORPUS_LINES, CORPUS_JSONL, CORPUS_TSV, CORPUS_FORM_COUNT };

struct corpus_recipe {
    enum corpus_form form;
    const char *analyzer; /* NULL means "standard". */
    bool is_piped;        /* Not for a folder. */
    bool separates_invalid_bytes;
    bool is_full; /* Built with positions and stored text. */

    /* For corpus_generate. Each `one_in` is the odds for a document, or 0 for never. */
    size_t document_count, max_words;
    uint64_t vocabulary;
    unsigned long_token_one_in, invalid_one_in, bad_record_one_in;
};

struct corpus {
    struct corpus_recipe recipe;
    struct prose prose;
    struct buffer records; /* The file's bytes, unless the corpus is a folder. */
    size_t line_count, file_count;

    struct naive_index expected;
    struct buffer reject_places; /* A line FILE:LINE for each record that must be rejected. */
};

/* Replaces any corpus in the working folder. */
void corpus_begin(struct corpus *corpus, struct corpus_recipe recipe, uint64_t seed);

/* Adds a valid document and empties `text`, which has line breaks only where the form allows them. */
void corpus_add(struct corpus *corpus, struct buffer *text);

void corpus_end(struct corpus *corpus);

/* Begins a corpus, adds random documents and ends it. */
void corpus_generate(struct corpus *corpus, struct corpus_recipe recipe, uint64_t seed);

void corpus_free(struct corpus *corpus);

#endif
