/* Porter's stemmer in the terms of his paper, on UTF-16. */
#include "naive.h"
#include <string.h>

struct word {
    uint16_t *units;
    size_t size;
};

static bool is_consonant(struct word word, size_t i)
{
    const uint16_t unit = word.units[i];
    return unit == 'y' ? i == 0 || !is_consonant(word, i - 1) : unit > 'z' || !strchr("aeiou", unit);
}

static size_t m(struct word word)
{
    size_t count = 0;
    for (size_t i = 1; i < word.size; i++)
        count += !is_consonant(word, i - 1) && is_consonant(word, i);
    return count;
}

static bool ends(struct word word, const char *suffix, size_t size)
{
    bool same = word.size >= size;
    for (size_t i = 0; same && i < size; i++)
        same = word.units[word.size - size + i] == (uint8_t)suffix[i];
    return same;
}

static bool ends_in_one_of(struct word word, const char *letters)
{
    return *letters && (ends(word, letters, 1) || ends_in_one_of(word, letters + 1));
}

static bool ends_cvc(struct word word)
{
    return word.size >= 3 && is_consonant(word, word.size - 3) && !is_consonant(word, word.size - 2) &&
           is_consonant(word, word.size - 1) && !ends_in_one_of(word, "wxy");
}

static bool holds(char condition, struct word stem)
{
    size_t vowels = 0;
    for (size_t i = 0; i < stem.size; i++)
        vowels += !is_consonant(stem, i);
    // clang-format off
    switch (condition) {
    case 'v': return vowels > 0;
    case '0': return m(stem) > 0;
    case '1': return m(stem) > 1;
    case 's': return m(stem) > 1 && ends_in_one_of(stem, "st");
    case 'e': return m(stem) > 1 || (m(stem) == 1 && !ends_cvc(stem));
    default:  return true;
    }
    // clang-format on
}

/* Each rule is a condition, a suffix, '>', a replacement and a space. The longest suffix that fits decides.
 */
static bool step(struct word *word, const char *rules)
{
    const char *best = NULL;
    size_t size = 0;
    for (; *rules; rules = strchr(rules, ' ') + 1) {
        const size_t suffix_size = strcspn(rules + 1, ">");
        if (suffix_size > size && ends(*word, rules + 1, suffix_size)) {
            best = rules;
            size = suffix_size;
        }
    }
    if (!best || !holds(*best, (struct word){word->units, word->size - size}))
        return false;
    word->size -= size;
    for (const char *letter = best + size + 2; *letter != ' '; letter++)
        word->units[word->size++] = (uint8_t)*letter;
    return true;
}

size_t naive_porter(uint16_t *units, size_t count)
{
    struct word word = {units, count};
    if (count <= 2)
        return count;
    step(&word, "-sses>ss -ies>i -ss>ss -s> ");
    if (ends(word, "eed", 3)) {
        step(&word, "0eed>ee ");
    } else if (step(&word, "ved> ving> ") && !step(&word, "-at>ate -bl>ble -iz>ize ")) {
        if (word.size >= 2 && units[word.size - 1] == units[word.size - 2] &&
            is_consonant(word, word.size - 1))
            word.size -= !ends_in_one_of(word, "lsz");
        else if (m(word) == 1 && ends_cvc(word))
            units[word.size++] = 'e';
    }
    step(&word, "vy>i ");
    step(&word,
         "0ational>ate 0tional>tion 0enci>ence 0anci>ance 0izer>ize 0bli>ble 0alli>al 0entli>ent 0eli>e "
         "0ousli>ous 0ization>ize 0ation>ate 0ator>ate 0alism>al 0iveness>ive 0fulness>ful 0ousness>ous "
         "0aliti>al 0iviti>ive 0biliti>ble 0logi>log ");
    step(&word, "0icate>ic 0ative> 0alize>al 0iciti>ic 0ical>ic 0ful> 0ness> ");
    step(&word,
         "1al> 1ance> 1ence> 1er> 1ic> 1able> 1ible> 1ant> 1ement> 1ment> 1ent> sion> 1ou> 1ism> 1ate> "
         "1iti> 1ous> 1ive> 1ize> ");
    step(&word, "ee> ");
    return word.size - (ends(word, "ll", 2) && m(word) > 1);
}
