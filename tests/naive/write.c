/* An index as text: give each posting its line's key, sort, and print. */
#include "basics.h"
#include "naive.h"

/* %t is the term, %d the document's name and %c the count. */
static const struct style {
    const char *name;
    const char *counts_key, *counts_line;
    const char *opening, *posting, *between, *closing;
} styles[] = {
    {"arrow", "%t--%d", "%t--%d\t%c\n", "%t\t", "%d-->%c\t", "", "\n"},
    {"comma", "%t-%d", "%t-%d\t%c\n", "%t\t", "%d\t%c,", "", "\n"},
    {"tsv", NULL, "%t\t%d\t%c\n", "%t", "\t%d\t%c", "", "\n"},
    {"jsonl", NULL, "{\"term\":\"%t\",\"doc\":\"%d\",\"count\":%c}\n", "{\"term\":\"%t\",\"postings\":{",
     "\"%d\":%c", ",", "}}\n"},
};

struct entry {
    const struct naive_posting *posting;
    const char *name;
    char *key;
    size_t key_bytes;
};

static void print_escaped(FILE *out, const char *text, size_t text_bytes, bool is_json)
{
    for (size_t i = 0; i < text_bytes; i++) {
        const unsigned char byte = (unsigned char)text[i];
        if (byte == '\t' || byte == '\n' || byte == '\r')
            (void)fputs(byte == '\t' ? "\\t" : byte == '\n' ? "\\n" : "\\r", out);
        else if (is_json && (byte == '"' || byte == '\\'))
            (void)fprintf(out, "\\%c", byte);
        else if (is_json && byte < ' ')
            (void)fprintf(out, "\\u%04x", byte);
        else
            (void)putc_unlocked(byte, out);
    }
}

static void print(FILE *out, const struct style *style, const char *pattern, const struct entry *entry)
{
    const bool is_json = strcmp(style->name, "jsonl") == 0;
    for (; *pattern; pattern++) {
        if (*pattern != '%')
            (void)putc_unlocked(*pattern, out);
        else if (*++pattern == 't')
            print_escaped(out, entry->posting->term, entry->posting->term_bytes, is_json);
        else if (*pattern == 'd')
            print_escaped(out, entry->name, strlen(entry->name), is_json);
        else
            (void)fprintf(out, "%ju", (uintmax_t)entry->posting->count);
    }
}

static int compare_keys(const struct entry *a, const struct entry *b)
{
    return compare_bytes(a->key, a->key_bytes, b->key, b->key_bytes);
}

static int compare_entries(const void *left, const void *right, void *order_name)
{
    const struct entry *a = left, *b = right;
    int order = compare_keys(a, b);
    if (!order && strcmp(order_name, "name") == 0)
        order = strcmp(a->name, b->name);
    if (!order && strcmp(order_name, "reverse") == 0)
        order = COMPARE(b->posting->document, a->posting->document);
    if (!order && strcmp(order_name, "count") == 0)
        order = COMPARE(b->posting->count, a->posting->count);
    return order ? order : COMPARE(a->posting->document, b->posting->document);
}

static unsigned hadoop_part(const struct entry *entry, unsigned parts)
{
    uint32_t hash = 1;
    for (size_t i = 0; i < entry->key_bytes; i++)
        hash = 31 * hash + (uint32_t)(signed char)entry->key[i];
    return (hash & 0x7fffffff) % parts;
}

static void join_key(struct entry *entry, const struct style *style)
{
    FILE *key = must_have(open_memstream(&entry->key, &entry->key_bytes));
    print(key, style, style->counts_key, entry);
    (void)fclose(key);
}

void naive_write(const struct naive_index *index, struct naive_layout layout, FILE *const *parts)
{
    const struct style *style = styles;
    while (strcmp(style->name, layout.style) != 0)
        style++;
    const bool is_counts = strcmp(layout.stage, "counts") == 0, joins_keys = is_counts && style->counts_key;

    const size_t count = index->posting_count;
    struct entry *entries = must_have(calloc(count + 1, sizeof *entries));
    for (size_t i = 0; i < count; i++) {
        const struct naive_posting *posting = &index->postings[i];
        entries[i] = (struct entry){posting, index->documents[posting->document].name, posting->term,
                                    posting->term_bytes};
        if (joins_keys)
            join_key(&entries[i], style);
    }
    qsort_r(entries, count, sizeof *entries, compare_entries, (void *)layout.order);

    for (size_t i = 0; i < count; i++) {
        const struct entry *entry = &entries[i];
        FILE *out = parts[hadoop_part(entry, layout.parts)];
        if (is_counts) {
            print(out, style, style->counts_line, entry);
            continue;
        }
        print(out, style, i == 0 || compare_keys(entry - 1, entry) ? style->opening : style->between, entry);
        print(out, style, style->posting, entry);
        if (i + 1 == count || compare_keys(entry, entry + 1))
            print(out, style, style->closing, entry);
    }
    for (size_t i = 0; joins_keys && i < count; i++)
        free(entries[i].key);
    free(entries);
}
