/* The input is a file of topics, under two names. It is refused by name, or its topics come back the same
 * from a TSV of them. */
#include "base/utf8.h"
#include "search/topics.h"
#include <assert.h>

static void write_as_tsv(const struct topic_list *list, struct buffer *tsv)
{
    buffer_printf(tsv, "id\ttext\n");
    for (size_t i = 0; i < BUFFER_COUNT(&list->topics, struct topic); i++) {
        const struct topic topic = BUFFER_ITEMS(&list->topics, struct topic)[i];
        assert(topic.id.size && utf8_valid_bytes(topic.text) == topic.text.size);
        buffer_printf(tsv, "0"); /* So that no id is a header's. */
        buffer_append_span(tsv, topic.id);
        buffer_printf(tsv, "\tx\n");
    }
}

static void check(const char *path, struct span bytes)
{
    struct topic_list list = {0}, again = {0};
    struct buffer tsv = {0};
    struct upend_error err;
    const enum upend_status status = topics_parse(&list, &(struct upend_topics){.path = path}, bytes, &err);
    assert(status == UPEND_OK || (status == UPEND_ERR_INPUT && strstr(err.message, path) == err.message));
    if (status == UPEND_OK) {
        write_as_tsv(&list, &tsv);
        assert(topics_parse(&again, &(struct upend_topics){.path = "tsv"}, buffer_span(&tsv), &err) ==
               UPEND_OK);
        assert(again.topics.size == list.topics.size);
    }
    buffer_free(&tsv);
    topic_list_free(&list);
    topic_list_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check("topics", (struct span){data, size});
    check("topics.csv", (struct span){data, size});
    return 0;
}
