#include "search/run_lines.h"
#include "support/test.h"
#include <math.h>

static void ranks_and_scores_are_written_as_printf_writes_them(void **state)
{
    (void)state;
    enum { COUNT = 120000 };
    static struct hit hits[COUNT];
    static struct span names[COUNT];
    static const uint8_t padded[PADDING_BYTES] = "d";
    struct buffer actual = {0}, expected = {0};
    for (size_t i = 0; i < COUNT; i++) {
        hits[i].score = i == 0 ? nextafterf(100, 0) : i == 1 ? 0 : 1e6F * powf(0.9998F, (float)i);
        names[i] = (struct span){padded, 1};
        /* printf rounds an exact half to even. */
        const double shown = nextafter((double)hits[i].score, INFINITY);
        const bool is_usual = hits[i].score >= 0.001F && hits[i].score < 100;
        buffer_printf(&expected,
                      hits[i].score < 0.001F ? "d Q0 d %zu %.6g upend\n" : "d Q0 d %zu %.6f upend\n", i + 1,
                      is_usual ? shown : hits[i].score);
    }
    run_lines_append(&actual, *names, (struct hits){hits, COUNT}, names);
    assert_true(span_equal(buffer_span(&actual), buffer_span(&expected)));
    buffer_free(&actual);
    buffer_free(&expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(ranks_and_scores_are_written_as_printf_writes_them)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
