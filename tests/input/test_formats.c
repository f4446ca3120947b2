#include "fuzz/formats.h"
#include "support/simd_levels.h"

enum { TRIALS = 1500 };

/* Files made of random pieces of a format's syntax. */
static void check_random_files(const char *format, const char *opening, const char *const *pieces,
                               size_t count)
{
    uint64_t random = random_seed();
    struct buffer file = {0};
    size_t records = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        file.size = 0;
        buffer_printf(&file, "%s", opening);
        for (uint64_t left = random_below(&random, 60); left--;)
            buffer_printf(&file, "%s", pieces[random_below(&random, count)]);
        records += check_format("a", format, buffer_span(&file).data, file.size);
    }
    assert_true(records > TRIALS / 4);
    buffer_free(&file);
}

static void json_does_not_depend_on_blocks(void **state)
{
    (void)state;
    static const char *const pieces[] = {"{\"text\":\"ant\"}",
                                         "{\"id\":1,\n\"text\":\"[\\\\\\\"}\"}",
                                         ",",
                                         ",\n",
                                         "{",
                                         "}",
                                         "[",
                                         "]",
                                         "\"",
                                         "\\",
                                         ":",
                                         "1",
                                         "\xff",
                                         "\r",
                                         " "};
    for (unsigned level = 0; level <= SIMD_AVX2 && simd_choose(level); level++)
        check_random_files("jsonl", "[", pieces, COUNT_OF(pieces));
}

static void csv_does_not_depend_on_blocks(void **state)
{
    (void)state;
    static const char *const pieces[] = {"\n1,", "\n2,\"", "\"\n", "\r\n", "\"",  "\"\"",
                                         ",",    ";",      " ",    "ant",  "\xff"};
    check_random_files("csv", "id,text\n", pieces, COUNT_OF(pieces));
}

static void trec_does_not_depend_on_blocks(void **state)
{
    (void)state;
    static const char *const pieces[] = {"<DOC>",    "</DOC>\n<doc id=\"a\">",
                                         "</doc >",  "<DOCNO>b</DOCNO>",
                                         "<DOCNO>",  "<DOCHDR></DOCHDR>",
                                         "<script>", "<!--",
                                         "-->",      "<",
                                         "&",        "&eacute",
                                         "ant\n",    "\xff"};
    check_random_files("trec", "<DOC>", pieces, COUNT_OF(pieces));
}

static void warc_does_not_depend_on_blocks(void **state)
{
    (void)state;
    static const char *const pieces[] = {
        "WARC/1.0\r\nWARC-Type: conversion\r\nContent-Length: 4\r\n\r\nant\n",
        "WARC/1.0\nWARC-Type: response\n",
        "Content-Length: 90\n\n",
        "Content-Length: 0\n\n",
        "HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n",
        "3\r\nbee\r\n",
        "WARC/1.0",
        "\r\n\r\n",
        "\n",
        "<p>",
        "\xff"};
    check_random_files("warc", "", pieces, COUNT_OF(pieces));
}

static void portable_masks_find_every_byte_in_every_place(void **state)
{
    (void)state;
    uint64_t random = random_seed();
    for (unsigned trial = 0; trial < 256 * 64; trial++) {
        const uint8_t wanted = (uint8_t)trial;
        uint8_t bytes[16];
        unsigned expected = 0;
        for (unsigned i = 0; i < sizeof bytes; i++) {
            bytes[i] = wanted ^ (uint8_t)(1 << random_below(&random, 12));
            expected |= (unsigned)(bytes[i] == wanted) << i;
        }
        assert_int_equal(mask_16_portable(bytes, wanted), expected);
        assert_int_equal(mask_16(bytes, wanted), expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_does_not_depend_on_blocks),
        cmocka_unit_test(csv_does_not_depend_on_blocks),
        cmocka_unit_test(trec_does_not_depend_on_blocks),
        cmocka_unit_test(warc_does_not_depend_on_blocks),
        cmocka_unit_test(portable_masks_find_every_byte_in_every_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
