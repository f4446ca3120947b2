#include "input/data_set.h"

#include "base/numbers.h"
#include "input/decompress.h"
#include "input/format.h"
#include "input/signature.h"
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* `entry` points at a component of the file's path. */
static bool is_beside_corpus(const struct input_file *file, const char *entry)
{
    static const char *const suffixes[] = {"", ".gz", ".zst", ".bz2"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char path[PATH_MAX];
        (void)snprintf(path, sizeof path, "%.*scorpus.jsonl%s", (int)(entry - file->path), file->path,
                       suffixes[i]);
        if (access(path, F_OK) == 0)
            return true;
    }
    return false;
}

/* A README or LICENSE, or the queries and judgments of a BEIR collection. */
static bool is_companion(const struct input_file *file)
{
    const char *base = basename(file->path);
    const bool is_table = format_of_name(base) != FORMAT_TEXT; /* Such as licenses.jsonl. */
    if (!is_table && (strncasecmp(base, "README", 6) == 0 || strncasecmp(base, "LICENSE", 7) == 0))
        return true;
    if (span_equal(name_without_compression(base), SPAN_LITERAL("queries.jsonl")))
        return is_beside_corpus(file, base);
    const char *qrels = strstr(file->name - 1, "/qrels/"); /* A walk's names are the ends of its paths. */
    return qrels && is_beside_corpus(file, qrels + 1);
}

static enum upend_status check_skipped(const struct input_file *file, bool *is_skipped,
                                       struct upend_error *err)
{
    struct peek peek = {0};
    const enum upend_status status = peek_open(&peek, file->path, BINARY_SNIFF_BYTES, err);
    *is_skipped = content_skip_reason(feed_bytes(&peek.feed)) != SKIP_REASON_COUNT;
    feed_free(&peek.feed);
    return status;
}

static void mark_files(struct listing *listing, size_t first)
{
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

enum upend_status data_set_recognize(struct listing *listing, size_t first, struct upend_error *err)
{
    size_t tables = 0;
    for (size_t i = first; i < listing_count(listing); i++) {
        const struct input_file *file = listing_file(listing, i);
        if (is_companion(file))
            continue;
        if (format_of_name(file->path) != FORMAT_TEXT) {
            tables++;
            continue;
        }
        bool is_skipped;
        TRY(check_skipped(file, &is_skipped, err));
        if (!is_skipped)
            return UPEND_OK;
    }
    if (tables)
        mark_files(listing, first);
    return UPEND_OK;
}
