/* Dumps of a segment whose counts pass 32 bits. A corpus would have to be over 8 GB for that. */
#include "index/index.h"
#include "index/list_encoder.h"
#include "index/segment_writer.h"
#include "support/scratch.h"
#include "support/test.h"
#include "upend/text.h"

static const char *const names[] = {"m", "a name that is too long to be held", "z"};

static const struct {
    const char *term;
    uint64_t counts[COUNT_OF(names)];
} lists[] = {{"ant", {7, 4294967296, 4294967295}}, {"bee", {0, 0, 4294967297}}, {"cat", {1, 3, 2}}};

static enum upend_status fill(struct task *task, struct table_builder *builder)
{
    struct buffer key = {0};
    struct list_encoder encoder = {0};
    const bool adds_terms = *(const enum section_kind *)task->context == SECTION_TERMS;
    for (size_t i = 0; i < (adds_terms ? COUNT_OF(lists) : COUNT_OF(names)); i++) {
        key.size = 0;
        buffer_append_span(&key, span_of(adds_terms ? lists[i].term : names[i]));
        if (!adds_terms) {
            table_add_name(builder, buffer_span(&key));
            continue;
        }
        for (uint32_t document = 0; document < COUNT_OF(names); document++)
            if (lists[i].counts[document])
                list_add(&encoder, document, lists[i].counts[document]);
        struct span list;
        list_finish(&encoder, &list);
        table_add_term(builder, buffer_span(&key), list);
    }
    list_encoder_free(&encoder);
    buffer_free(&key);
    return UPEND_OK;
}

static struct upend_index *make_index(void)
{
    struct upend_error err;
    struct file file = {0};
    assert_ok(file_create_scratch(&file, ".", &err));
    struct segment_writer writer = {.file = &file, .crew = &(struct crew){.threads = 1}};
    for (enum section_kind kind = SECTION_TERMS; kind <= SECTION_NAMES; kind += 2)
        assert_ok(segment_write_table(&writer, kind, 1, fill, &kind, &err));
    writer.footer.totals.documents = COUNT_OF(names);
    const uint8_t lengths[COUNT_OF(names)] = {0};
    assert_ok(segment_write_at(&writer, segment_add_section(&writer, SECTION_LENGTHS, sizeof lengths),
                               (struct span){lengths, sizeof lengths}, &err));
    assert_ok(segment_finish(&writer, &err));

    struct segment segment = {0};
    struct upend_index *index;
    assert_ok(segment_open(&segment, &file, &err));
    assert_ok(index_adopt(&segment, &index, &err));
    file_close(&file);
    return index;
}

#define M "\tm\t"
#define A "\ta name that is too long to be held\t"
#define Z "\tz\t"
#define BEE "\nbee" Z "4294967297\n"

static void every_order_keeps_them_whole(void **state)
{
    (void)state;
    static const char *const expected[] = {
        [UPEND_ORDER_DOC] = "ant" M "7" A "4294967296" Z "4294967295" BEE "cat" M "1" A "3" Z "2\n",
        [UPEND_ORDER_NAME] = "ant" A "4294967296" M "7" Z "4294967295" BEE "cat" A "3" M "1" Z "2\n",
        [UPEND_ORDER_REVERSE] = "ant" Z "4294967295" A "4294967296" M "7" BEE "cat" Z "2" A "3" M "1\n",
        [UPEND_ORDER_COUNT] = "ant" A "4294967296" Z "4294967295" M "7" BEE "cat" A "3" Z "2" M "1\n"};
    struct upend_index *index = make_index();
    struct buffer text = {0};
    for (enum upend_order order = 0; order < COUNT_OF(expected); order++) {
        struct upend_error err;
        const struct upend_text_output output = {"out", true, UPEND_STYLE_TSV, .order = order};
        assert_ok(upend_dump(index, UPEND_STAGE_POSTINGS, &output, NULL, NULL, &err));
        scratch_read("out/part-r-00000", &text);
        assert_same_text("the dump", buffer_span(&text), span_of(expected[order]));
    }
    buffer_free(&text);
    upend_index_close(index);
}

int main(void)
{
    const struct CMUnitTest tests[] = {SCRATCH_TEST(every_order_keeps_them_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
