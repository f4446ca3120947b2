#include "chinese/dictionary.h"

#include "chinese/user_words.h"
#include <stdlib.h>

const char *chinese_version(void)
{
    return chinese_tables()->version;
}

static double weigh(uint64_t frequency, double log_total)
{
    return frequency ? log((double)frequency) - log_total : WEIGHT_NONE;
}

static enum upend_status combine(struct chinese *chinese, const struct user_words *user, struct buffer *runs,
                                 struct upend_error *err)
{
    const struct tables *tables = chinese->tables;
    const size_t max_values = tables->value_count + user->word_count;
    chinese->weights = malloc(max_values * sizeof *chinese->weights);
    chinese->is_banned = user->has_bans ? calloc(max_values, sizeof *chinese->is_banned) : NULL;
    if (!chinese->weights || (user->has_bans && !chinese->is_banned))
        return FAIL_MEMORY(err, "the Chinese dictionary");

    const double log_total = log((double)user->total);
    uint32_t value = 0;
    for (; value < tables->value_count; value++)
        chinese->weights[value] = weigh(tables->frequencies[value], log_total);
    chinese->weights[VALUE_BREAK] = INFINITY;
    chinese->unknown_weight = weigh(1, log_total);

    const struct user_entry *entries = BUFFER_ITEMS(&user->entries, struct user_entry);
    for (size_t i = 0; i < span_set_count(&user->spellings); i++) {
        const struct span word = span_set_member(&user->spellings, i);
        if (!entries[i].is_word || han_run_bytes(word) != word.size)
            continue;
        chinese->weights[value] = weigh(entries[i].frequency, log_total);
        if (chinese->is_banned)
            chinese->is_banned[value] = entries[i].is_banned;
        const struct sort_item item = sort_item_make(word, value++);
        buffer_append(runs, &item, sizeof item);
    }
    if (value == tables->value_count)
        return UPEND_OK;
    return trie_build(&tables->alphabet, runs, &chinese->user_slots, &chinese->tries[chinese->trie_count++],
                      err);
}

enum upend_status chinese_open(struct span user_words, const char *name, struct chinese **out,
                               struct upend_error *err)
{
    *out = NULL;
    struct chinese *chinese = malloc(sizeof *chinese);
    if (!chinese)
        return FAIL_MEMORY(err, "the Chinese dictionary");
    const struct tables *tables = chinese_tables();
    *chinese = (struct chinese){.tables = tables, .tries = {tables_trie(tables)}, .trie_count = 1};

    struct user_words user;
    struct buffer runs = {0};
    enum upend_status status = user_words_read(&user, tables, user_words, name, err);
    if (status == UPEND_OK)
        status = combine(chinese, &user, &runs, err);
    buffer_free(&runs);
    user_words_free(&user);
    if (status == UPEND_OK)
        *out = chinese;
    else
        chinese_close(chinese);
    return status;
}

void chinese_close(struct chinese *chinese)
{
    if (!chinese)
        return;
    free(chinese->weights);
    free(chinese->is_banned);
    buffer_free(&chinese->user_slots);
    free(chinese);
}
