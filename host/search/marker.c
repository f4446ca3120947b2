#include "search/marker.h"

#include "base/numbers.h"
#include <math.h>

/* Bounds the time that a long phrase of one repeated word can take. */
enum { MATCHED_MAX_WORDS = 64 };

struct prefix {
    struct span text;
    size_t target; /* SIZE_MAX if it ends a phrase. */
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
    span_set_free(&marker->wanted);
    struct buffer *buffers[] = {&marker->targets,   &marker->heads,        &marker->prefixes,
                                &marker->sightings, &marker->sighted_text, &marker->marks};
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

/* Makes a token of this word a sighting. Returns where the list of the targets that begin with it starts. */
static size_t *want(struct marker *marker, const struct query *word)
{
    if (word->kind == QUERY_PREFIX) {
        marker->sizes[word->text.data[0]] |= -size_bit(word->text);
        size_t at = 0;
        while (at < BUFFER_COUNT(&marker->prefixes, struct prefix) &&
               !span_equal(BUFFER_ITEMS(&marker->prefixes, struct prefix)[at].text, word->text))
            at++;
        if (at == BUFFER_COUNT(&marker->prefixes, struct prefix))
            buffer_append(&marker->prefixes, &(struct prefix){word->text, SIZE_MAX}, sizeof(struct prefix));
        return marker->prefixes.failed ? NULL : &BUFFER_ITEMS(&marker->prefixes, struct prefix)[at].target;
    }
    marker->sizes[word->text.data[0]] |= size_bit(word->text);
    const size_t number = span_set_add(&marker->wanted, word->text);
    if (number == BUFFER_COUNT(&marker->heads, size_t))
        buffer_append(&marker->heads, &(size_t){SIZE_MAX}, sizeof(size_t));
    return number < BUFFER_COUNT(&marker->heads, size_t) ? BUFFER_ITEMS(&marker->heads, size_t) + number
                                                         : NULL;
}

static enum upend_status add_target(struct marker *marker, const struct query *words, size_t count,
                                    struct upend_error *err)
{
    struct target target = {words, min_u64(count, MATCHED_MAX_WORDS), 0, SIZE_MAX};
    size_t *head = NULL;
    for (size_t i = target.word_count; i--;) {
        double weight;
        TRY(weigh(marker, &words[i], &weight, err));
        if (weight == 0)
            return UPEND_OK;
        target.weight += weight;
        if (!(head = want(marker, &words[i])))
            return FAIL_MEMORY(err, "the snippets");
    }
    if (!head)
        return UPEND_OK;
    const struct target *targets = BUFFER_ITEMS(&marker->targets, struct target);
    for (size_t other = *head; count == 1 && other != SIZE_MAX; other = targets[other].next)
        if (targets[other].word_count == 1)
            return UPEND_OK;
    target.next = *head;
    *head = BUFFER_COUNT(&marker->targets, struct target);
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
    marker->targets.size = marker->heads.size = marker->prefixes.size = 0;
    span_set_clear(&marker->wanted);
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

static void mark_targets(struct marker *marker, size_t head, const struct sighting *first)
{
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
    const struct prefix *prefixes = BUFFER_ITEMS(&marker->prefixes, struct prefix);
    for (size_t i = 0; i < BUFFER_COUNT(&marker->sightings, struct sighting); i++) {
        const struct sighting *sighting = BUFFER_ITEMS(&marker->sightings, struct sighting) + i;
        const struct span term = term_of(marker, sighting);
        const size_t number = span_set_find(&marker->wanted, term);
        if (number != SPAN_SET_ABSENT)
            mark_targets(marker, BUFFER_ITEMS(&marker->heads, size_t)[number], sighting);
        for (size_t k = 0; k < BUFFER_COUNT(&marker->prefixes, struct prefix); k++)
            if (span_starts_with(term, prefixes[k].text))
                mark_targets(marker, prefixes[k].target, sighting);
    }
    return buffer_check(&marker->marks, "the snippets", err);
}
