#include "chinese/user_words.h"

#include "base/utf8.h"
#include "chinese/user_line.h"
#include <math.h>

/* Sets *frequency only if `text` is a word or begins one. What only begins one has frequency 0. */
static bool find(const struct user_words *user, struct span text, uint64_t *frequency)
{
    const size_t number = span_set_find(&user->spellings, text);
    if (number != SPAN_SET_ABSENT) {
        const struct user_entry *entry = &BUFFER_ITEMS(&user->entries, struct user_entry)[number];
        *frequency = entry->frequency;
        if (entry->is_word)
            return true;
    }
    if (han_run_bytes(text) == text.size) {
        const struct trie trie = tables_trie(user->tables);
        struct node node = TRIE_ROOT;
        for (size_t at = 0; at < text.size; at += HAN_BYTES)
            node = trie_step(&trie, node.base, alphabet_letter(&user->tables->alphabet, text.data + at));
        if (node.value != VALUE_NONE || node.base != LEAF_BASE) {
            *frequency = user->tables->frequencies[node.value];
            return true;
        }
    }
    return number != SPAN_SET_ABSENT;
}

static uint64_t frequency_or_one(const struct user_words *user, struct span text)
{
    uint64_t frequency = 1;
    find(user, text, &frequency);
    return frequency;
}

static bool is_alphanumeric(uint8_t byte)
{
    return (uint8_t)((byte | 0x20) - 'a') < 26 || (uint8_t)(byte - '0') < 10;
}

/* jieba looks for words in blocks of these characters. Returns the size of the one at `text`, or 0. */
static size_t block_character_bytes(const uint8_t *text)
{
    return han_begins(text) ? HAN_BYTES : is_alphanumeric(*text) || strchr("+#&._%-", *text);
}

/* Sets ends[i] to the end of the word that is best at character i of the block. Returns the number
 * of characters, whose offsets go to `offsets`. This is route.c's choice, but among words that
 * change with each line and may hold ASCII. */
static size_t route_block(const struct user_words *user, struct span text, uint16_t *offsets, uint8_t *ends)
{
    size_t count = 0;
    offsets[0] = 0;
    for (size_t size;
         offsets[count] < text.size && (size = block_character_bytes(text.data + offsets[count])); count++)
        offsets[count + 1] = (uint16_t)(offsets[count] + size);

    const double log_total = log((double)user->total);
    double scores[WORD_MAX_CHARACTERS + 1];
    scores[count] = 0;
    for (size_t first = count; first--;) {
        const struct span rest = span_after(text, offsets[first]);
        bool has_word = false;
        uint64_t frequency;
        scores[first] = scores[first + 1] - log_total;
        ends[first] = (uint8_t)(first + 1);
        for (size_t end = first + 1;
             end <= count && find(user, span_head(rest, offsets[end] - offsets[first]), &frequency); end++) {
            if (!frequency)
                continue;
            const double score = log((double)frequency) - log_total + scores[end];
            if (!has_word || score >= scores[first]) {
                scores[first] = score;
                ends[first] = (uint8_t)end;
            }
            has_word = true;
        }
    }
    return count;
}

/* jieba's suggest_freq: just more than the probability of the pieces into which the word is cut
 * so far, without the HMM. */
static uint64_t suggest_frequency(const struct user_words *user, struct span word)
{
    const double total = (double)user->total;
    double probability = 1;
    for (struct span rest = word; rest.size;) {
        uint16_t offsets[WORD_MAX_CHARACTERS + 1];
        uint8_t ends[WORD_MAX_CHARACTERS];
        const size_t count = route_block(user, rest, offsets, ends);
        size_t size = offsets[count];
        if (!count) {
            utf8_next_valid(rest.data, &size);
            probability *= (double)frequency_or_one(user, span_head(rest, size)) / total;
        }
        for (size_t first = 0, end; first < count; first = end) {
            /* Letters and digits that stand alone are one piece. */
            end = first;
            while (end < count && ends[end] == end + 1 && is_alphanumeric(rest.data[offsets[end]]))
                end++;
            end = end > first ? end : ends[first];
            const struct span piece = span_after(span_head(rest, offsets[end]), offsets[first]);
            probability *= (double)frequency_or_one(user, piece) / total;
        }
        rest = span_after(rest, size);
    }
    return max_u64((uint64_t)(probability * total) + 1, frequency_or_one(user, word));
}

/* NULL when memory is short. */
static struct user_entry *enter(struct user_words *user, struct span text)
{
    const size_t number = span_set_add(&user->spellings, text);
    if (number == BUFFER_COUNT(&user->entries, struct user_entry))
        buffer_append(&user->entries, &(struct user_entry){0}, sizeof(struct user_entry));
    return number == SPAN_SET_ABSENT || user->entries.failed
               ? NULL
               : &BUFFER_ITEMS(&user->entries, struct user_entry)[number];
}

static enum upend_status add_word(struct user_words *user, struct span word, uint64_t frequency,
                                  struct upend_error *err)
{
    struct user_entry *entry;
    size_t size = 0;
    do {
        utf8_next_valid(word.data, &size);
        entry = enter(user, span_head(word, size));
        if (!entry)
            return FAIL_MEMORY(err, "the user dictionary");
    } while (size < word.size);
    user->word_count += !entry->is_word;
    user->has_bans |= !frequency;
    user->total += frequency;
    *entry = (struct user_entry){frequency, true, entry->is_banned || !frequency};
    return UPEND_OK;
}

static enum upend_status add_lines(struct user_words *user, struct span text, const char *name,
                                   struct upend_error *err)
{
    for (size_t number = 1; text.size; number++) {
        struct user_line line;
        const char *fault = user_line_parse(span_split(&text, '\n'), &line);
        if (fault)
            return FAIL(err, UPEND_ERR_INPUT, "%s:%zu: %s", name, number, fault);
        if (!line.word.size)
            continue;
        TRY(add_word(user, line.word,
                     line.has_frequency ? line.frequency : suggest_frequency(user, line.word), err));
        if (user->total >= FREQUENCY_LIMIT)
            return FAIL(err, UPEND_ERR_INPUT, "%s:%zu: the frequencies must add up to less than 10^18", name,
                        number);
    }
    return UPEND_OK;
}

enum upend_status user_words_read(struct user_words *user, const struct tables *tables, struct span text,
                                  const char *name, struct upend_error *err)
{
    *user = (struct user_words){.tables = tables};
    if (text.size)
        TRY(add_lines(user, span_of(tables->mixed_words), "jieba's dict.txt", err));
    user->total = tables->total;
    return add_lines(user, text, name, err);
}

void user_words_free(struct user_words *user)
{
    span_set_free(&user->spellings);
    buffer_free(&user->entries);
}
