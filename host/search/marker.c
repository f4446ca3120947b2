#include "search/marker.h"

#include "base/numbers.h"
#include <math.h>

/* Bounds the time that a long phrase of one repeated word can take. */
enum { MATCHED_MAX_WORDS = 64 };

/* The targets that begin with one term or prefix. */
struct head {
    size_t target;   /* SIZE_MAX if there is none. */
    bool has_single; /* One of them is no phrase. */
};

/* A token that is part of some target. */
struct sighting {
    size_t start, end, position;
    size_t term_start, term_bytes; /* In sighted_text. */
};

void marker_init(struct marker *marker, const struct upend_index *index, const struct analyzer *analyzer,
                 struct searcher *searcher)
{
    *marker = (struct marker){.index = index, .searcher = searcher};
    term_reader_init(&marker->terms, analyzer);
}

void marker_free(struct marker *marker)
{
    term_reader_free(&marker->terms);
    for (size_t kind = 0; kind < COUNT_OF(marker->wanted); kind++) {
        span_set_free(&marker->wanted[kind].texts);
        buffer_free(&marker->wanted[kind].heads);
    }
    struct buffer *buffers[] = {&marker->targets, &marker->prefix_sizes, &marker->sightings,
                                &marker->sighted_text, &marker->marks};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
}

static uint64_t size_bit(struct span term)
{
    return (uint64_t)1 << min_u64(term.size, 63);
}

/* 0 for a term that no document has. Counting a prefix would take as long as the search, so it passes for a
 * word that is neither rare nor common. */
static enum upend_status weigh(struct marker *marker, const struct query *word, double *weight,
                               struct upend_error *err)
{
    const double all = (double)marker->index->manifest.totals.documents;
    uint64_t documents = (uint64_t)sqrt(all);
    if (word->kind == QUERY_TERM)
        TRY(searcher_count(marker->searcher, word, &documents, err));
    *weight = documents ? log1p(all / (double)documents) : 0;
    return UPEND_OK;
}

static void note_prefix_size(struct buffer *sizes, size_t size)
{
    for (size_t i = 0; i < BUFFER_COUNT(sizes, size_t); i++)
        if (BUFFER_ITEMS(sizes, size_t)[i] == size)
            return;
    buffer_append(sizes, &size, sizeof size);
}

/* Makes a token of this word a sighting. NULL when memory is short. */
static struct head *want(struct marker *marker, const struct query *word)
{
    const bool is_prefix = word->kind == QUERY_PREFIX;
    marker->sizes[word->text.data[0]] |= is_prefix ? -size_bit(word->text) : size_bit(word->text);
    if (is_prefix)
        note_prefix_size(&marker->prefix_sizes, word->text.size);
    struct wanted *wanted = &marker->wanted[word->kind];
    const size_t number = span_set_add(&wanted->texts, word->text);
    if (number == BUFFER_COUNT(&wanted->heads, struct head))
        buffer_append(&wanted->heads, &(struct head){.target = SIZE_MAX}, sizeof(struct head));
    return number < BUFFER_COUNT(&wanted->heads, struct head) && !marker->prefix_sizes.failed
               ? BUFFER_ITEMS(&wanted->heads, struct head) + number
               : NULL;
}

static enum upend_status add_target(struct marker *marker, const struct query *words, size_t count,
                                    struct upend_error *err)
{
    struct target target = {words, min_u64(count, MATCHED_MAX_WORDS), 0, SIZE_MAX};
    struct head *head = NULL;
    for (size_t i = target.word_count; i--;) {
        double weight;
        TRY(weigh(marker, &words[i], &weight, err));
        if (weight == 0)
            return UPEND_OK;
        target.weight += weight;
        if (!(head = want(marker, &words[i])))
            return FAIL_MEMORY(err, "the snippets");
    }
    if (!head || (count == 1 && head->has_single))
        return UPEND_OK;
    target.next = head->target;
    *head = (struct head){BUFFER_COUNT(&marker->targets, struct target), head->has_single || count == 1};
    buffer_append(&marker->targets, &target, sizeof target);
    return buffer_check(&marker->targets, "the snippets", err);
}

// NOLINTNEXTLINE(misc-no-recursion): QUERY_MAX_DEPTH bounds it.
static enum upend_status add_targets(struct marker *marker, const struct query *query, bool is_excluded,
                                     struct upend_error *err)
{
    if (query->kind == QUERY_BOOLEAN) {
        for (const struct query *child = query->children; child != query->children + query->child_count;
             child++)
            TRY(add_targets(marker, child, is_excluded != (child->role == ROLE_MUST_NOT), err));
        return UPEND_OK;
    }
    if (is_excluded)
        return UPEND_OK;
    return query->kind == QUERY_PHRASE ? add_target(marker, query->children, query->child_count, err)
                                       : add_target(marker, query, 1, err);
}

enum upend_status marker_aim(struct marker *marker, const struct query *query, struct upend_error *err)
{
    marker->targets.size = marker->prefix_sizes.size = 0;
    for (size_t kind = 0; kind < COUNT_OF(marker->wanted); kind++) {
        span_set_clear(&marker->wanted[kind].texts);
        marker->wanted[kind].heads.size = 0;
    }
    memset(marker->sizes, 0, sizeof marker->sizes);
    return query->kind != QUERY_BOOLEAN || query->child_count ? add_targets(marker, query, false, err)
                                                              : UPEND_OK;
}

static enum upend_status sight(struct marker *marker, struct span text, struct upend_error *err)
{
    marker->sightings.size = marker->sighted_text.size = 0;
    term_reader_begin(&marker->terms, text);
    for (size_t position = 0;; position++) {
        struct token token;
        TRY(term_reader_next_token(&marker->terms, &token, err));
        if (!token.source.data)
            break;
        if (!token.term.size || !(marker->sizes[token.term.data[0]] & size_bit(token.term)))
            continue;
        const size_t start = (size_t)(token.source.data - text.data);
        const struct sighting sighting = {start, start + token.source.size, position,
                                          marker->sighted_text.size, token.term.size};
        buffer_append(&marker->sightings, &sighting, sizeof sighting);
        buffer_append_span(&marker->sighted_text, token.term);
    }
    TRY(buffer_check(&marker->sightings, "the snippets", err));
    return buffer_check(&marker->sighted_text, "the snippets", err);
}

static struct span term_of(const struct marker *marker, const struct sighting *sighting)
{
    return (struct span){marker->sighted_text.data + sighting->term_start, sighting->term_bytes};
}

/* The sighting of the target's last word, if its other words follow `first`; else NULL. */
static const struct sighting *follow(const struct marker *marker, const struct target *target,
                                     const struct sighting *first)
{
    const struct sighting *at = first, *end = BUFFER_ITEMS(&marker->sightings, struct sighting) +
                                              BUFFER_COUNT(&marker->sightings, struct sighting);
    for (const struct query *word = target->words + 1; word < target->words + target->word_count; word++) {
        const size_t position = first->position + (word->offset - target->words->offset);
        while (at < end && at->position < position)
            at++;
        if (at == end || at->position != position ||
            !(word->kind == QUERY_PREFIX ? span_starts_with : span_equal)(term_of(marker, at), word->text))
            return NULL;
    }
    return at;
}

static void mark_targets(struct marker *marker, enum query_kind kind, struct span text,
                         const struct sighting *first)
{
    const size_t number = span_set_find(&marker->wanted[kind].texts, text);
    if (number == SPAN_SET_ABSENT)
        return;
    const size_t head = BUFFER_ITEMS(&marker->wanted[kind].heads, struct head)[number].target;
    const struct target *targets = BUFFER_ITEMS(&marker->targets, struct target);
    for (size_t target = head; target != SIZE_MAX; target = targets[target].next) {
        const struct sighting *last = follow(marker, &targets[target], first);
        if (last)
            buffer_append(&marker->marks, &(struct mark){first->start, last->end, target},
                          sizeof(struct mark));
    }
}

enum upend_status marker_find(struct marker *marker, struct span text, struct upend_error *err)
{
    TRY(sight(marker, text, err));
    marker->marks.size = 0;
    const size_t *sizes = BUFFER_ITEMS(&marker->prefix_sizes, size_t);
    for (size_t i = 0; i < BUFFER_COUNT(&marker->sightings, struct sighting); i++) {
        const struct sighting *sighting = BUFFER_ITEMS(&marker->sightings, struct sighting) + i;
        const struct span term = term_of(marker, sighting);
        mark_targets(marker, QUERY_TERM, term, sighting);
        for (size_t k = 0; k < BUFFER_COUNT(&marker->prefix_sizes, size_t); k++)
            if (sizes[k] <= term.size)
                mark_targets(marker, QUERY_PREFIX, span_head(term, sizes[k]), sighting);
    }
    return buffer_check(&marker->marks, "the snippets", err);
}
