#include "corpus.h"

#include "base/numbers.h"
#include "support/scratch.h"
#include "support/test.h"
#include <sys/stat.h>
#include <unicode/utf16.h>
#include <unicode/utf8.h>

enum { NAME_BYTES = 128 };

static bool one_in(struct corpus *corpus, unsigned odds)
{
    return odds && random_below(&corpus->prose.random, odds) == 0;
}

static bool has_ids(const struct corpus *corpus)
{
    return corpus->recipe.form == CORPUS_JSONL || corpus->recipe.form == CORPUS_TSV;
}

static const char *file_name(const struct corpus *corpus)
{
    return corpus->recipe.is_piped ? "stdin" : CORPUS_PATH;
}

void corpus_begin(struct corpus *corpus, struct corpus_recipe recipe, uint64_t seed)
{
    recipe.analyzer = recipe.analyzer ? recipe.analyzer : "standard";
    const bool is_folder = recipe.form == CORPUS_FOLDER, is_json = recipe.form == CORPUS_JSONL;
    *corpus = (struct corpus){.recipe = recipe,
                              .prose = {seed, recipe.vocabulary, is_folder || is_json, is_json},
                              .expected.analyzer = recipe.analyzer};
    scratch_remove(CORPUS_PATH);
    if (is_folder)
        assert_int_equal(mkdir(CORPUS_PATH, 0700), 0);
}

/* Spells each character in one of the ways that JSON allows. Invalid bytes stay as they are. */
static void append_json_string(struct corpus *corpus, struct span text)
{
    static const char meanings[] = "\"\\/\b\f\n\r\t", letters[] = "\"\\/bfnrt";
    struct buffer *out = &corpus->records;
    const unsigned escape_one_in = (unsigned[]){0, 0, 30, 2}[random_below(&corpus->prose.random, 4)];
    buffer_append_byte(out, '"');
    for (size_t at = 0, next = 0; at < text.size; at = next) {
        UChar32 character;
        U8_NEXT(text.data, next, text.size, character);
        const char *meaning = character > 0 && character < 0x80 ? strchr(meanings, character) : NULL;
        const bool escapes = character >= 0 && one_in(corpus, escape_one_in);
        if (character == ' ' && escapes) /* A lone surrogate is a space. Two must not make a pair. */
            buffer_printf(out, at && text.data[at - 1] != ' ' && one_in(corpus, 2) ? "\\uDE00" : "\\ud83d");
        else if (meaning && !escapes)
            buffer_printf(out, "\\%c", letters[meaning - meanings]);
        else if (character > 0xffff && escapes)
            buffer_printf(out, "\\u%04x\\u%04X", U16_LEAD(character), U16_TRAIL(character));
        else if (escapes || (character >= 0 && character < ' '))
            buffer_printf(out, one_in(corpus, 2) ? "\\u%04x" : "\\u%04X", character);
        else
            buffer_append(out, text.data + at, next - at);
    }
    buffer_append_byte(out, '"');
}

static void end_line(struct corpus *corpus)
{
    buffer_printf(&corpus->records, one_in(corpus, 4) ? "\r\n" : "\n");
    corpus->line_count++;
}

static void write_record(struct corpus *corpus, const char *name, struct span text)
{
    struct buffer *out = &corpus->records;
    if (corpus->recipe.form == CORPUS_FOLDER) {
        char path[2 * NAME_BYTES];
        (void)snprintf(path, sizeof path, CORPUS_PATH "/%s", name);
        scratch_write(path, text);
        corpus->file_count++;
        return;
    }
    if (corpus->recipe.form == CORPUS_JSONL) {
        buffer_printf(out, "{\"id\":");
        append_json_string(corpus, span_of(name));
        buffer_printf(out,
                      "%s, \"text\": ", one_in(corpus, 4) ? ",\"meta\":{\"text\":[\"unseen\",1e3]}" : "");
        append_json_string(corpus, text);
        buffer_append_byte(out, '}');
    } else {
        if (corpus->recipe.form == CORPUS_TSV)
            buffer_printf(out, "%s\t", name);
        buffer_append_span(out, text);
    }
    end_line(corpus);
}

/* Ids are in no order, and begin with what terms may end with. */
static void choose_name(struct corpus *corpus, char name[NAME_BYTES])
{
    static const char *const starts[] = {
        "", "-", "a-", "a--", "!", "\u00e9", "\"\\", "a name of over 15 bytes ", "A\t", "A\n", "A\r", "A"};
    const size_t start_count = COUNT_OF(starts) - (corpus->recipe.form == CORPUS_JSONL ? 0 : 4);
    if (corpus->recipe.form == CORPUS_FOLDER)
        (void)snprintf(name, NAME_BYTES, "%06zu.txt", corpus->file_count);
    else if (corpus->recipe.form == CORPUS_LINES)
        (void)snprintf(name, NAME_BYTES, "%s:%zu", file_name(corpus), corpus->line_count + 1);
    else
        (void)snprintf(name, NAME_BYTES, "%s%zu", starts[random_below(&corpus->prose.random, start_count)],
                       corpus->line_count);
}

void corpus_add(struct corpus *corpus, struct buffer *text)
{
    char name[NAME_BYTES];
    choose_name(corpus, name);
    const struct span bytes = buffer_span(text);
    write_record(corpus, name, bytes);
    if (bytes.size || corpus->recipe.form != CORPUS_LINES)
        naive_add(&corpus->expected, name, (const char *)bytes.data, bytes.size);
    text->size = 0;
}

static void expect_last_line_rejected(struct corpus *corpus)
{
    buffer_printf(&corpus->reject_places, "%s:%zu\n", file_name(corpus), corpus->line_count);
}

/* The first invalid byte of `text` is at `offset`. */
static void add_invalid(struct corpus *corpus, struct span text, size_t offset)
{
    char name[NAME_BYTES];
    choose_name(corpus, name);
    write_record(corpus, name, text);
    if (corpus->recipe.form != CORPUS_FOLDER) {
        expect_last_line_rejected(corpus);
        return;
    }
    size_t line = 1;
    for (size_t i = 0; i < offset; i++)
        line += text.data[i] == '\n';
    buffer_printf(&corpus->reject_places, CORPUS_PATH "/%s:%zu\n", name, line);
}

/* A repeated id or a malformed record. Its words are in no other document. */
static void add_bad_record(struct corpus *corpus)
{
    static const char *const bad_json[] = {
        "{\"id\":\"x\",\"text\":\"ghost", "{\"id\":\"x\",\"summary\":\"ghost\"}",
        "{\"id\":\"x\",\"title\":\"ghost\",\"text\":\"ghost \\q\"}", "ghost"};
    const struct naive_index *expected = &corpus->expected;
    if (one_in(corpus, 2)) {
        const size_t first = random_below(&corpus->prose.random, expected->document_count);
        write_record(corpus, expected->documents[first].name, SPAN_LITERAL("a ghost"));
    } else {
        const char *json = bad_json[random_below(&corpus->prose.random, COUNT_OF(bad_json))];
        buffer_append_span(&corpus->records, span_of(corpus->recipe.form == CORPUS_JSONL ? json : "ghost"));
        end_line(corpus);
    }
    expect_last_line_rejected(corpus);
}

static void add_random(struct corpus *corpus, struct buffer *text)
{
    const struct corpus_recipe *recipe = &corpus->recipe;
    struct prose *prose = &corpus->prose;
    const size_t word_count = one_in(corpus, 16) ? 0 : 1 + random_below(&prose->random, recipe->max_words);
    const bool is_invalid = corpus->expected.document_count && one_in(corpus, recipe->invalid_one_in);
    const size_t piece_count = 1 + (is_invalid || one_in(corpus, 2) ? random_below(&prose->random, 8) : 0);
    size_t invalid_offset = 0;
    for (size_t piece = 0; word_count && piece < piece_count; piece++) {
        prose_append(prose, divide_up(word_count, piece_count), text);
        if (one_in(corpus, recipe->long_token_one_in))
            prose_append_long_token(prose, text);
        if (is_invalid) {
            invalid_offset = piece ? invalid_offset : text->size;
            prose_append_invalid(prose, text);
        }
    }
    if (invalid_offset && !recipe->separates_invalid_bytes)
        add_invalid(corpus, buffer_span(text), invalid_offset);
    else
        corpus_add(corpus, text);
    text->size = 0;
}

void corpus_end(struct corpus *corpus)
{
    struct span records = buffer_span(&corpus->records);
    if (records.size > 2 && one_in(corpus, 2)) /* The last line may lack its end. */
        records.size -= records.data[records.size - 2] == '\r' ? 2 : 1;
    corpus->records.size = records.size;
    if (corpus->recipe.form != CORPUS_FOLDER)
        scratch_write(CORPUS_PATH, records);
    naive_finish(&corpus->expected);
}

void corpus_generate(struct corpus *corpus, struct corpus_recipe recipe, uint64_t seed)
{
    corpus_begin(corpus, recipe, seed);
    struct buffer text = {0};
    for (size_t i = 0; i < recipe.document_count; i++) {
        add_random(corpus, &text);
        if (has_ids(corpus) && one_in(corpus, recipe.bad_record_one_in))
            add_bad_record(corpus);
        if (has_ids(corpus) && one_in(corpus, 20))
            end_line(corpus);
    }
    buffer_free(&text);
    corpus_end(corpus);
}

void corpus_free(struct corpus *corpus)
{
    buffer_free(&corpus->records);
    buffer_free(&corpus->reject_places);
    naive_free(&corpus->expected);
}
