/* Parses without indexing, and writes the number of documents as JSON.
 *
 *   parse_only html|warc|csv INPUT OUTPUT THREADS
 *
 * Pages go through libxml2's SAX parser on all threads, from a folder or from the responses of a well-formed
 * WARC file. CSV goes through libcsv, which cannot share a file among threads. */
#include <csv.h>
#include <err.h>
#include <fcntl.h>
#include <ftw.h>
#include <libxml/HTMLparser.h>
#include <libxml/parserInternals.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_PAGES = 1 << 20, MAX_THREADS = 1024 };

static struct page {
    const char *path; /* NULL if `bytes` holds it. */
    const char *bytes;
    size_t size;
} pages[MAX_PAGES];
static size_t document_count;
static atomic_size_t next_page, text_bytes;
static _Thread_local size_t own_text_bytes;

static struct page map_file(const char *path)
{
    struct stat facts;
    const int fd = open(path, O_RDONLY);
    if (fd < 0 || fstat(fd, &facts) != 0)
        err(1, "%s", path);
    const char *bytes = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        err(1, "%s", path);
    close(fd);
    return (struct page){path, bytes, (size_t)facts.st_size};
}

static void add_page(struct page page)
{
    if (document_count == MAX_PAGES)
        errx(1, "too many pages");
    pages[document_count++] = page;
}

static int add_file(const char *path, const struct stat *facts, int kind)
{
    (void)facts;
    if (kind == FTW_F)
        add_page((struct page){.path = strdup(path)});
    return 0;
}

static const char *after(const char *at, const char *end, const char *text)
{
    const char *found = memmem(at, (size_t)(end - at), text, strlen(text));
    if (!found)
        errx(1, "not a well-formed WARC file");
    return found + strlen(text);
}

static void add_responses(struct page file)
{
    for (const char *at = file.bytes, *end = at + file.size; at < end;) {
        const char *block = after(at, end, "\r\n\r\n");
        const char *block_end = block + strtoull(after(at, block, "Content-Length:"), NULL, 10);
        if (strncmp(after(at, block, "WARC-Type: "), "response", 8) == 0) {
            const char *body = after(block, block_end, "\r\n\r\n");
            add_page((struct page){NULL, body, (size_t)(block_end - body)});
        }
        at = block_end + 4;
    }
}

static void take_text(void *context, const xmlChar *text, int size)
{
    (void)context, (void)text;
    own_text_bytes += (size_t)size;
}

static void *parse_pages(void *unused)
{
    for (size_t number; (number = next_page++) < document_count;) {
        const struct page page = pages[number].path ? map_file(pages[number].path) : pages[number];
        htmlParserCtxtPtr parser = htmlCreateMemoryParserCtxt(page.bytes, (int)page.size);
        if (!parser)
            errx(1, "out of memory");
        *parser->sax = (htmlSAXHandler){.characters = take_text};
        htmlCtxtUseOptions(parser, HTML_PARSE_NONET | HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING);
        htmlParseDocument(parser);
        htmlFreeParserCtxt(parser);
        if (page.path)
            munmap((void *)page.bytes, page.size);
    }
    text_bytes += own_text_bytes;
    return unused;
}

static void parse_on_threads(long count)
{
    static pthread_t threads[MAX_THREADS];
    xmlInitParser();
    for (long i = 0; i < count; i++)
        if (i == MAX_THREADS || pthread_create(&threads[i], NULL, parse_pages, NULL) != 0)
            errx(1, "cannot start the threads");
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void take_cell(void *cell, size_t size, void *context)
{
    (void)cell, (void)context;
    own_text_bytes += size;
}

static void take_row(int end, void *context)
{
    (void)end, (void)context;
    document_count++;
}

static void parse_csv(struct page file)
{
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_blk_size(&parser, 1 << 20);
    if (csv_parse(&parser, file.bytes, file.size, take_cell, take_row, NULL) != file.size)
        errx(1, "%s", csv_strerror(csv_error(&parser)));
    csv_fini(&parser, take_cell, take_row, NULL);
    csv_free(&parser);
    text_bytes = own_text_bytes;
    document_count--; /* The header. */
}

int main(int argc, char **argv)
{
    if (argc != 5)
        errx(2, "usage: parse_only html|warc|csv INPUT OUTPUT THREADS");
    if (strcmp(argv[1], "csv") == 0) {
        parse_csv(map_file(argv[2]));
    } else {
        if (strcmp(argv[1], "warc") == 0)
            add_responses(map_file(argv[2]));
        else if (ftw(argv[2], add_file, 32) != 0)
            err(1, "%s", argv[2]);
        parse_on_threads(strtol(argv[4], NULL, 10));
    }
    FILE *out = fopen(argv[3], "w");
    if (!out ||
        fprintf(out, "{\"documents\": %zu, \"text_bytes\": %zu}\n", document_count, (size_t)text_bytes) < 0 ||
        fclose(out) != 0)
        err(1, "%s", argv[3]);
    return 0;
}
