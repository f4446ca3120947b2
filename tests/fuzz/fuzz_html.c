/* The input is a web page. Escaped, it is also the text of one, and must come back unchanged. */
#include "formats.h"

static void check_escaped(struct span text, enum markup markup)
{
    struct buffer page = {0}, found = {0};
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '<' || text.data[i] == '&')
            buffer_printf(&page, i % 2 ? "&#%d;<b></b>" : "&#x%x;<!-- -->", text.data[i]);
        else
            buffer_append_byte(&page, text.data[i]);
    }
    markup_append_text(buffer_span(&page), markup, &found);
    assert(span_equal(buffer_span(&found), text));
    buffer_free(&page);
    buffer_free(&found);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_format("a.html", "html", data, size);
    for (enum markup markup = MARKUP_HTML; markup <= MARKUP_SGML && !memmem(data, size, "\xc2\xad", 2);
         markup++)
        check_escaped((struct span){data, size}, markup);
    return 0;
}
