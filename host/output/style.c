#include "output/style.h"

#include "base/numbers.h"
#include "base/utf8.h"

#define GLUE(text)                                                                                           \
    {                                                                                                        \
        text, sizeof(text) - 1                                                                               \
    }

const struct glue no_glue = GLUE("");

const struct line_shape *line_shape_of(enum upend_style style, enum upend_text_stage stage)
{
    static const struct line_shape counts[] = {
        [UPEND_STYLE_ARROW] = {GLUE(""), GLUE("--"), GLUE("\t"), GLUE(""), GLUE("\n"),
                               .key_holds_name = true},
        [UPEND_STYLE_COMMA] = {GLUE(""), GLUE("-"), GLUE("\t"), GLUE(""), GLUE("\n"), .key_holds_name = true},
        [UPEND_STYLE_TSV] = {GLUE(""), GLUE("\t"), GLUE("\t"), GLUE(""), GLUE("\n"), .is_json = false},
        [UPEND_STYLE_JSONL] = {GLUE("{\"term\":\""), GLUE("\",\"doc\":\""), GLUE("\",\"count\":"), GLUE(""),
                               GLUE("}\n"), .is_json = true},
    };
    static const struct line_shape postings[] = {
        [UPEND_STYLE_ARROW] = {GLUE(""), GLUE("\t"), GLUE("-->"), GLUE("\t"), GLUE("\t\n"), .is_json = false},
        [UPEND_STYLE_COMMA] = {GLUE(""), GLUE("\t"), GLUE("\t"), GLUE(","), GLUE(",\n"), .is_json = false},
        [UPEND_STYLE_TSV] = {GLUE(""), GLUE("\t"), GLUE("\t"), GLUE("\t"), GLUE("\n"), .is_json = false},
        [UPEND_STYLE_JSONL] = {GLUE("{\"term\":\""), GLUE("\",\"postings\":{\""), GLUE("\":"), GLUE(",\""),
                               GLUE("}}\n"), .is_json = true},
    };
    return stage == UPEND_STAGE_COUNTS ? &counts[style] : &postings[style];
}

const char *style_name(enum upend_style style)
{
    static const char *const names[] = {"arrow", "comma", "tsv", "jsonl"};
    return names[style];
}

static char line_break_letter(uint8_t byte)
{
    return (char)(byte == '\t' ? 't' : byte == '\n' ? 'n' : byte == '\r' ? 'r' : 0);
}

void append_json_text(struct buffer *out, struct span text)
{
    size_t copied = 0;
    for (size_t at = 0, next; at < text.size; at = next) {
        const uint8_t byte = text.data[at];
        next = at + (byte < 0x80);
        if (byte < 0x80 ? byte >= ' ' && byte != '"' && byte != '\\' : utf8_next(text, &next) >= 0)
            continue;
        buffer_append(out, text.data + copied, at - copied);
        copied = next = at + 1;
        if (byte == '"' || byte == '\\' || line_break_letter(byte))
            buffer_append(out, (char[]){'\\', (char)(byte < ' ' ? line_break_letter(byte) : byte)}, 2);
        else
            buffer_printf(out, "\\u%s%02x", byte < 0x80 ? "00" : "dc", byte);
    }
    buffer_append_span(out, span_after(text, copied));
}

/* Tests all bytes at once for a control character or a backslash. */
static bool is_plain_word(uint64_t word)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    return !(((word - ones * ' ') | ((word ^ ones * '\\') - ones)) & ~word & ones << 7);
}

/* The size of a start of the name that needs no escape: as a rule, all of one that has eight bytes. */
static size_t plain_bytes(struct span name)
{
    if (name.size < 8)
        return 0;
    size_t at = 0;
    while (at < name.size && is_plain_word(load_u64(name.data + min_u64(at, name.size - 8))))
        at += 8;
    return min_u64(at, name.size);
}

static void append_on_one_line(struct buffer *out, struct span name, bool doubles_backslashes)
{
    size_t copied = 0;
    for (size_t at = plain_bytes(name); at < name.size; at++) {
        const uint8_t byte = name.data[at];
        if (byte < ' ' ? !line_break_letter(byte) : byte != '\\' || !doubles_backslashes)
            continue;
        buffer_append(out, name.data + copied, at - copied);
        buffer_append(out, (char[]){'\\', (char)(byte < ' ' ? line_break_letter(byte) : byte)}, 2);
        copied = at + 1;
    }
    buffer_append_span(out, span_after(name, copied));
}

void append_name(struct buffer *out, const struct line_shape *shape, struct span name)
{
    if (shape->is_json)
        append_json_text(out, name);
    else
        append_on_one_line(out, name, false);
}

void append_listed_name(struct buffer *out, struct span name)
{
    append_on_one_line(out, name, true);
}

size_t unescape_listed_name(uint8_t *text, size_t size)
{
    static const char letters[] = "tnr\\", meanings[] = "\t\n\r\\";
    size_t kept = 0;
    for (size_t at = 0; at < size; at++) {
        const char *letter =
            text[at] == '\\' && at + 1 < size ? memchr(letters, text[at + 1], sizeof letters - 1) : NULL;
        text[kept++] = letter ? (uint8_t)meanings[letter - letters] : text[at];
        at += letter != NULL;
    }
    return kept;
}
