/* The evaluator agrees with a scan of the tokens, and gives the same bits however it prunes. */
#include "base/arena.h"
#include "base/numbers.h"
#include "index/index.h"
#include "search/model.h"
#include "support/scratch.h"
#include "support/test.h"
#include <math.h>
#include <stdio.h>

static uint64_t seed;
static struct model model;
static struct arena queries;

/* The same corpus as one segment and as several, each searched at every SIMD level and in odd steps. */
static const char *const tunings[] = {"simd=0", "simd=1", "simd=2",
                                      "window_documents=37,prefix_documents=500"};
static struct upend_index *indexes[2];
static struct searcher *searchers[COUNT_OF(indexes) * COUNT_OF(tunings)];

static void open_model(bool has_positions)
{
    struct upend_error err;
    const size_t cut = random_below(&seed, model.count / 2 + 1);
    const size_t ends[] = {cut, cut, min_u64(cut + 1, model.count), model.count - model.count / 9,
                           model.count};
    model_write(&model, "whole", &model.count, 1, has_positions);
    model_write(&model, "parts", ends, COUNT_OF(ends), has_positions);
    assert_ok(upend_index_open("whole", &indexes[0], &err));
    assert_ok(upend_index_open("parts", &indexes[1], &err));
    for (size_t i = 0; i < COUNT_OF(searchers); i++) {
        assert_int_equal(setenv("UPEND_TUNING", tunings[i / 2], 1), 0);
        assert_ok(searcher_create(indexes[i % 2], &searchers[i], &err));
    }
}

static void close_model(void)
{
    for (size_t i = 0; i < COUNT_OF(searchers); i++)
        searcher_destroy(searchers[i]);
    for (size_t i = 0; i < COUNT_OF(indexes); i++)
        upend_index_close(indexes[i]);
    model_free(&model);
    arena_free(&queries);
}

static double random_share(void)
{
    return (double)random_below(&seed, 1 << 20) / (1 << 20);
}

/* Word n has a share of about 1 / n. */
static unsigned random_word(unsigned words)
{
    return (unsigned)pow(words + 1, random_share()) - 1;
}

/* Some documents are copies, empty, long or full of one word, and the commonest word moves on with time. */
static void add_documents(size_t count, unsigned words, unsigned typical_tokens)
{
    for (size_t i = 0; i < count; i++) {
        const struct model_document twin = i && !random_below(&seed, 5)
                                               ? model.documents[random_below(&seed, i)]
                                               : (struct model_document){0};
        model_add(&model, twin.tokens
                              ? twin.token_count
                              : random_below(&seed, typical_tokens * (random_below(&seed, 100) ? 2 : 60)));
        const struct model_document *document = &model.documents[i];
        const unsigned favourite = random_below(&seed, 9) ? (unsigned)(i * 8 / count) : random_word(words);
        for (size_t at = 0; at < document->token_count; at++) {
            const uint64_t choice = random_below(&seed, 10);
            const int word = choice == 0 ? STOP_WORD : (int)(choice < 3 ? favourite : random_word(words));
            document->tokens[at] = (int16_t)(twin.tokens ? twin.tokens[at] : word);
        }
    }
}

static struct query term_of(unsigned word)
{
    return (struct query){.kind = QUERY_TERM, .text = model_term(word)};
}

static struct query parent_of(enum query_kind kind, size_t child_count)
{
    return (struct query){.kind = kind,
                          .children = arena_alloc(&queries, child_count * sizeof(struct query)),
                          .child_count = child_count};
}

static struct query random_leaf(unsigned word)
{
    struct query leaf = term_of(word);
    if (!random_below(&seed, 12)) {
        leaf.kind = QUERY_PREFIX;
        leaf.text.size = random_below(&seed, leaf.text.size + 1);
    }
    return leaf;
}

/* Mostly a stretch of some document, with gaps. */
static struct query random_phrase(void)
{
    const struct model_document *document = &model.documents[random_below(&seed, model.count)];
    struct query phrase = parent_of(QUERY_PHRASE, 1 + random_below(&seed, 4));
    size_t at = random_below(&seed, document->token_count + 1);
    for (size_t i = 0; i < phrase.child_count; i++, at += 1 + !random_below(&seed, 5)) {
        const bool is_there = at < document->token_count && document->tokens[at] != STOP_WORD;
        phrase.children[i] = random_leaf(is_there ? (unsigned)document->tokens[at] : random_word(9));
        phrase.children[i].offset = (uint32_t)at;
    }
    return phrase;
}

static struct query random_query(unsigned depth, bool has_phrases)
{
    if (has_phrases && !random_below(&seed, 4))
        return random_phrase();
    if (!depth)
        return random_leaf(random_word(MODEL_WORDS + 50));
    struct query query =
        parent_of(QUERY_BOOLEAN, random_below(&seed, depth == 1 && !random_below(&seed, 9) ? 30 : 5));
    const uint64_t mix = random_below(&seed, 5);
    for (size_t i = 0; i < query.child_count; i++) {
        query.children[i] = random_query((unsigned)random_below(&seed, depth), has_phrases);
        query.children[i].role = mix < 2    ? ROLE_SHOULD
                                 : mix == 2 ? ROLE_MUST
                                            : (enum query_role)(random_below(&seed, 4) % 3);
    }
    return query;
}

static struct ranking random_ranking(void)
{
    const double k1[] = {0, 0.9, 1, 3 * random_share(), 3 * random_share(), RANKING_MAX_K1};
    const double b[] = {0, 0.4, 1, random_share(), random_share()};
    return (struct ranking){.k1 = k1[random_below(&seed, COUNT_OF(k1))],
                            .b = b[random_below(&seed, COUNT_OF(b))]};
}

/* Ranks all matches, which prunes nothing, and compares with the scan. The hits last until close_model. */
static struct hits assert_scan_agrees(const struct query *query, struct ranking ranking)
{
    struct upend_error err;
    struct hits all;
    ranking.k = UINT64_MAX;
    assert_ok(searcher_top(searchers[0], query, ranking, &all, &err));
    double *scores = test_calloc(model.count + 1, sizeof *scores);
    model_score(&model, query, ranking.k1, ranking.b, scores);
    size_t matches = 0;
    for (size_t i = 0; i < model.count; i++)
        matches += !isnan(scores[i]);
    assert_int_equal(all.count, matches);
    for (const struct hit *hit = all.items; hit < all.items + all.count; hit++) {
        assert_in_range(hit->document, 0, model.count - 1);
        const double expected = scores[hit->document];
        if (!(fabs(hit->score - expected) <= expected * 0x1.01p-24 + 1e-11))
            fail_msg("document %u scores %.9g, not %.9g", hit->document, hit->score, expected);
        assert_true(hit == all.items || hit[-1].score > hit->score ||
                    (hit[-1].score == hit->score && hit[-1].document < hit->document));
    }
    test_free(scores);
    return (struct hits){arena_copy(&queries, all.items, all.count * sizeof *all.items), all.count};
}

static struct hits assert_answers(const struct query *query, struct ranking ranking)
{
    struct upend_error err;
    const struct hits all = assert_scan_agrees(query, ranking);
    for (size_t i = 0; i < COUNT_OF(searchers); i++) {
        uint64_t count;
        assert_ok(searcher_count(searchers[i], query, &count, &err));
        assert_int_equal(count, all.count);
        const uint64_t ks[] = {1 + random_below(&seed, 3), 10, random_below(&seed, 300),
                               all.count + random_below(&seed, 2)};
        for (size_t n = 0; n < COUNT_OF(ks); n++) {
            struct hits top;
            ranking.k = ks[n];
            assert_ok(searcher_top(searchers[i], query, ranking, &top, &err));
            assert_int_equal(top.count, min_u64(ranking.k, all.count));
            assert_true(!top.count || memcmp(top.items, all.items, top.count * sizeof *top.items) == 0);
        }
    }
    return all;
}

static void assert_random_queries(size_t documents, unsigned words, unsigned typical_tokens,
                                  bool has_positions, unsigned query_count)
{
    add_documents(documents, words, typical_tokens);
    open_model(has_positions);
    for (unsigned i = 0; i < query_count; i++) {
        const struct query query = random_query(i % 4, has_positions);
        assert_answers(&query, random_ranking());
    }
    close_model();
}

static void pruned_results_equal_a_scan_on_short_documents(void **state)
{
    (void)state;
    assert_random_queries(3000, MODEL_WORDS, 8, false, 250);
}

static void phrases_equal_a_scan_on_long_documents_and_on_few_words(void **state)
{
    (void)state;
    assert_random_queries(400, MODEL_WORDS, 80, true, 80);
    assert_random_queries(1500, 12, 6, true, 120);
}

static void results_equal_a_scan_on_tiny_corpora_and_past_the_widest_window(void **state)
{
    (void)state;
    static const size_t sizes[] = {1, 2, 127, 128, 129};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_random_queries(sizes[i], 3, 9, true, 30);
    assert_random_queries(70000, MODEL_WORDS, 1, true, 12);
}

static const struct ranking usual = {10, 0.9, 0.4};

static void identical_documents_tie_in_order_and_a_word_in_all_of_them_scores(void **state)
{
    (void)state;
    for (size_t i = 0; i < 500; i++) {
        model_add(&model, 2);
        model.documents[i].tokens[1] = 1;
    }
    open_model(true);
    struct query query = parent_of(QUERY_BOOLEAN, 2);
    query.children[0] = term_of(0);
    query.children[1] = term_of(1);
    const struct hits all = assert_answers(&query, usual);
    assert_int_equal(all.count, model.count);
    for (size_t i = 0; i < all.count; i++)
        assert_true(all.items[i].document == i && all.items[i].score > 0);
    close_model();
}

static void empty_documents_and_absent_words_match_nothing(void **state)
{
    (void)state;
    for (size_t tokens = 0; tokens < 2; tokens++) {
        for (size_t count = 0; count <= 3; count++) {
            while (model.count < count)
                model_add(&model, tokens);
            open_model(false);
            struct query first = term_of(0), beyond = term_of(9), others = parent_of(QUERY_BOOLEAN, 1);
            beyond.role = ROLE_MUST_NOT;
            others.children[0] = beyond;
            assert_int_equal(assert_answers(&first, usual).count, count * tokens);
            assert_int_equal(assert_answers(&beyond, usual).count, 0);
            assert_int_equal(assert_answers(&others, usual).count, count);
            close_model();
        }
    }
}

static void thousands_of_words_and_the_deepest_tree_are_answered_and_the_rest_refused(void **state)
{
    (void)state;
    add_documents(200, MODEL_WORDS, 20);
    open_model(false);
    struct query query = parent_of(QUERY_BOOLEAN, 5000);
    for (size_t i = 0; i < query.child_count; i++)
        query.children[i] = term_of(random_word(MODEL_WORDS));
    assert_int_not_equal(assert_scan_agrees(&query, (struct ranking){0, 0.9, 0.4}).count, 0);

    struct upend_error err;
    uint64_t count;
    query = term_of(0);
    for (unsigned depth = 1; depth <= QUERY_MAX_DEPTH; depth++) {
        if (depth == QUERY_MAX_DEPTH)
            assert_int_not_equal(assert_answers(&query, usual).count, 0);
        struct query parent = parent_of(QUERY_BOOLEAN, 2);
        parent.children[0] = query;
        parent.children[1] = term_of(depth);
        parent.children[0].role = depth % 2 ? ROLE_MUST : ROLE_SHOULD;
        query = parent;
    }
    assert_int_equal(searcher_count(searchers[0], &query, &count, &err), UPEND_ERR_USAGE);

    query = parent_of(QUERY_PHRASE, 2);
    query.children[0] = query.children[1] = term_of(0);
    assert_int_equal(searcher_count(searchers[0], &query, &count, &err), UPEND_ERR_USAGE);
    assert_non_null(strstr(err.message, "--positions"));
    close_model();
}

/* Returns how many queries failed. The others must give their right hits. */
static size_t count_failures(const struct query *asked, const struct hits *right, size_t count)
{
    struct upend_error err;
    struct upend_index *index;
    struct searcher *searcher;
    if (upend_index_open("whole", &index, &err) != UPEND_OK)
        return count;
    assert_ok(searcher_create(index, &searcher, &err));
    size_t failures = 0;
    for (size_t i = 0; i < count; i++) {
        struct hits top;
        const enum upend_status status = searcher_top(
            searcher, &asked[i], (struct ranking){i % 2 ? 10 : UINT64_MAX, 0.9, 0.4}, &top, &err);
        failures += status != UPEND_OK;
        if (status != UPEND_OK)
            assert_int_equal(status, UPEND_ERR_DAMAGED);
        else
            assert_true(
                top.count == (i % 2 ? min_u64(10, right[i].count) : right[i].count) &&
                (!top.count || memcmp(top.items, right[i].items, top.count * sizeof *top.items) == 0));
    }
    searcher_destroy(searcher);
    upend_index_close(index);
    return failures;
}

static void a_damaged_page_fails_only_the_queries_that_read_it(void **state)
{
    (void)state;
    enum { QUERIES = 20 };
    add_documents(9000, 12, 20);
    open_model(true);
    struct query asked[QUERIES];
    struct hits right[QUERIES];
    const struct query reads_all = parent_of(QUERY_PHRASE, 2);
    reads_all.children[0] = reads_all.children[1] = (struct query){.kind = QUERY_PREFIX};
    for (size_t i = 0; i < QUERIES; i++) {
        asked[i] = i % 4 < 2 ? random_phrase() : term_of((unsigned)i / 2);
        right[i] = assert_scan_agrees(&asked[i], usual);
    }
    const struct segment *segment = indexes[0]->list.segments;
    struct buffer bytes = {0};
    size_t failures = 0, pages = 0;
    for (size_t start = PAGE_BYTES; start < segment->footer.body_bytes; start += PAGE_BYTES, pages++) {
        scratch_read(segment->path, &bytes);
        const size_t size = min_u64(PAGE_BYTES, segment->footer.body_bytes - start);
        uint8_t *byte = bytes.data + start + random_below(&seed, size);
        *byte ^= 1;
        scratch_write(segment->path, buffer_span(&bytes));
        failures += count_failures(asked, right, QUERIES);
        assert_int_equal(count_failures(&reads_all, &(struct hits){0}, 1), 1);
        *byte ^= 1;
        scratch_write(segment->path, buffer_span(&bytes));
    }
    assert_in_range(failures, 1, pages * QUERIES * 3 / 4);
    buffer_free(&bytes);
    close_model();
}

int main(void)
{
    seed = random_seed();
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(pruned_results_equal_a_scan_on_short_documents),
        SCRATCH_TEST(phrases_equal_a_scan_on_long_documents_and_on_few_words),
        SCRATCH_TEST(results_equal_a_scan_on_tiny_corpora_and_past_the_widest_window),
        SCRATCH_TEST(identical_documents_tie_in_order_and_a_word_in_all_of_them_scores),
        SCRATCH_TEST(empty_documents_and_absent_words_match_nothing),
        SCRATCH_TEST(thousands_of_words_and_the_deepest_tree_are_answered_and_the_rest_refused),
        SCRATCH_TEST(a_damaged_page_fails_only_the_queries_that_read_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
