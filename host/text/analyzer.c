#include "text/analyzer.h"

#include "base/utf8.h"
#include "chinese/chinese.h"
#include "text/characters.h"
#include "text/stop_list.h"
#include "text/word_classes.h"
#include "text/word_list.h"
#include "text/word_rules.h"
#include <libstemmer.h>
#include <unicode/uchar.h>

static const struct {
    const char *name, *unicode_version, *stop_words;
} kinds[] = {
    [ANALYZER_STANDARD] = {"standard", U_UNICODE_VERSION, ""},
    [ANALYZER_WHITESPACE] = {"whitespace", "", ""},
    [ANALYZER_ENGLISH] =
        {"english", WORD_CLASSES_UNICODE_VERSION,
         "a an and are as at be but by for if in into is it no not of on or such that the their "
         "then there these they this to was will with"},
    [ANALYZER_CHINESE] = {"chinese", U_UNICODE_VERSION, ""},
};

static enum upend_status find_kind(struct analyzer *analyzer, struct span name, struct upend_error *err)
{
    for (analyzer->kind = 0; analyzer->kind < COUNT_OF(kinds); analyzer->kind++)
        if (span_equal_folded(name, kinds[analyzer->kind].name))
            return UPEND_OK;
    return FAIL(err, UPEND_ERR_USAGE,
                "unknown analyzer '%.*s'; --analyzer takes standard, whitespace, english or chinese, and "
                "--stemmer takes other languages",
                SPAN_FORMAT(name));
}

static enum upend_status find_stemmer(struct analyzer *analyzer, struct span name, struct upend_error *err)
{
    for (const char **known = sb_stemmer_list(); *known; known++) {
        if (span_equal_folded(name, *known)) {
            analyzer->stemmer = *known;
            return UPEND_OK;
        }
    }
    struct buffer names = {0};
    for (const char **known = sb_stemmer_list(); *known; known++)
        buffer_printf(&names, "%s%s", !names.size ? "" : known[1] ? ", " : " or ", *known);
    error_format(err, "unknown stemmer '%.*s'; --stemmer takes %.*s", SPAN_FORMAT(name),
                 SPAN_FORMAT(buffer_span(&names)));
    buffer_free(&names);
    return UPEND_ERR_USAGE;
}

static void add_stop_words(struct analyzer *analyzer, struct span words, uint8_t separator)
{
    while (words.size) {
        const struct span word = span_split(&words, separator);
        span_set_add(&analyzer->stop_words, word);
        analyzer->stop_word_max_bytes = max_u64(analyzer->stop_word_max_bytes, word.size);
    }
}

/* `user_dict` is for messages. */
static enum upend_status load_lists(struct analyzer *analyzer, const char *user_dict, struct upend_error *err)
{
    add_stop_words(analyzer, span_of(kinds[analyzer->kind].stop_words), ' ');
    add_stop_words(analyzer, analyzer->settings.stop_words, '\n');
    TRY(buffer_check(&analyzer->stop_words.members, "the stop words", err));
    if (analyzer->kind == ANALYZER_CHINESE)
        TRY(chinese_open(analyzer->settings.user_words, user_dict, &analyzer->chinese, err));
    return UPEND_OK;
}

static enum upend_status read_stop_list(struct analyzer *analyzer, const char *path, struct upend_error *err)
{
    struct buffer text = {0};
    enum upend_status status = word_list_read(path, &text, err);
    if (status == UPEND_OK)
        status = stop_list_parse(analyzer->kind, buffer_span(&text), &analyzer->stop_list, err);
    buffer_free(&text);
    return status;
}

enum upend_status analyzer_open(struct analyzer *analyzer, const struct upend_analysis *analysis,
                                struct upend_error *err)
{
    const struct upend_analysis asked = analysis ? *analysis : (struct upend_analysis){0};
    if (asked.analyzer)
        TRY(find_kind(analyzer, span_of(asked.analyzer), err));
    if (asked.stemmer)
        TRY(find_stemmer(analyzer, span_of(asked.stemmer), err));
    const bool is_chinese = analyzer->kind == ANALYZER_CHINESE;
    if (asked.user_dict && !is_chinese)
        return FAIL(err, UPEND_ERR_USAGE, "--user-dict needs --analyzer chinese");
    if (asked.user_dict)
        TRY(word_list_read(asked.user_dict, &analyzer->user_list, err));
    if (asked.stopwords)
        TRY(read_stop_list(analyzer, asked.stopwords, err));
    analyzer->settings = (struct analyzer_settings){
        .name = span_of(kinds[analyzer->kind].name),
        .stemmer = span_of(analyzer->stemmer ? analyzer->stemmer : ""),
        .unicode_version = span_of(kinds[analyzer->kind].unicode_version),
        .dictionary_version = span_of(is_chinese ? chinese_version() : ""),
        .stop_words = buffer_span(&analyzer->stop_list),
        .user_words = buffer_span(&analyzer->user_list),
    };
    TRY(load_lists(analyzer, asked.user_dict ? asked.user_dict : "", err));
    /* Only now, since messages count the file's lines. */
    word_list_drop_blank_lines(&analyzer->user_list);
    analyzer->settings.user_words = buffer_span(&analyzer->user_list);
    return UPEND_OK;
}

enum upend_status analyzer_restore(struct analyzer *analyzer, const struct analyzer_settings *settings,
                                   struct upend_error *err)
{
    analyzer->settings = *settings;
    if (find_kind(analyzer, settings->name, err) != UPEND_OK ||
        (settings->stemmer.size && find_stemmer(analyzer, settings->stemmer, err) != UPEND_OK))
        return FAIL(err, UPEND_ERR_INPUT,
                    "this upend lacks the index's analyzer (%.*s%s%.*s); use a newer one",
                    SPAN_FORMAT(settings->name), settings->stemmer.size ? " with the stemmer " : "",
                    SPAN_FORMAT(settings->stemmer));
    if (utf8_valid_bytes(settings->user_words) < settings->user_words.size)
        return FAIL(err, UPEND_ERR_DAMAGED, "the index's user dictionary is damaged");
    return load_lists(analyzer, "the index's user dictionary", err);
}

void analyzer_close(struct analyzer *analyzer)
{
    chinese_close(analyzer->chinese);
    span_set_free(&analyzer->stop_words);
    buffer_free(&analyzer->stop_list);
    buffer_free(&analyzer->user_list);
}

static bool cuts_before(const struct analyzer *analyzer, int32_t character)
{
    if (character < 0) /* Invalid bytes are word breaks wherever they are tolerated. */
        return true;
    if (analyzer->kind == ANALYZER_WHITESPACE)
        return character < 0x80 && is_ascii_space((uint8_t)character);
    if (analyzer->kind == ANALYZER_ENGLISH)
        return word_rules_cut_before(character);
    if (analyzer->kind == ANALYZER_CHINESE && chinese_is_in_run(character))
        return false;
    const enum character_class class = character_class(character);
    return class == CHARACTER_BREAK || class == CHARACTER_ALONE;
}

size_t analyzer_next_cut(const struct analyzer *analyzer, struct span text, size_t from)
{
    for (size_t at = utf8_align(text, from), next = at; at < text.size; at = next)
        if (cuts_before(analyzer, utf8_next(text, &next)))
            return at;
    return text.size;
}

size_t analyzer_uncut_max_bytes(const struct analyzer *analyzer)
{
    return analyzer->kind == ANALYZER_ENGLISH || analyzer->kind == ANALYZER_CHINESE ? SIZE_MAX
                                                                                    : UPEND_TERM_MAX_BYTES;
}
