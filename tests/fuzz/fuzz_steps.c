/* The input's first line is a step of `group`, its second a reducer, and the others are lines to map. */
#include "group/chain.h"
#include <assert.h>

static enum upend_status copy_pair(void *copy, struct pair pair, struct upend_error *err)
{
    (void)err;
    ((struct buffer *)copy)->size = 0;
    buffer_append_span(copy, pair.key);
    buffer_append_span(copy, pair.value);
    return UPEND_OK;
}

static void map_lines(const struct plan *plan, struct span rest)
{
    struct chain chain = {.plan = plan, .list = &plan->map, .file_name = buffer_span(&(struct buffer){0})};
    struct buffer copy = {0};
    while (rest.data) {
        const struct span line = span_split(&rest, '\n');
        struct upend_error err = {0};
        const enum upend_status status =
            chain_run(&chain, (struct pair){span_head(line, 0), line}, copy_pair, &copy, &err);
        assert(status == UPEND_OK || (status == UPEND_ERR_INPUT && *err.message));
    }
    buffer_free(&copy);
    chain_free(&chain);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer text = {0}, step = {0}, reducer = {0};
    buffer_append(&text, data, size);
    struct span rest = buffer_span(&text);
    const struct span first = span_split(&rest, '\n');
    const struct span second = rest.data ? span_split(&rest, '\n') : SPAN_LITERAL("count");
    buffer_printf(&step, "%.*s", (int)first.size, (const char *)first.data);
    buffer_printf(&reducer, "%.*s", (int)second.size, (const char *)second.data);

    const struct upend_group_steps steps = {.map = {&(const char *){(char *)step.data}, 1},
                                            .reduce = (char *)reducer.data};
    struct plan plan = {0};
    struct upend_error err = {0};
    const enum upend_status status = plan_parse(&plan, &steps, &err);
    assert(status == UPEND_OK || (status == UPEND_ERR_USAGE && *err.message));
    if (status == UPEND_OK)
        map_lines(&plan, rest);
    plan_free(&plan);
    buffer_free(&text);
    buffer_free(&step);
    buffer_free(&reducer);
    return 0;
}
