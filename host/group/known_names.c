#include "group/known_names.h"

#include "base/utf8.h"
#include "output/style.h"
#include <stdlib.h>

static size_t add_copy(struct known_names *known, struct span_set *set, struct span text)
{
    text.data = arena_copy(&known->arena, text.data, text.size);
    return text.data ? span_set_add(set, text) : SPAN_SET_ABSENT;
}

/* Takes the alias from the scratch buffer. An alias of two names gets no target. */
static bool add_alias(struct known_names *known, size_t number)
{
    const struct span text = buffer_span(&known->scratch);
    if (known->scratch.failed || span_equal(text, span_set_member(&known->names, number)))
        return !known->scratch.failed;
    const size_t alias = add_copy(known, &known->aliases, text);
    if (alias == BUFFER_COUNT(&known->alias_targets, size_t))
        buffer_append(&known->alias_targets, &number, sizeof number);
    else if (alias != SPAN_SET_ABSENT)
        BUFFER_ITEMS(&known->alias_targets, size_t)[alias] = SPAN_SET_ABSENT;
    return alias != SPAN_SET_ABSENT && !known->alias_targets.failed;
}

enum upend_status known_names_add(struct known_names *known, struct span name, struct upend_error *err)
{
    if (span_set_find(&known->names, name) != SPAN_SET_ABSENT)
        return UPEND_OK;
    const size_t number = add_copy(known, &known->names, name);
    if (number >= UINT32_MAX)
        return FAIL_MEMORY(err, "the document names");
    name = span_set_member(&known->names, number);

    /* The text styles escape tabs and line breaks. From JSON, bytes that are not UTF-8 return as spaces. */
    known->scratch.size = 0;
    append_name(&known->scratch, line_shape_of(UPEND_STYLE_TSV, UPEND_STAGE_COUNTS), name);
    const bool has_memory = add_alias(known, number);
    known->scratch.size = 0;
    buffer_append_span(&known->scratch, name);
    utf8_blank_invalid(known->scratch.data, known->scratch.size);
    return has_memory && add_alias(known, number) ? UPEND_OK : FAIL_MEMORY(err, "the document names");
}

enum upend_status known_names_read(struct known_names *known, FILE *file, const char *path,
                                   struct upend_error *err)
{
    enum upend_status status = UPEND_OK;
    char *text = NULL;
    size_t capacity = 0;
    bool is_first = true;
    for (ssize_t size; status == UPEND_OK && (size = getline(&text, &capacity, file)) > 0; is_first = false) {
        struct span rest = {(const uint8_t *)text, (size_t)size - (text[size - 1] == '\n')};
        if (is_first && span_starts_with(rest, SPAN_LITERAL("\xef\xbb\xbf")))
            rest = span_after(rest, 3);
        if (is_first && (span_starts_with(rest, SPAN_LITERAL("\xff\xfe")) ||
                         span_starts_with(rest, SPAN_LITERAL("\xfe\xff"))))
            status = FAIL(err, UPEND_ERR_INPUT, "%s: a list of names must be UTF-8, not UTF-16", path);
        else if (memchr(rest.data, '\0', rest.size))
            status =
                FAIL(err, UPEND_ERR_INPUT, "%s is not a list of names, one a line; unpack it first", path);
        while (status == UPEND_OK && rest.data) {
            struct span name = span_split(&rest, '\r');
            name.size = unescape_listed_name((uint8_t *)name.data, name.size);
            if (name.size)
                status = known_names_add(known, name, err);
        }
    }
    if (status == UPEND_OK && ferror(file))
        status = FAIL_ERRNO(err, "read the document names in", path);
    free(text);
    return status;
}

unsigned known_names_find(const struct known_names *known, struct span text, bool is_json, size_t *number)
{
    *number = span_set_find(&known->names, text);
    const unsigned found = *number != SPAN_SET_ABSENT;
    const size_t alias = span_set_find(&known->aliases, text);
    if (alias == SPAN_SET_ABSENT)
        return found;
    const size_t target = BUFFER_ITEMS(&known->alias_targets, size_t)[alias];
    if (target == SPAN_SET_ABSENT)
        return found + 2;
    const bool is_json_alias = span_set_member(&known->names, target).size == text.size;
    if (is_json_alias != is_json)
        return found;
    *number = target;
    return found + 1;
}

void known_names_free(struct known_names *known)
{
    span_set_free(&known->names);
    span_set_free(&known->aliases);
    buffer_free(&known->alias_targets);
    buffer_free(&known->scratch);
    arena_free(&known->arena);
}
