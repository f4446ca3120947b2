/* upend_search: one query's hits, with their names, URLs and snippets. */
#include "search/asker.h"
#include "search/snippet.h"
#include <stdlib.h>

struct upend_searcher {
    const struct upend_index *index;
    struct analyzer analyzer;
    struct asker asker;
    struct snippet_maker snippets;
    struct table_reader names, urls;
};

enum upend_status upend_searcher_open(const struct upend_index *index, struct upend_searcher **out,
                                      struct upend_error *err)
{
    *out = NULL;
    struct upend_searcher *searcher = calloc(1, sizeof *searcher);
    if (!searcher)
        return FAIL_MEMORY(err, "the searcher");
    searcher->index = index;
    enum upend_status status = analyzer_restore(&searcher->analyzer, &index->manifest.analyzer, err);
    if (status == UPEND_OK)
        status = asker_open(&searcher->asker, index, &searcher->analyzer, err);
    marker_init(&searcher->snippets.marker, index, &searcher->analyzer, searcher->asker.searcher);
    if (status == UPEND_OK)
        *out = searcher;
    else
        upend_searcher_close(searcher);
    return status;
}

void upend_searcher_close(struct upend_searcher *searcher)
{
    if (!searcher)
        return;
    table_reader_free(&searcher->names);
    table_reader_free(&searcher->urls);
    snippet_maker_free(&searcher->snippets);
    asker_close(&searcher->asker);
    analyzer_close(&searcher->analyzer);
    free(searcher);
}

static enum upend_status describe(struct upend_searcher *searcher, struct hit found, bool with_snippet,
                                  struct upend_hit *hit, struct upend_error *err)
{
    const struct segment *segment = locate_document(searcher->index, &found.document);
    table_open(&searcher->names, segment, SECTION_NAMES);
    TRY(table_seek_name(&searcher->names, found.document, err));
    const struct span name = buffer_span(&searcher->names.key);
    *hit = (struct upend_hit){
        .document = (const char *)name.data, .document_bytes = name.size, .score = found.score};
    if (segment->footer.sections[SECTION_URLS].size) {
        table_open(&searcher->urls, segment, SECTION_URLS);
        TRY(table_seek_name(&searcher->urls, found.document, err));
        hit->url_bytes = searcher->urls.key.size;
        hit->url = hit->url_bytes ? (const char *)searcher->urls.key.data : NULL;
    }
    if (with_snippet && segment_has_text(segment)) {
        struct snippet_maker *maker = &searcher->snippets;
        TRY(snippet_make(maker, segment, found.document, err));
        hit->snippet = (const char *)buffer_span(&maker->text).data;
        hit->snippet_bytes = maker->text.size;
        hit->highlights = BUFFER_ITEMS(&maker->highlights, struct upend_highlight);
        hit->highlight_count = BUFFER_COUNT(&maker->highlights, struct upend_highlight);
    }
    return UPEND_OK;
}

enum upend_status upend_search(struct upend_searcher *searcher, const char *query, size_t query_bytes,
                               const struct upend_search_options *options, upend_hit_fn *receive,
                               void *context, struct upend_error *err)
{
    TRY(search_options_check(options, err));
    TRY(asker_parse(&searcher->asker, (struct span){(const uint8_t *)query, query_bytes}, options, err));
    const struct segment_list *list = &searcher->index->list;
    const bool with_snippets = options->snippets && list->count && segment_has_text(list->segments);
    if (with_snippets)
        TRY(marker_aim(&searcher->snippets.marker, &searcher->asker.query, err));
    struct hits hits;
    TRY(asker_rank(&searcher->asker, options, &hits, err));
    for (size_t i = 0; i < hits.count; i++) {
        struct upend_hit hit;
        TRY(describe(searcher, hits.items[i], with_snippets, &hit, err));
        receive(context, &hit);
    }
    return UPEND_OK;
}

enum upend_status upend_search_count(struct upend_searcher *searcher, const char *query, size_t query_bytes,
                                     const struct upend_search_options *options, uint64_t *count,
                                     struct upend_error *err)
{
    struct asker *asker = &searcher->asker;
    TRY(asker_parse(asker, (struct span){(const uint8_t *)query, query_bytes}, options, err));
    return searcher_count(asker->searcher, &asker->query, count, err);
}
