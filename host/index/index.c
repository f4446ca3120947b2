#include "index/index.h"

#include "base/numbers.h"
#include "index/stored.h"
#include "text/word_list.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static enum upend_status fail_no_manifest(const char *folder, struct upend_error *err)
{
    static const char *const signs[] = {STAGING_NAME, UNFINISHED_NAME};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        char path[PATH_MAX];
        if (path_join(path, folder, signs[i], err) == UPEND_OK && access(path, F_OK) == 0)
            return FAIL(err, UPEND_ERR_INPUT,
                        "%s is not an index: its build is unfinished; wait for it, or if it has stopped, "
                        "repeat its command with --resume",
                        folder);
    }
    return FAIL(err, UPEND_ERR_INPUT,
                "%s is not an index: it holds no " MANIFEST_NAME
                "; make one with 'upend build INPUT -o INDEX'",
                folder);
}

/* Leaves the file open. */
static enum upend_status read_manifest(struct upend_index *index, struct file *file, struct upend_error *err)
{
    struct stat facts;
    if (stat(index->path, &facts) != 0)
        return FAIL_ERRNO(err, "open the index", index->path);
    const enum upend_status status = file_open(file, index->path, MANIFEST_NAME, err);
    if (status != UPEND_OK)
        return errno == ENOENT || errno == ENOTDIR ? fail_no_manifest(index->path, err) : status;
    TRY(file_map(file, &index->manifest_bytes, err));
    TRY(manifest_decode(index->manifest_bytes, file->path, &index->manifest, err));
    (void)snprintf(index->analyzer, sizeof index->analyzer, "%.*s",
                   SPAN_FORMAT(index->manifest.analyzer.name));
    (void)snprintf(index->stemmer, sizeof index->stemmer, "%.*s",
                   SPAN_FORMAT(index->manifest.analyzer.stemmer));
    index->root = strndup((const char *)index->manifest.root.data, index->manifest.root.size);
    return index->root ? UPEND_OK : FAIL_MEMORY(err, "the index");
}

static enum upend_status open_segment(const char *folder, uint64_t id, struct segment *segment,
                                      struct upend_error *err)
{
    char name[SEGMENT_NAME_BYTES];
    segment_file_name(id, name);
    struct file file = {0};
    enum upend_status status = file_open(&file, folder, name, err);
    if (status != UPEND_OK && errno == ENOENT)
        return FAIL_DAMAGED(err, file.path, "the file is missing");
    if (status == UPEND_OK)
        status = segment_open(segment, &file, err);
    file_close(&file);
    if (status == UPEND_OK && segment->footer.checksum != id)
        return FAIL_DAMAGED(err, file.path, "it is not the segment that the manifest names");
    return status;
}

static enum upend_status create(const char *path, struct upend_index **out, struct upend_error *err)
{
    *out = handle_create(&index_kind);
    return *out && ((*out)->path = strdup(path)) ? UPEND_OK : FAIL_MEMORY(err, "opening an index");
}

static enum upend_status add_segment_list(struct upend_index *index, size_t count, struct upend_error *err)
{
    index->list.segments = calloc(count + 1, sizeof *index->list.segments);
    index->first_documents = calloc(count + 1, sizeof *index->first_documents);
    if (!index->list.segments || !index->first_documents)
        return FAIL_MEMORY(err, "opening an index");
    index->list.count = count;
    return UPEND_OK;
}

static enum upend_status open_files(struct upend_index *index, struct file *manifest, struct upend_error *err)
{
    TRY(read_manifest(index, manifest, err));
    const struct span ids = index->manifest.segment_ids;
    TRY(add_segment_list(index, ids.size / 8, err));
    for (size_t i = 0; i < index->list.count; i++) {
        TRY(open_segment(index->path, load_u64(ids.data + 8 * i), &index->list.segments[i], err));
        index->first_documents[i + 1] =
            index->first_documents[i] + index->list.segments[i].footer.totals.documents;
    }
    const uint64_t documents = index->first_documents[index->list.count];
    if (documents != index->manifest.totals.documents || documents > NO_DOCUMENT)
        return FAIL_DAMAGED(err, index->path, "its manifest and its segments disagree");
    return UPEND_OK;
}

static enum upend_status close_on_failure(enum upend_status status, struct upend_index **index)
{
    if (status != UPEND_OK) {
        upend_index_close(*index);
        *index = NULL;
    }
    return status;
}

static bool was_replaced(const struct file *file)
{
    struct stat opened, named;
    return file->is_open &&
           (fstat(file->fd, &opened) != 0 ? errno == ESTALE
                                          : stat(file->path, &named) == 0 && named.st_ino != opened.st_ino);
}

enum upend_status upend_index_open(const char *path, struct upend_index **out, struct upend_error *err)
{
    REQUIRE(err, out);
    *out = NULL;
    REQUIRE(err, path);
    TRY(path_check_local(path, false, err));
    /* A writer may remove segments after their manifest was read, but only once it has replaced that. */
    for (;;) {
        struct file manifest = {0};
        enum upend_status status = create(path, out, err);
        status = close_on_failure(status == UPEND_OK ? open_files(*out, &manifest, err) : status, out);
        const bool is_outdated = status != UPEND_OK && was_replaced(&manifest);
        file_close(&manifest);
        if (!is_outdated)
            return status;
    }
}

enum upend_status index_adopt(struct segment *segment, struct upend_index **out, struct upend_error *err)
{
    enum upend_status status = create(segment->path, out, err);
    if (status == UPEND_OK)
        status = add_segment_list(*out, 1, err);
    if (status == UPEND_OK) {
        (*out)->manifest.totals = segment->footer.totals;
        (*out)->first_documents[1] = segment->footer.totals.documents;
        (*out)->list.segments[0] = *segment;
        *segment = (struct segment){0};
    }
    segment_close(segment);
    return close_on_failure(status, out);
}

static void empty_index(void *object)
{
    struct upend_index *index = object;
    for (size_t i = 0; i < index->list.count; i++)
        segment_close(&index->list.segments[i]);
    free(index->list.segments);
    free(index->first_documents);
    mapping_close(&index->manifest_bytes);
    free(index->path);
    free(index->root);
}

const struct handle_kind index_kind = {"an index", sizeof(struct upend_index), empty_index};

void upend_index_close(struct upend_index *index)
{
    handle_close(index, &index_kind);
}

const struct segment *locate_document(const struct upend_index *index, uint32_t *document)
{
    const size_t segment = roll_segment_of(index_roll(index), *document);
    *document -= (uint32_t)index->first_documents[segment];
    return &index->list.segments[segment];
}

struct upend_index_stats upend_index_stats(const struct upend_index *index)
{
    if (!handle_is_open(index, &index_kind))
        return (struct upend_index_stats){.analyzer = "", .stemmer = "", .root = ""};
    const struct totals *totals = &index->manifest.totals;
    struct upend_index_stats stats = {.documents = totals->documents,
                                      .terms = totals->terms,
                                      .postings = totals->postings,
                                      .tokens = totals->tokens,
                                      .bytes = index->manifest_bytes.size,
                                      .segments = index->list.count,
                                      .analyzer = index->analyzer,
                                      .stemmer = index->stemmer,
                                      .root = index->root ? index->root : "",
                                      .stopwords = word_list_count_lines(index->manifest.analyzer.stop_words),
                                      .user_words =
                                          word_list_count_lines(index->manifest.analyzer.user_words)};
    for (size_t i = 0; i < index->list.count; i++)
        stats.bytes += index->list.segments[i].mapping.size;
    stats.has_positions = index->list.count && index->list.segments->has_positions;
    stats.has_text = index->list.count && segment_has_text(index->list.segments);
    return stats;
}

void posting_reader_begin(struct posting_reader *reader, const struct upend_index *index,
                          const struct term_value *values, size_t value_count)
{
    reader->index = index;
    reader->values = values;
    reader->value_count = value_count;
    reader->next_value = reader->decoder.next_block = reader->decoder.block_count = 0;
}

enum upend_status posting_reader_next(struct posting_reader *reader, struct upend_error *err)
{
    const struct segment *segments = reader->index->list.segments;
    if (reader->decoder.next_block == reader->decoder.block_count) {
        reader->block.count = 0;
        if (reader->next_value == reader->value_count)
            return UPEND_OK;
        const struct term_value *value = &reader->values[reader->next_value++];
        const struct segment *segment = &segments[value->segment];
        postings_begin(&reader->decoder, value->bytes, segment->footer.totals.documents,
                       segment->has_positions);
    }
    const size_t segment = reader->values[reader->next_value - 1].segment;
    if (!postings_next(&reader->decoder, &reader->block))
        return FAIL_DAMAGED(err, segments[segment].path, "a list of postings cannot be decoded");
    const uint32_t first_document = (uint32_t)reader->index->first_documents[segment];
    for (size_t i = 0; first_document && i < reader->block.count; i++)
        reader->block.documents[i] += first_document;
    return UPEND_OK;
}
