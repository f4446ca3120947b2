#include "chinese/user_line.h"

#include "base/utf8.h"
#include "chinese/alphabet.h"

/* Takes bytes from `low` to `high` off the front of *text. */
static struct span take_range(struct span *text, uint8_t low, uint8_t high)
{
    size_t size = 0;
    while (size < text->size && text->data[size] >= low && text->data[size] <= high)
        size++;
    const struct span taken = span_head(*text, size);
    *text = span_after(*text, size);
    return taken;
}

/* Takes a space and such bytes off the end of *text, if something is left before them. */
static struct span take_last_field(struct span *text, uint8_t low, uint8_t high)
{
    size_t start = text->size;
    while (start && text->data[start - 1] >= low && text->data[start - 1] <= high)
        start--;
    if (start == text->size || start < 2 || text->data[start - 1] != ' ')
        return (struct span){0};
    const struct span field = span_after(*text, start);
    text->size = start - 1;
    return field;
}

/* What editors, spreadsheets and Chinese keyboards put between fields. */
static bool skip_separators(struct span *text)
{
    static const char *const separators[] = {" ", "\t", ",", ";", "\"", "\u00a0", "\u3000"};
    const size_t size = text->size;
    for (size_t i = 0; i < COUNT_OF(separators);) {
        const struct span separator = span_of(separators[i++]);
        if (span_starts_with(*text, separator)) {
            *text = span_after(*text, separator.size);
            i = 0;
        }
    }
    return text->size < size;
}

static bool opens_with_number(struct span text)
{
    take_range(&text, '+', '.');
    return take_range(&text, '0', '9').size;
}

/* jieba knows no separator but one space. It takes "云计算⇥5" for a word, which no text can match.
 * Such a line is read as it was meant, or refused where that is unclear. */
static const char *reread_loosely(struct span text, struct span *word, struct span *digits)
{
    skip_separators(&text);
    if (!text.size) {
        *word = text;
        return NULL;
    }
    const struct span run = span_head(text, han_run_bytes(text));
    text = span_after(text, run.size);
    if (!run.size || (text.size && !skip_separators(&text)))
        return NULL;
    const bool is_numeric = opens_with_number(text);
    const struct span number = take_range(&text, '0', '9');
    if (!number.size || skip_separators(&text))
        take_range(&text, 'a', 'z');
    const bool has_tag_first = skip_separators(&text) && !is_numeric && opens_with_number(text);
    if (!text.size) {
        *word = run;
        *digits = number;
    } else if (has_tag_first || (is_numeric && !digits->size)) {
        return "a word may be followed by a whole number and then a tag in lower case, as in '云计算 5 n'";
    }
    return NULL;
}

const char *user_line_parse(struct span text, struct user_line *line)
{
    *line = (struct user_line){0};
    if (utf8_valid_bytes(text) < text.size || memchr(text.data, 0, text.size))
        return "not valid UTF-8 text";
    text = span_trim(text);

    line->word = text;
    take_last_field(&line->word, 'a', 'z');
    struct span digits = take_last_field(&line->word, '0', '9');
    const char *fault =
        han_run_bytes(line->word) == line->word.size ? NULL : reread_loosely(text, &line->word, &digits);
    if (fault)
        return fault;

    line->has_frequency = digits.size;
    for (size_t i = 0; i < digits.size; i++)
        line->frequency = min_u64(line->frequency * 10 + digits.data[i] - '0', FREQUENCY_LIMIT);
    size_t characters = 0;
    for (size_t i = 0; i < line->word.size; i++)
        characters += !utf8_is_continuation(line->word.data[i]);
    _Static_assert(WORD_MAX_CHARACTERS == 255, "the message names the limit");
    return characters > WORD_MAX_CHARACTERS ? "a word has at most 255 characters; put each on its own line"
                                            : NULL;
}
