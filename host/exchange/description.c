#include "exchange/description.h"

#include "base/numbers.h"
#include "base/utf8.h"
#include "text/word_list.h"

#define OPENING "Exported by upend.\n"

/* Each is a line "KEY: VALUE", left out if it is empty. A list's value is the number of lines that follow. */
static const struct setting {
    const char *key;
    size_t offset;
    bool is_list;
} known_settings[] = {
    {"analyzer: ", offsetof(struct analyzer_settings, name), false},
    {"stemmer: ", offsetof(struct analyzer_settings, stemmer), false},
    {"unicode: ", offsetof(struct analyzer_settings, unicode_version), false},
    {"dictionary: ", offsetof(struct analyzer_settings, dictionary_version), false},
    {"stopwords: ", offsetof(struct analyzer_settings, stop_words), true},
    {"user words: ", offsetof(struct analyzer_settings, user_words), true},
};

static struct span *value_of(struct analyzer_settings *settings, const struct setting *setting)
{
    return (struct span *)(void *)((char *)settings + setting->offset);
}

void description_write(const struct analyzer_settings *settings, struct buffer *out)
{
    struct analyzer_settings copy = *settings;
    buffer_append_span(out, SPAN_LITERAL(OPENING));
    for (const struct setting *it = known_settings; it < known_settings + COUNT_OF(known_settings); it++) {
        const struct span value = *value_of(&copy, it);
        if (value.size && it->is_list) {
            buffer_printf(out, "%s%zu\n", it->key, word_list_count_lines(value));
            buffer_append_span(out, value);
        } else if (value.size) {
            buffer_printf(out, "%s%.*s\n", it->key, SPAN_FORMAT(value));
        }
    }
}

bool description_is_own(struct span description)
{
    return span_starts_with(description, SPAN_LITERAL(OPENING));
}

/* Like span_split, this leaves *rest absent on failure. */
static struct span take_lines(struct span *rest, struct span digits)
{
    const struct span all = *rest;
    uint64_t count = 0;
    for (size_t i = 0; i < digits.size && count <= all.size; i++)
        count =
            digits.data[i] >= '0' && digits.data[i] <= '9' ? 10 * count + digits.data[i] - '0' : UINT64_MAX;
    for (; count && rest->data; count--)
        span_split(rest, '\n');
    return span_head(all, all.size - rest->size);
}

bool description_read(struct span description, struct analyzer_settings *settings)
{
    struct span rest = span_after(description, strlen(OPENING));
    for (const struct setting *it = known_settings; it < known_settings + COUNT_OF(known_settings); it++) {
        struct span *value = value_of(settings, it);
        *value = SPAN_LITERAL("");
        if (!rest.data || !span_starts_with(rest, span_of(it->key)))
            continue;
        *value = span_after(span_split(&rest, '\n'), strlen(it->key));
        if (it->is_list)
            *value = take_lines(&rest, *value);
    }
    return rest.data && !rest.size && settings->name.size &&
           utf8_valid_bytes(description) == description.size;
}
