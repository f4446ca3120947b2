/* A segment's tables, written and read back across and beyond byte 2^32 of a sparse file. */
#include "base/numbers.h"
#include "index/segment_writer.h"
#include "support/scratch.h"
#include "support/test.h"
#include <sys/mman.h>

enum { TASKS = 4, KEYS_PER_TASK = 4 * TABLE_BLOCK_KEYS, KEYS = TASKS * KEYS_PER_TASK };

static struct span make_key(struct buffer *key, size_t number)
{
    key->size = 0;
    buffer_printf(key, "%05zu%*s", number, (int)(number % 40), "");
    return buffer_span(key);
}

/* A term's value is the term again. */
static enum upend_status fill(struct task *task, struct table_builder *builder)
{
    struct buffer key = {0};
    const struct stretch own = task_stretch(task, KEYS_PER_TASK, KEYS);
    for (size_t i = own.first; i < own.end; i++) {
        const struct span text = make_key(&key, i);
        if (*(const enum section_kind *)task->context == SECTION_TERMS)
            table_add_term(builder, text, text);
        else
            table_add_name(builder, text);
    }
    buffer_free(&key);
    return UPEND_OK;
}

static void write_segment(const struct file *file)
{
    struct upend_error err;
    struct segment_writer writer = {.file = file, .crew = &(struct crew){.threads = 2}};
    segment_add_section(&writer, SECTION_SLOTS - 1, 4 * GIB - 1000);
    for (enum section_kind kind = SECTION_TERMS; kind <= SECTION_NAMES; kind += 2)
        assert_ok(segment_write_table(&writer, kind, TASKS, fill, &kind, &err));
    writer.footer.totals.documents = KEYS;
    const uint64_t lengths = segment_add_section(&writer, SECTION_LENGTHS, KEYS * sizeof(uint64_t));
    for (uint64_t i = 0; i < KEYS; i++) {
        const uint64_t length = i * GIB;
        const struct span bytes = {(const uint8_t *)&length, sizeof length};
        assert_ok(file_write_at(file, lengths + i * sizeof length, bytes, &err));
    }
    assert_ok(segment_finish(&writer, &err));
}

static void offsets_and_lengths_past_2_to_the_32_are_exact(void **state)
{
    (void)state;
    /* Reading a hole in a file that lives in memory takes no memory. */
    struct file file = {.is_open = true, .fd = memfd_create("segment", MFD_CLOEXEC), .path = "segment"};
    write_segment(&file);

    struct upend_error err;
    struct segment segment = {0};
    assert_ok(segment_open(&segment, &file, &err));
    struct table_reader terms = {0}, names = {0};
    table_open(&terms, &segment, SECTION_TERMS);
    table_open(&names, &segment, SECTION_NAMES);
    struct buffer key = {0};
    for (size_t i = KEYS; i--;) {
        const struct span text = make_key(&key, i);
        struct span value;
        uint64_t length;
        assert_ok(table_seek_term(&terms, text, &err));
        assert_ok(table_value(&terms, &value, &err));
        assert_same_text("a value", value, text);
        assert_ok(table_seek_name(&names, i, &err));
        assert_same_text("a name", buffer_span(&names.key), text);
        assert_ok(segment_document_length(&segment, i, &length, &err));
        assert_int_equal(length, i * GIB);
    }
    buffer_free(&key);
    table_reader_free(&terms);
    table_reader_free(&names);
    segment_close(&segment);
    file_close(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(offsets_and_lengths_past_2_to_the_32_are_exact)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
