/* Text output in every stage, style, order and number of parts equals the naive indexer's. */
#include "support/scratch.h"
#include "support/test.h"
#include "trial.h"

enum { STYLE_COUNT = UPEND_STYLE_JSONL + 1, ORDER_COUNT = UPEND_ORDER_COUNT + 1 };

static uint64_t seed;

/* The whitespace analyzer keeps dashes, quotes and control bytes in terms, and JSON allows any name. */
static void generate(struct corpus *corpus)
{
    const struct corpus_recipe recipe = {.form = CORPUS_JSONL,
                                         .analyzer = "whitespace",
                                         .document_count = 400,
                                         .max_words = 50,
                                         .vocabulary = 40000,
                                         .bad_record_one_in = 30};
    corpus_generate(corpus, recipe, random_next(&seed));
}

static void every_layout_of_a_dump_is_right(void **state)
{
    (void)state;
    struct corpus corpus;
    generate(&corpus);
    assert_builds(&corpus, 2, "");
    for (unsigned i = 0; i < 2 * STYLE_COUNT * ORDER_COUNT; i++) {
        const enum upend_text_stage stage = i % 2;
        struct upend_text_output output = {
            .folder = "dump", .style = i / 2 % STYLE_COUNT, .order = i / 2 / STYLE_COUNT};
        struct upend_work work = trial_work(1 + i % 3, "");
        assert_dumps(&corpus, stage, &output, &work);
        output.parts = 1 + i % 5;
        work = trial_work(7, "text_bytes=300");
        assert_dumps(&corpus, stage, &output, &work);
    }
    corpus_free(&corpus);
}

static void count_and_invert_are_right_without_an_index(void **state)
{
    (void)state;
    struct corpus corpus;
    generate(&corpus);
    const struct upend_input input = trial_input(&corpus);
    const struct upend_analysis analysis = {.analyzer = corpus.recipe.analyzer};
    for (unsigned i = 0; i < STYLE_COUNT; i++) {
        const struct upend_work work = trial_work(1 + 2 * i, i % 2 ? "" : "split_bytes=5000,run_bytes=1");
        struct upend_text_output output = {.folder = "counts", .style = i, .parts = 1 + i};
        struct upend_report report;
        struct upend_error err;
        assert_ok(upend_count(&input, &analysis, &output, &work, &report, &err));
        assert_text_is_right(&corpus, UPEND_STAGE_COUNTS, &output);
        scratch_remove("counts");

        output.folder = "postings";
        assert_ok(upend_invert(&input, &analysis, &output, "counts", &work, &report, &err));
        assert_text_is_right(&corpus, UPEND_STAGE_POSTINGS, &output);
        output.folder = "counts";
        assert_text_is_right(&corpus, UPEND_STAGE_COUNTS, &output);
        scratch_remove("counts");
        scratch_remove("postings");
    }
    corpus_free(&corpus);
}

static void append_posting(void *lines, const struct upend_posting *posting)
{
    buffer_printf(lines, "%.*s\t%" PRIu64 "\n", (int)posting->document_bytes, posting->document,
                  posting->count);
}

static void lookup_finds_every_term_and_no_other(void **state)
{
    (void)state;
    struct corpus corpus;
    generate(&corpus);
    assert_builds(&corpus, 2, "");
    struct upend_index *index;
    struct upend_error err;
    assert_ok(upend_index_open(INDEX_PATH, &index, &err));

    struct buffer word = {0}, actual = {0}, expected = {0};
    const struct naive_posting *posting = corpus.expected.postings,
                               *end = posting + corpus.expected.posting_count;
    while (posting < end) {
        const struct span term = {(const uint8_t *)posting->term, posting->term_bytes};
        word.size = actual.size = expected.size = 0;
        for (; posting < end &&
               span_equal(term, (struct span){(const uint8_t *)posting->term, posting->term_bytes});
             posting++) {
            const char *name = corpus.expected.documents[posting->document].name;
            append_posting(&expected, &(struct upend_posting){name, strlen(name), posting->count, NULL});
        }
        if (memchr(term.data, '\0', term.size)) /* A word is a C string. */
            continue;
        buffer_printf(&word, "%.*s", (int)term.size, (const char *)term.data);
        assert_ok(upend_index_lookup(index, (const char *)word.data, append_posting, &actual, &err));
        buffer_printf(&word, "~");
        assert_ok(upend_index_lookup(index, (const char *)word.data, append_posting, &actual, &err));
        assert_same_text((const char *)word.data, buffer_span(&actual), buffer_span(&expected));
    }
    buffer_free(&word);
    buffer_free(&actual);
    buffer_free(&expected);
    upend_index_close(index);
    corpus_free(&corpus);
}

int main(void)
{
    seed = random_seed();
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_layout_of_a_dump_is_right),
        SCRATCH_TEST(count_and_invert_are_right_without_an_index),
        SCRATCH_TEST(lookup_finds_every_term_and_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
