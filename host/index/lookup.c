/* upend_index_lookup: one word's postings. */
#include "base/numbers.h"
#include "index/index.h"
#include "index/positions.h"
#include "text/terms.h"

struct word_terms {
    size_t count;
    struct buffer text; /* Separated by spaces. */
};

static void collect_term(void *context, const char *term, size_t term_bytes)
{
    struct word_terms *terms = context;
    if (terms->count++)
        buffer_append_byte(&terms->text, ' ');
    buffer_append(&terms->text, term, term_bytes);
}

struct search {
    const struct upend_index *index;
    upend_posting_fn *receive;
    void *context;
    struct upend_analyzer *analyzer;
    struct word_terms word;
    struct table_reader terms, names;
    bool is_found;
    struct positions_decoder decoder;
    struct buffer positions;
};

/* A pack at a time, so that a damaged count is found before memory is taken for it. */
static enum upend_status read_positions(struct search *search, const struct segment *segment, uint64_t count,
                                        struct upend_error *err)
{
    search->positions.size = 0;
    for (uint64_t next = 0, size; count; count -= size) {
        uint64_t positions[PACK_VALUES];
        size = min_u64(count, PACK_VALUES);
        if (!positions_read(&search->decoder, &next, positions, size))
            return FAIL_DAMAGED(err, segment->path, "a list of positions cannot be decoded");
        buffer_append(&search->positions, positions, size * sizeof *positions);
    }
    return buffer_check(&search->positions, "the positions", err);
}

static enum upend_status search_segment(struct search *search, size_t position, struct span term,
                                        struct upend_error *err)
{
    const struct segment *segment = &search->index->list.segments[position];
    table_open(&search->terms, segment, SECTION_TERMS);
    TRY(table_seek_term(&search->terms, term, err));
    if (!search->terms.has_entry || !span_equal(buffer_span(&search->terms.key), term))
        return UPEND_OK;

    search->is_found = true;
    struct term_value value = {.segment = position};
    TRY(table_value(&search->terms, &value.bytes, err));
    table_open(&search->names, segment, SECTION_NAMES);
    struct posting_reader reader;
    posting_reader_begin(&reader, search->index, &value, 1);
    do {
        TRY(posting_reader_next(&reader, err));
        if (segment->has_positions)
            positions_begin(&search->decoder, reader.decoder.positions, &reader.block);
        for (size_t i = 0; i < reader.block.count; i++) {
            TRY(table_seek_name(&search->names,
                                reader.block.documents[i] - search->index->first_documents[position], err));
            if (segment->has_positions)
                TRY(read_positions(search, segment, reader.block.counts[i], err));
            const struct upend_posting posting = {
                (const char *)search->names.key.data, search->names.key.size, reader.block.counts[i],
                segment->has_positions ? BUFFER_ITEMS(&search->positions, uint64_t) : NULL};
            search->receive(search->context, &posting);
        }
    } while (reader.block.count);
    return UPEND_OK;
}

static enum upend_status run(struct search *search, const char *word, struct upend_error *err)
{
    TRY(terms_open_recorded(&search->index->manifest.analyzer, &search->analyzer, err));
    TRY(upend_analyze(search->analyzer, word, strlen(word), collect_term, &search->word, err));
    TRY(buffer_check(&search->word.text, "the word", err));
    /* The segmenter may make a word within a sentence that it would cut by itself. */
    const struct span term = search->word.count > 1 ? span_of(word) : buffer_span(&search->word.text);
    for (size_t i = 0; search->word.count && i < search->index->list.count; i++)
        TRY(search_segment(search, i, term, err));
    if (search->word.count > 1 && !search->is_found)
        return FAIL(err, UPEND_ERR_USAGE,
                    "the index's analyzer (%s) cuts '%.500s' into %zu terms: %.*s; look up one of them",
                    search->index->analyzer, word, search->word.count,
                    SPAN_FORMAT(buffer_span(&search->word.text)));
    return UPEND_OK;
}

enum upend_status upend_index_lookup(const struct upend_index *index, const char *word,
                                     upend_posting_fn *receive, void *context, struct upend_error *err)
{
    struct search search = {.index = index, .receive = receive, .context = context};
    const enum upend_status status = run(&search, word, err);
    upend_analyzer_close(search.analyzer);
    buffer_free(&search.word.text);
    buffer_free(&search.positions);
    table_reader_free(&search.terms);
    table_reader_free(&search.names);
    return status;
}
