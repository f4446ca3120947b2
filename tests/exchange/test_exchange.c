/* What the command cannot show: the bytes of imported lists, and indexes that no small input builds. */
#include "base/numbers.h"
#include "engine/trial.h"
#include "index/index.h"
#include "index/list_encoder.h"
#include "index/segment_writer.h"
#include "support/scratch.h"
#include "support/test.h"
#include "upend/exchange.h"
#include <stdio.h>
#include <unistd.h>

static struct upend_report report;
static struct upend_error err;

static struct upend_index *open_index(const char *path)
{
    struct upend_index *index;
    assert_ok(upend_index_open(path, &index, &err));
    return index;
}

static enum upend_status export_as(const struct upend_index *index, const char *format, const char *path)
{
    const struct upend_work work = {.threads = 3};
    return upend_export(index, &(struct upend_export_output){format, path, true}, &work, &report, &err);
}

static struct upend_index *import_from(const char *path, const char *tuning)
{
    const struct upend_work work = trial_work(3, tuning);
    const struct upend_index_output output = {.folder = "imported", .overwrite = true};
    assert_ok(upend_import(path, NULL, &output, &work, &report, &err));
    struct upend_index *index = open_index("imported");
    assert_ok(upend_index_verify(index, &work, &err));
    return index;
}

static void assert_same_lists(const struct segment *actual, const struct segment *expected)
{
    struct table_reader a = {0}, b = {0};
    table_open(&a, actual, SECTION_TERMS);
    table_open(&b, expected, SECTION_TERMS);
    do {
        assert_ok(table_next(&a, &err));
        assert_ok(table_next(&b, &err));
        assert_int_equal(a.has_entry, b.has_entry);
        assert_true(span_equal(buffer_span(&a.key), buffer_span(&b.key)));
        assert_true(span_equal(a.unchecked_value, b.unchecked_value));
    } while (a.has_entry);
    table_reader_free(&a);
    table_reader_free(&b);
}

/* A term of each frequency from nearly every document down. */
static void write_corpus(unsigned documents)
{
    uint64_t seed = random_seed();
    struct buffer text = {0};
    for (unsigned document = 0; document < documents; document++) {
        for (uint64_t words = 1 + random_below(&seed, 1 + document % 40); words; words--)
            buffer_printf(&text, "w%" PRIu64 " ", random_below(&seed, 1U << random_below(&seed, 12)));
        buffer_append_byte(&text, '\n');
    }
    scratch_write("corpus.txt", buffer_span(&text));
    buffer_free(&text);
}

static void imported_lists_have_the_bytes_and_bounds_of_built_ones(void **state)
{
    (void)state;
    write_corpus(20000);
    const struct upend_input input = {.paths = {(const char *[]){"corpus.txt"}, 1}, .format = "lines"};
    const struct upend_work work = trial_work(2, "");
    assert_ok(
        upend_build(&input, NULL, &(struct upend_index_output){.folder = "built"}, &work, &report, &err));
    struct upend_index *built = open_index("built");
    assert_ok(export_as(built, "ciff", "out.ciff"));

    const char *const tunings[] = {"", "block_bytes=3000,run_bytes=20000", "list_bytes=700,block_bytes=900"};
    for (size_t i = 0; i < COUNT_OF(tunings); i++) {
        struct upend_index *imported = import_from("out.ciff", tunings[i]);
        assert_int_equal(report.runs > 1, i == 1);
        assert_memory_equal(&imported->manifest.totals, &built->manifest.totals, sizeof(struct totals));
        assert_same_lists(imported->list.segments, built->list.segments);
        upend_index_close(imported);
    }
    upend_index_close(built);
}

/* An index of one term, in the first and last of some documents without names, repeated as `segments`
 * segments. */
struct sketch {
    const char *term;
    uint32_t documents;
    uint64_t count, length; /* In the last document. */
    size_t segments;
};

static enum upend_status fill_names(struct task *task, struct table_builder *builder)
{
    for (uint32_t i = 0; i < ((const struct sketch *)task->context)->documents; i++)
        table_add_name(builder, buffer_span(&(struct buffer){0}));
    return UPEND_OK;
}

static enum upend_status fill_term(struct task *task, struct table_builder *builder)
{
    const struct sketch *sketch = task->context;
    struct list_encoder encoder = {0};
    struct buffer term = {0};
    struct span list;
    buffer_append_span(&term, span_of(sketch->term));
    list_add(&encoder, 0, 1);
    list_add(&encoder, sketch->documents - 1, sketch->count);
    list_finish(&encoder, &list);
    table_add_term(builder, buffer_span(&term), list);
    list_encoder_free(&encoder);
    buffer_free(&term);
    return UPEND_OK;
}

static struct upend_index *make_index(struct sketch sketch)
{
    struct file file = {0};
    struct segment_writer writer = {.file = &file, .crew = &(struct crew){.threads = 1}};
    assert_ok(file_create(&file, ".", "segment", &err));
    writer.footer.totals = (struct totals){sketch.documents, 1, 2, sketch.length};
    assert_ok(segment_write_table(&writer, SECTION_NAMES, 1, fill_names, &sketch, &err));
    const uint64_t lengths_bytes = 8 * (uint64_t)sketch.documents;
    const uint64_t last = segment_add_section(&writer, SECTION_LENGTHS, lengths_bytes) + lengths_bytes - 8;
    assert_ok(segment_write_at(&writer, last, (struct span){(const uint8_t *)&sketch.length, 8}, &err));
    assert_ok(segment_write_table(&writer, SECTION_TERMS, 1, fill_term, &sketch, &err));
    assert_ok(segment_finish(&writer, &err));
    file_close(&file);

    char name[SEGMENT_NAME_BYTES];
    segment_file_name(writer.footer.checksum, name);
    assert_int_equal(rename("segment", name), 0);
    const uint64_t ids[] = {writer.footer.checksum, writer.footer.checksum}, times = sketch.segments;
    const struct manifest manifest = {
        .analyzer.name = SPAN_LITERAL("whitespace"),
        .totals = {times * sketch.documents, 1, times * 2, times * sketch.length},
        .segment_ids = {(const uint8_t *)ids, 8 * times}};
    struct buffer bytes = {0};
    manifest_encode(&manifest, &bytes);
    scratch_write(MANIFEST_NAME, buffer_span(&bytes));
    buffer_free(&bytes);
    return open_index(".");
}

static void assert_file_ends_with(const char *path, const char *end)
{
    struct buffer text = {0};
    scratch_read(path, &text);
    assert_true(text.size >= strlen(end));
    assert_same_text(path, span_after(buffer_span(&text), text.size - strlen(end)), span_of(end));
    buffer_free(&text);
}

static void what_ciff_cannot_hold_is_refused_and_a_matrix_holds_it(void **state)
{
    (void)state;
    const struct {
        struct sketch sketch;
        const char *cause, *matrix_end;
    } cases[] = {
        {{"ant", 2, 1U << 31, 5, 1}, "the term 'ant' has a count", "\n2 1 2147483648\n"},
        {{"ant", 2, UINT64_C(1) << 40, 5, 1}, "the term 'ant' has a count", "\n2 1 1099511627776\n"},
        {{"ant", 2, 99999999, 1U << 31, 1}, "has 2147483648 tokens", "\n2 1 99999999\n"},
        {{"a\xff", 2, 100000000, 5, 1}, "is not UTF-8", "\n2 1 100000000\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct upend_index *index = make_index(cases[i].sketch);
        assert_int_equal(export_as(index, "ciff", "out.ciff"), UPEND_ERR_INPUT);
        assert_non_null(strstr(err.message, cases[i].cause));
        assert_int_not_equal(access("out.ciff", F_OK), 0);
        assert_ok(export_as(index, "mtx", "out.mtx"));
        assert_file_ends_with("out.mtx", cases[i].matrix_end);
        upend_index_close(index);
    }
}

static void segments_are_exported_as_one_index(void **state)
{
    (void)state;
    struct upend_index *index = make_index((struct sketch){"ant", 20000, 7, 9, 2}), *imported;
    assert_ok(export_as(index, "ciff", "out.ciff"));
    imported = import_from("out.ciff", "");
    assert_memory_equal(&imported->manifest.totals, &index->manifest.totals, sizeof(struct totals));
    const struct upend_index *const both[] = {index, imported};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        assert_ok(export_as(both[i], "mtx", "out.mtx"));
        assert_file_ends_with("out.mtx", "\n40000 1 4\n1 1 1\n20000 1 7\n20001 1 1\n40000 1 7\n");
    }
    upend_index_close(imported);
    upend_index_close(index);
}

static void a_gap_of_four_bytes_is_exported(void **state)
{
    (void)state;
    struct upend_index *index = make_index((struct sketch){"ant", (1 << 21) + 1, 7, 9, 1});
    assert_ok(export_as(index, "ciff", "out.ciff"));
    struct buffer bytes = {0};
    scratch_read("out.ciff", &bytes);
    const struct span list =
        SPAN_LITERAL("\x16\x0a\003ant\x10\x02\x18\x08\x22\x02\x10\x01\x22\x07\x08\x80\x80\x80\x01\x10\x07");
    assert_non_null(memmem(bytes.data, bytes.size, list.data, list.size));
    buffer_free(&bytes);
    upend_index_close(index);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(imported_lists_have_the_bytes_and_bounds_of_built_ones),
        SCRATCH_TEST(what_ciff_cannot_hold_is_refused_and_a_matrix_holds_it),
        SCRATCH_TEST(segments_are_exported_as_one_index),
        SCRATCH_TEST(a_gap_of_four_bytes_is_exported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
