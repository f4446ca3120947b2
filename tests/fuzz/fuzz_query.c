/* The input is a query, for each analyzer. Its tree must be one that the searcher takes, brackets around it
 * must change nothing, and as a plain query it must never be refused. */
#include "base/utf8.h"
#include "search/query_syntax.h"
#include <assert.h>

// NOLINTNEXTLINE(misc-no-recursion): it asserts its bound.
static void describe(const struct query *node, unsigned depth, bool has_positions, struct buffer *text)
{
    assert(depth <= QUERY_MAX_DEPTH);
    assert((node->kind == QUERY_TERM || node->kind == QUERY_PREFIX) == (node->text.size > 0));
    assert(node->kind != QUERY_PHRASE || (has_positions && node->child_count > 1));
    assert(node->kind != QUERY_BOOLEAN || node->child_count || depth == 1);
    buffer_printf(text, "(%d %d %zu ", node->kind, node->role, node->text.size);
    buffer_append_span(text, node->text);
    for (size_t i = 0; i < node->child_count; i++) {
        const struct query *child = &node->children[i];
        if (node->kind == QUERY_PHRASE) {
            assert(child->kind == QUERY_TERM || (child->kind == QUERY_PREFIX && i == node->child_count - 1));
            assert(!i || child->offset > child[-1].offset);
        }
        describe(child, depth + 1, has_positions, text);
    }
    buffer_append_byte(text, ')');
}

static void check(struct query_builder *builder, struct span text)
{
    struct upend_error err;
    struct query root;
    const bool is_valid = utf8_valid_bytes(text) == text.size;
    assert((query_parse(builder, text, true, &root, &err) == UPEND_OK) == is_valid);
    const enum upend_status status = query_parse(builder, text, false, &root, &err);
    if (status != UPEND_OK) {
        assert(status == UPEND_ERR_USAGE);
        assert(!is_valid || strstr(err.message, "--plain") || strstr(err.message, "--positions"));
        return;
    }
    struct buffer bare = {0}, bracketed = {0}, longer = {0};
    describe(&root, 1, builder->has_positions, &bare);
    buffer_append_byte(&longer, '(');
    buffer_append_span(&longer, text);
    buffer_append_byte(&longer, ')');
    if (query_parse(builder, buffer_span(&longer), false, &root, &err) == UPEND_OK) {
        describe(&root, 1, builder->has_positions, &bracketed);
        assert(span_equal(buffer_span(&bare), buffer_span(&bracketed)));
    } else {
        assert(strstr(err.message, "may nest") || strstr(err.message, "holds nothing"));
    }
    buffer_free(&bare);
    buffer_free(&bracketed);
    buffer_free(&longer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"standard", "whitespace", "english", "chinese"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct upend_error err;
        struct analyzer analyzer = {0};
        assert(analyzer_open(&analyzer, &(struct upend_analysis){.analyzer = names[i]}, &err) == UPEND_OK);
        struct query_builder builder;
        query_builder_init(&builder, &analyzer, (size + i) % 4 != 0);
        check(&builder, (struct span){data, size});
        query_builder_free(&builder);
        analyzer_close(&analyzer);
    }
    return 0;
}
