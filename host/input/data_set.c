#include "input/data_set.h"

#include "base/file.h"
#include "input/format.h"
#include <stdio.h>
#include <unistd.h>

static bool is_beside_corpus(const struct input_file *file, const char *entry)
{
    char path[PATH_MAX];
    const size_t folder_bytes = (size_t)(entry - file->path);
    if (folder_bytes + sizeof "corpus.jsonl" > sizeof path)
        return false;
    memcpy(mempcpy(path, file->path, folder_bytes), "corpus.jsonl", sizeof "corpus.jsonl");
    if (access(path, F_OK) == 0)
        return true;
    (void)strncat(path, ".gz", sizeof path - strlen(path) - 1);
    return access(path, F_OK) == 0;
}

/* A README or LICENSE, or the queries and judgments of a BEIR collection. */
static bool is_companion(const struct input_file *file)
{
    const char *base = basename(file->path);
    if (strncasecmp(base, "README", 6) == 0 || strncasecmp(base, "LICENSE", 7) == 0)
        return true;
    if (strncmp(base, "queries.jsonl", 13) == 0)
        return is_beside_corpus(file, base);
    const char *qrels = strstr(file->path, "/qrels/");
    return qrels && is_beside_corpus(file, qrels + 1);
}

static bool is_skipped_content(const struct input_file *file)
{
    uint8_t head[BINARY_SNIFF_BYTES];
    FILE *stream = fopen(file->path, "rbe");
    if (!stream)
        return false;
    const size_t size = fread(head, 1, sizeof head, stream);
    (void)fclose(stream);
    return content_skip_reason((struct span){head, size}) != SKIP_REASON_COUNT;
}

void data_set_recognize(struct listing *listing, size_t first)
{
    size_t tables = 0;
    for (size_t i = first; i < listing_count(listing); i++) {
        const struct input_file *file = listing_file(listing, i);
        if (is_companion(file))
            continue;
        if (format_of_name(file->path) != FORMAT_TEXT)
            tables++;
        else if (!is_skipped_content(file))
            return;
    }
    if (!tables)
        return;

    size_t kept = first;
    for (size_t i = first; i < listing_count(listing); i++) {
        struct input_file file = *listing_file(listing, i);
        file.origin = FILE_IN_DATA_SET;
        if (is_companion(&file))
            listing->tally.skipped[SKIP_BESIDE_DATA_SET]++;
        else
            *listing_file(listing, kept++) = file;
    }
    listing->files.size = kept * sizeof(struct input_file);
}
