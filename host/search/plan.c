#include "search/plan.h"

#include "index/index.h"
#include <stdlib.h>

struct sizes {
    size_t clauses, terms, words;
};

static enum upend_status measure(const struct query *query, unsigned depth, struct sizes *sizes,
                                 struct upend_error *err)
{
    if (depth > QUERY_MAX_DEPTH)
        return FAIL(err, UPEND_ERR_USAGE, "the query is nested more than %d deep", QUERY_MAX_DEPTH);
    sizes->clauses++;
    if (query->kind == QUERY_TERM || query->kind == QUERY_PREFIX) {
        sizes->terms++;
        return UPEND_OK;
    }
    if (query->kind == QUERY_PHRASE && query->child_count > 1)
        sizes->words += query->child_count;
    for (size_t i = 0; i < query->child_count; i++)
        TRY(measure(&query->children[i], depth + 1, sizes, err));
    return UPEND_OK;
}

struct planner {
    struct plan *plan;
    const struct upend_index *index;
    struct list_context *context;

    /* What is not handed out yet. */
    struct clause *clauses;
    struct term_list *lists;
    struct term_cursor *cursors;
    struct phrase_word *words;
};

/* Only a prefix takes a `guide`, as prefix_merge does. */
static enum upend_status find_list(struct planner *planner, const struct query *query,
                                   const struct term_list *guide, struct term_list *list)
{
    struct plan *plan = planner->plan;
    struct list_context *context = planner->context;
    struct table_reader *terms = &plan->terms;
    table_open(terms, context->segment, SECTION_TERMS);
    if (query->kind == QUERY_PREFIX) {
        TRY(prefix_merge(&plan->merger, context, terms, query->text, guide, list));
        list->bytes.data = arena_copy(&plan->merged_lists, list->bytes.data, list->bytes.size);
        return list->bytes.data ? UPEND_OK : FAIL_MEMORY(context->err, "a prefix");
    }
    *list = (struct term_list){.has_positions = context->segment->has_positions};
    TRY(table_seek_term(terms, query->text, context->err));
    if (terms->has_entry && span_equal(buffer_span(&terms->key), query->text))
        list->bytes = terms->unchecked_value;
    return UPEND_OK;
}

/* Where a clause stands. */
struct setting {
    enum query_role role;
    bool is_scored;
    size_t depth;
};

/* Points a prefix that came before to the lists that it has. */
static enum upend_status share_lists(struct planner *planner, struct clause *clause)
{
    struct plan *plan = planner->plan;
    const size_t number = span_set_add(&plan->prefixes, clause->query->text);
    if (number == BUFFER_COUNT(&plan->prefix_lists, struct term_list *))
        buffer_append(&plan->prefix_lists, &clause->lists, sizeof clause->lists);
    if (number >= BUFFER_COUNT(&plan->prefix_lists, struct term_list *))
        return FAIL_MEMORY(planner->context->err, "a prefix");
    clause->lists = BUFFER_ITEMS(&plan->prefix_lists, struct term_list *)[number];
    return UPEND_OK;
}

static enum upend_status plan_term(struct planner *planner, struct clause *clause, struct setting setting)
{
    const struct upend_index *index = planner->index;
    clause->lists = planner->lists;
    if (clause->query->kind == QUERY_PREFIX)
        TRY(share_lists(planner, clause));
    const bool is_new = clause->lists == planner->lists;
    planner->lists += index->list.count;
    clause->cursor = planner->cursors++;
    for (size_t i = 0; i < index->list.count; i++) {
        planner->context->segment = &index->list.segments[i];
        if (is_new)
            TRY(find_list(planner, clause->query, NULL, &clause->lists[i]));
        term_cursor_open(clause->cursor, planner->context, clause->lists[i]);
        TRY(planner->context->status);
        clause->cost += clause->cursor->decoder.count;
    }
    clause->weight =
        setting.is_scored && clause->cost ? bm25_idf(index->manifest.totals.documents, clause->cost) : 0;
    planner->plan->ceiling += (uint64_t)ceil(clause->weight);
    return UPEND_OK;
}

/* A prefix in a phrase gets second lists, with positions. Merging those is dear, so they have only the
 * documents of the rarest other word. */
static enum upend_status locate_prefixes(struct planner *planner, struct clause *words,
                                         const struct clause *sorted, size_t count)
{
    const struct upend_index *index = planner->index;
    for (size_t word = 0; word < count; word++) {
        if (words[word].query->kind != QUERY_PREFIX)
            continue;
        words[word].lists = planner->lists;
        planner->lists += index->list.count;
        for (size_t i = 0; i < index->list.count; i++) {
            planner->context->segment = &index->list.segments[i];
            TRY(find_list(planner, words[word].query, &sorted[word == 0].lists[i], &words[word].lists[i]));
        }
    }
    return UPEND_OK;
}

/* Clauses that compare equal are the same term in the same role. */
static int compare_clauses(const void *left, const void *right)
{
    const struct clause *a = left, *b = right;
    if (a->role != b->role)
        return a->role < b->role ? -1 : 1;
    if (a->cost != b->cost)
        return a->cost < b->cost ? -1 : 1;
    if (a->query->kind != b->query->kind)
        return a->query->kind < b->query->kind ? -1 : 1;
    return a->lists ? span_compare(a->query->text, b->query->text)
                    : (a->query > b->query) - (a->query < b->query);
}

static void arrange(struct clause *parent, struct clause *children, size_t count)
{
    struct clauses *const groups[] = {
        [ROLE_SHOULD] = &parent->should, [ROLE_MUST] = &parent->must, [ROLE_MUST_NOT] = &parent->must_not};
    for (size_t i = 0, kept = 0, repeats; i < count; i += repeats) {
        for (repeats = 1; i + repeats < count && children[i].lists &&
                          compare_clauses(&children[i], &children[i + repeats]) == 0;)
            repeats++;
        struct clauses *group = groups[children[i].role];
        if (!group->count++)
            group->items = &children[kept];
        children[kept] = children[i];
        children[kept++].weight *= (double)repeats;
    }

    const uint64_t all = NO_DOCUMENT;
    for (size_t i = 0; i < parent->should.count; i++)
        parent->cost = min_u64(parent->cost + parent->should.items[i].cost, all);
    if (parent->must.count)
        parent->cost = parent->must.items[0].cost;
    else if (parent->must_not.count && !parent->should.count)
        parent->cost = all;
}

static enum upend_status plan_clause(struct planner *planner, const struct query *query,
                                     struct setting setting, struct clause *clause)
{
    while ((query->kind == QUERY_BOOLEAN || query->kind == QUERY_PHRASE) && query->child_count == 1 &&
           (query->kind == QUERY_PHRASE || query->children->role != ROLE_MUST_NOT))
        query = query->children;
    *clause = (struct clause){.query = query, .role = setting.role};
    if (query->kind == QUERY_TERM || query->kind == QUERY_PREFIX)
        return plan_term(planner, clause, setting);

    const size_t count = query->child_count;
    struct clause *children = planner->clauses;
    planner->clauses += count;
    planner->plan->depth = max_u64(planner->plan->depth, setting.depth + 1);
    const bool is_phrase = query->kind == QUERY_PHRASE;
    for (size_t i = 0; i < count; i++) {
        const enum query_role role = is_phrase ? ROLE_MUST : query->children[i].role;
        const struct setting own = {role, setting.is_scored && role != ROLE_MUST_NOT, setting.depth + 1};
        TRY(plan_clause(planner, &query->children[i], own, &children[i]));
    }
    qsort(children, count, sizeof *children, compare_clauses);
    if (is_phrase) {
        clause->word_count = count;
        clause->word_terms = memcpy(planner->clauses, children, count * sizeof *children);
        planner->clauses += count;
        clause->words = planner->words;
        planner->words += count;
        TRY(locate_prefixes(planner, clause->word_terms, children, count));
    }
    arrange(clause, children, count);
    return UPEND_OK;
}

static void *room_for(struct buffer *buffer, size_t count, size_t item_bytes)
{
    buffer->failed = false;
    return buffer_reserve(buffer, count * item_bytes);
}

enum upend_status plan_make(struct plan *plan, const struct upend_index *index, const struct query *query,
                            bool is_scored, struct list_context *context)
{
    struct sizes sizes = {0};
    TRY(measure(query, 1, &sizes, context->err));
    for (size_t i = 0; i < index->list.count; i++)
        if (sizes.words && !index->list.segments[i].has_positions)
            return FAIL(context->err, UPEND_ERR_USAGE,
                        "a phrase needs positions, and %s has none; build it again with --positions",
                        index->path);

    arena_free(&plan->merged_lists);
    span_set_clear(&plan->prefixes);
    plan->prefixes.members.failed = plan->prefix_lists.failed = false;
    plan->prefix_lists.size = 0;
    plan->term_count = sizes.terms;
    plan->depth = plan->ceiling = 0;
    struct planner planner = {
        plan,
        index,
        context,
        room_for(&plan->clauses, sizes.clauses + sizes.words, sizeof *planner.clauses),
        room_for(&plan->lists, (sizes.terms + sizes.words) * index->list.count, sizeof *planner.lists),
        room_for(&plan->cursors, sizes.terms, sizeof *planner.cursors),
        room_for(&plan->words, sizes.words, sizeof *planner.words)};
    if (!planner.clauses || !planner.lists || !planner.cursors || !planner.words)
        return FAIL_MEMORY(context->err, "the query");
    return plan_clause(&planner, query, (struct setting){.is_scored = is_scored}, &plan->root);
}

void clause_enter(struct clause *clause, struct list_context *context, size_t segment)
{
    if (clause->lists) {
        term_cursor_open(clause->cursor, context, clause->lists[segment]);
        return;
    }
    const struct clauses groups[] = {clause->must, clause->should, clause->must_not};
    for (size_t group = 0; group < COUNT_OF(groups); group++)
        for (size_t i = 0; i < groups[group].count; i++)
            clause_enter(&groups[group].items[i], context, segment);

    uint32_t first = UINT32_MAX;
    for (size_t i = 0; i < clause->word_count; i++)
        first = (uint32_t)min_u64(first, clause->word_terms[i].query->offset);
    for (size_t i = 0; i < clause->word_count; i++) {
        const struct clause *term = &clause->word_terms[i];
        phrase_word_open(&clause->words[i], context, term->lists[segment], term->query->offset - first);
    }
}

void plan_release(struct plan *plan)
{
    struct buffer *const buffers[] = {&plan->clauses, &plan->lists, &plan->cursors, &plan->words,
                                      &plan->prefix_lists};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    span_set_free(&plan->prefixes);
    table_reader_free(&plan->terms);
    prefix_merger_free(&plan->merger);
    arena_free(&plan->merged_lists);
}
