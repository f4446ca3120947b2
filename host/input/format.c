#include "input/format.h"

#include "input/syntax.h"
#include "input/trec.h"
#include "input/warc_scan.h"

const char *format_name(enum format format)
{
    static const char *const names[FORMAT_COUNT] = {"auto",   "text", "lines", "html", "jsonl",
                                                    "tsv",    "csv",  "trec",  "warc", "lines of bytes",
                                                    "memory", "arrow"};
    return names[format];
}

enum upend_status format_find(const char *name, enum format *format, struct upend_error *err)
{
    for (*format = FORMAT_AUTO; *format < FORMAT_BYTE_LINES; ++*format)
        if (!name || ascii_casecmp(name, format_name(*format)) == 0)
            return UPEND_OK;
    return FAIL(err, UPEND_ERR_USAGE,
                "unknown format '%s'; --format takes auto, text, lines, html, jsonl, tsv, csv, trec or warc",
                name);
}

bool name_has_suffix(struct span name, const char *suffix)
{
    const size_t size = strlen(suffix);
    return name.size > size && span_starts_folded(span_after(name, name.size - size), suffix);
}

struct span name_without_compression(const char *path)
{
    static const char *const suffixes[] = {".gz", ".zst", ".zstd",   ".bz2", ".deflate",
                                           ".xz", ".lz4", ".snappy", ".z"};
    const struct span name = span_of(path);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (name_has_suffix(name, suffixes[i]))
            return span_head(name, name.size - strlen(suffixes[i]));
    return name;
}

bool name_says_json_lines(const char *path)
{
    const struct span name = name_without_compression(path);
    return name_has_suffix(name, ".jsonl") || name_has_suffix(name, ".ndjson");
}

enum format format_of_name(const char *path)
{
    const struct span name = name_without_compression(path);
    if (name_has_suffix(name, ".json") || name_says_json_lines(path))
        return FORMAT_JSONL;
    if (name_has_suffix(name, ".html") || name_has_suffix(name, ".htm") || name_has_suffix(name, ".xhtml"))
        return FORMAT_HTML;
    return name_has_suffix(name, ".tsv")   ? FORMAT_TSV
           : name_has_suffix(name, ".csv") ? FORMAT_CSV
                                           : FORMAT_TEXT;
}

enum format format_of_content(struct span head)
{
    head = skip_spaces(head);
    return trec_begins(head) ? FORMAT_TREC : warc_begins(head) ? FORMAT_WARC : FORMAT_TEXT;
}

bool name_says_records(const char *path)
{
    return format_makes_data_sets(format_of_name(path));
}

struct byte_order_mark byte_order_mark_of(struct span head)
{
    static const struct {
        const char *bytes;
        struct byte_order_mark mark;
    } marks[] = {
        {"\xef\xbb\xbf", {3, NULL}},   {"\xff\xfe\0\0", {4, "UTF-32LE"}}, {"\0\0\xfe\xff", {4, "UTF-32BE"}},
        {"\xff\xfe", {2, "UTF-16LE"}}, {"\xfe\xff", {2, "UTF-16BE"}},
    };
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (head.size >= marks[i].mark.size && memcmp(head.data, marks[i].bytes, marks[i].mark.size) == 0)
            return marks[i].mark;
    return (struct byte_order_mark){0};
}
