/* The input is a file of stop words. It is refused with its line, or it decodes to a text that decodes
 * to itself and gives a sorted list, from which an analyzer can be restored. */
#include "base/utf8.h"
#include "text/stop_list.h"
#include "text/word_list.h"
#include <assert.h>

static void check_list(enum analyzer_kind kind, struct span text)
{
    struct buffer list = {0};
    struct upend_error err;
    enum upend_status status = stop_list_parse(kind, text, &list, &err);
    assert(status == UPEND_OK && utf8_valid_bytes(buffer_span(&list)) == list.size);
    for (struct span rest = buffer_span(&list), last = span_head(rest, 0); rest.size;) {
        const struct span word = span_split(&rest, '\n');
        assert(rest.data && span_compare(last, word) < 0);
        last = word;
    }
    struct analyzer analyzer = {0};
    const struct analyzer_settings settings = {.name = SPAN_LITERAL("standard"),
                                               .stop_words = buffer_span(&list)};
    status = analyzer_restore(&analyzer, &settings, &err);
    assert(status == UPEND_OK &&
           span_set_count(&analyzer.stop_words) == word_list_count_lines(settings.stop_words));
    analyzer_close(&analyzer);
    buffer_free(&list);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer text = {0}, again = {0};
    struct upend_error err;
    enum upend_status status = word_list_decode((struct span){data, size}, "list", &text, &err);
    if (status == UPEND_OK) {
        status = word_list_decode(buffer_span(&text), "list", &again, &err);
        assert(status == UPEND_OK && span_equal(buffer_span(&again), buffer_span(&text)));
        for (enum analyzer_kind kind = ANALYZER_STANDARD; kind <= ANALYZER_CHINESE; kind++)
            check_list(kind, buffer_span(&text));
    } else {
        assert(status == UPEND_ERR_INPUT && strncmp(err.message, "list:", 5) == 0);
    }
    buffer_free(&text);
    buffer_free(&again);
    return 0;
}
