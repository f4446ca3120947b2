/* Corpora that push one count or size past a limit of the pipeline. */
#include "support/scratch.h"
#include "support/test.h"
#include "trial.h"

static struct corpus corpus;
static struct buffer text;
static uint64_t seed;

static void begin(enum corpus_form form)
{
    corpus_begin(&corpus, (struct corpus_recipe){.form = form}, seed);
}

static void add_repeated(const char *piece, size_t count)
{
    append_repeated(&text, piece, count);
    corpus_add(&corpus, &text);
}

static void assert_builds_in_both_shapes_and_spilled(void)
{
    corpus_end(&corpus);
    assert_builds(&corpus, 2, "");
    assert_builds(&corpus, 2, "gpu_shape=1");
    assert_builds(&corpus, 7, "split_bytes=30000,batch_tokens=5000,run_bytes=1");
    corpus_free(&corpus);
    buffer_free(&text);
}

static void one_word_70000_times_is_counted_exactly(void **state)
{
    (void)state;
    begin(CORPUS_FOLDER);
    add_repeated("ant ", 70000);
    add_repeated("ant ", 65536);
    add_repeated("\u54c8", 65535);
    assert_builds_in_both_shapes_and_spilled();
}

static void more_than_65536_documents_fit_a_split(void **state)
{
    (void)state;
    begin(CORPUS_LINES);
    for (size_t i = 0; i < 140000; i++)
        add_repeated((const char *[]){"a", "b", ".", "a a", "c"}[i % 5], 1);
    assert_builds_in_both_shapes_and_spilled();
}

static void documents_without_terms_make_a_valid_index(void **state)
{
    (void)state;
    begin(CORPUS_FOLDER);
    add_repeated("", 1);
    add_repeated(". ", 3);
    add_repeated("\u3164 ", 3);
    assert_builds_in_both_shapes_and_spilled();
}

static void a_long_token_is_left_out_and_counted(void **state)
{
    (void)state;
    begin(CORPUS_FOLDER);
    for (size_t bytes = 65534; bytes <= 65537; bytes++) {
        append_repeated(&text, "ant ", 1);
        append_repeated(&text, "q", bytes);
        add_repeated(" bee", 1);
    }
    assert_int_equal(corpus.expected.long_token_count, 2);
    assert_builds_in_both_shapes_and_spilled();
}

/* Words of each length that differ in their first, middle or last byte alone. */
static void near_twins_are_never_merged(void **state)
{
    (void)state;
    begin(CORPUS_TSV);
    for (size_t bytes = 1; bytes <= 151; bytes++) {
        const size_t places[] = {0, bytes / 2, bytes - 1};
        for (size_t i = 0; i < 6; i++) {
            append_repeated(&text, "k", places[i / 2]);
            append_repeated(&text, i % 2 ? "a" : "b", 1);
            add_repeated("k", bytes - 1 - places[i / 2]);
        }
    }
    corpus_end(&corpus);
    assert_builds(&corpus, 2, "");
    assert_builds(&corpus, 7, "weak_hash=1,split_bytes=1000");
    corpus_free(&corpus);
    buffer_free(&text);
}

int main(void)
{
    seed = random_seed();
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(one_word_70000_times_is_counted_exactly),
        SCRATCH_TEST(more_than_65536_documents_fit_a_split),
        SCRATCH_TEST(documents_without_terms_make_a_valid_index),
        SCRATCH_TEST(a_long_token_is_left_out_and_counted),
        SCRATCH_TEST(near_twins_are_never_merged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
