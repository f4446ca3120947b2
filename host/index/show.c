/* upend_index_show: one document's stored text. */
#include "index/index.h"
#include "index/name_search.h"
#include "index/stored.h"

struct showing {
    upend_text_fn *receive;
    void *context;
};

static enum upend_status pass_on(void *context, struct span part, struct upend_error *err)
{
    (void)err;
    const struct showing *showing = context;
    showing->receive(showing->context, (const char *)part.data, part.size);
    return UPEND_OK;
}

enum upend_status upend_index_show(const struct upend_index *index, const char *document, bool as_printed,
                                   upend_text_fn *receive, void *context, struct upend_error *err)
{
    REQUIRE_INDEX(err, index, document, receive);
    if (!upend_index_stats(index).has_text)
        return FAIL(err, UPEND_ERR_INPUT, "%s holds no text; build it again with --store", index->path);
    uint32_t found;
    TRY(name_search(index_roll(index), &(struct crew){0}, (struct upend_strings){&document, 1}, as_printed,
                    &found, err));
    if (found == NO_DOCUMENT)
        return FAIL(err, UPEND_ERR_INPUT, "%s has no document named '%.500s'%s", index->path, document,
                    as_printed ? "; names are as search and lookup print them" : "");
    const struct segment *segment = locate_document(index, &found);
    struct stored_reader text = {0};
    const enum upend_status status =
        stored_read(&text, segment, found, pass_on, &(struct showing){receive, context}, err);
    stored_block_free(&text.block);
    return status;
}
