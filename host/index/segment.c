#include "index/segment.h"

#include "base/hash.h"
#include "base/numbers.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define RELEASE_BYTES (2 * MIB)

enum upend_status header_check(struct span file, const char *magic, const char *path, struct upend_error *err)
{
    struct file_header header;
    if (file.size < sizeof header || memcmp(file.data, magic, MAGIC_BYTES) != 0)
        return FAIL_DAMAGED(err, path, "it does not begin as upend's files do");
    memcpy(&header, file.data, sizeof header);
    if (header.version != FORMAT_VERSION || header.features & ~FEATURE_POSITIONS)
        return FAIL(err, UPEND_ERR_DAMAGED,
                    "%s has format version %" PRIu32 " with features %#" PRIx32
                    ", and this upend reads version %d: "
                    "the file is damaged, or needs a newer upend",
                    path, header.version, header.features, FORMAT_VERSION);
    return UPEND_OK;
}

static bool footer_fits(const struct segment_footer *footer, uint64_t file_bytes)
{
    const uint64_t body = footer->body_bytes;
    if (body > file_bytes || body + 8 * divide_up(body, PAGE_BYTES) + sizeof *footer != file_bytes)
        return false;
    for (int kind = 0; kind < SECTION_SLOTS; kind++)
        if (footer->sections[kind].offset > body ||
            footer->sections[kind].size > body - footer->sections[kind].offset)
            return false;
    /* Each document's length takes from one to eight bytes. */
    const uint64_t lengths = footer->sections[SECTION_LENGTHS].size, documents = footer->totals.documents;
    return documents <= UINT32_MAX && lengths >= documents && lengths <= 8 * documents;
}

static size_t page_room(const struct segment *segment)
{
    return segment->footer.body_bytes / PAGE_BYTES + 1;
}

static size_t head_room(const struct segment *segment)
{
    return segment->footer.sections[SECTION_TERM_DIRECTORY].size / 8 + 1;
}

static enum upend_status allocate(struct segment *segment, const struct file *file, struct upend_error *err)
{
    segment->path = strdup(file->path);
    segment->page_is_checked = calloc(page_room(segment), sizeof *segment->page_is_checked);
    segment->term_heads = calloc(head_room(segment), sizeof *segment->term_heads);
    if (!segment->path || !segment->page_is_checked || !segment->term_heads)
        return FAIL_MEMORY(err, "opening a segment");
    return UPEND_OK;
}

enum upend_status segment_open_draft(struct segment *segment, const struct file *file,
                                     const struct segment_footer *footer, struct upend_error *err)
{
    segment->footer = *footer;
    segment->is_draft = true;
    TRY(file_map(file, &segment->mapping, err));
    return allocate(segment, file, err);
}

/* The whole pages among these bytes become zeros again, which mean "not known". */
static void forget(const void *known, size_t bytes)
{
    const size_t page = (size_t)getpagesize(), lead = -(uintptr_t)known % page;
    if (bytes >= lead + 16 * page)
        mapping_release((struct span){(const uint8_t *)known + lead, (bytes - lead) / page * page});
}

void segment_release(const struct segment *segment)
{
    mapping_release(segment->mapping);
    forget(segment->page_is_checked, page_room(segment) * sizeof *segment->page_is_checked);
    forget((const void *)segment->term_heads, head_room(segment) * sizeof *segment->term_heads);
}

enum upend_status segment_open(struct segment *segment, const struct file *file, struct upend_error *err)
{
    TRY(file_map(file, &segment->mapping, err));
    const struct span bytes = segment->mapping;
    TRY(header_check(bytes, SEGMENT_MAGIC, file->path, err));
    struct segment_footer *footer = &segment->footer;
    if (bytes.size < sizeof *footer)
        return FAIL_DAMAGED(err, file->path, "it is cut short");
    memcpy(footer, bytes.data + bytes.size - sizeof *footer, sizeof *footer);
    const struct span covered = {(const uint8_t *)footer, offsetof(struct segment_footer, checksum)};
    if (hash_bytes(covered, 0) != footer->checksum || !footer_fits(footer, bytes.size))
        return FAIL_DAMAGED(err, file->path, "it is cut short, or its footer fails its checksum");

    TRY(allocate(segment, file, err));
    segment->has_positions = bytes.data[offsetof(struct file_header, features)] & FEATURE_POSITIONS;
    return segment_check(segment, 0, min_u64(footer->body_bytes, sizeof(struct file_header)), err);
}

enum upend_status segment_open_aside(struct segment *segment, const struct file *file,
                                     struct upend_error *err)
{
    TRY(segment_open(segment, file, err));
    segment_release(segment);
    return UPEND_OK;
}

void segment_close(struct segment *segment)
{
    mapping_close(&segment->mapping);
    free(segment->page_is_checked);
    free(segment->term_heads);
    free(segment->path);
    *segment = (struct segment){0};
}

enum upend_status segment_check(const struct segment *segment, uint64_t offset, uint64_t size,
                                struct upend_error *err)
{
    const uint64_t body_bytes = segment->footer.body_bytes;
    for (uint64_t page = offset / PAGE_BYTES; page * PAGE_BYTES < offset + size && !segment->is_draft;
         page++) {
        if (atomic_load_explicit(&segment->page_is_checked[page], memory_order_relaxed))
            continue;
        const uint64_t start = page * PAGE_BYTES;
        const struct span bytes = {segment->mapping.data + start, min_u64(PAGE_BYTES, body_bytes - start)};
        if (hash_bytes(bytes, page) != load_u64(segment->mapping.data + body_bytes + 8 * page)) {
            char what[80];
            (void)snprintf(what, sizeof what, "the page at byte %" PRIu64 " fails its checksum", start);
            return FAIL_DAMAGED(err, segment->path, what);
        }
        atomic_store_explicit(&segment->page_is_checked[page], true, memory_order_relaxed);
        if (start % RELEASE_BYTES == 0 &&
            start >= offset + RELEASE_BYTES) /* A long value need not fit in memory. */
            mapping_release((struct span){bytes.data - RELEASE_BYTES, RELEASE_BYTES});
    }
    return UPEND_OK;
}

enum upend_status segment_view(const struct segment *segment, enum section_kind kind, uint64_t offset,
                               uint64_t size, struct span *view, struct upend_error *err)
{
    const struct section section = segment->footer.sections[kind];
    if (offset > section.size || size > section.size - offset)
        return FAIL_DAMAGED(err, segment->path, "an offset points outside its section");
    *view = (struct span){segment->mapping.data + section.offset + offset, size};
    return segment_check_bytes(segment, *view, err);
}

enum upend_status segment_document_length(const struct segment *segment, uint64_t document, uint64_t *length,
                                          struct upend_error *err)
{
    const uint64_t width = segment_length_bytes(segment);
    struct span bytes;
    TRY(segment_view(segment, SECTION_LENGTHS, document * width, width, &bytes, err));
    *length = 0;
    memcpy(length, bytes.data, width);
    return UPEND_OK;
}

enum upend_status segment_add_counts(const struct segment *segment, uint64_t *sum, struct upend_error *err)
{
    struct span stated = {(const uint8_t *)&segment->footer.totals.tokens, sizeof *sum};
    if (segment->footer.sections[SECTION_COUNT_SUM].size)
        TRY(segment_view(segment, SECTION_COUNT_SUM, 0, sizeof *sum, &stated, err));
    *sum += load_u64(stated.data);
    return UPEND_OK;
}
