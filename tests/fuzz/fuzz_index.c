/* The input is a segment whose checksums are put right, so that its damage reaches the decoders.
 * What `verify` accepts, every reader must read. */
#include "base/hash.h"
#include "base/numbers.h"
#include "index/index.h"
#include "upend/text.h"
#include <assert.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct upend_work work = {.threads = 1};

static void repair_checksums(uint8_t *file, size_t size)
{
    struct segment_footer footer;
    memcpy(&footer, file + size - sizeof footer, sizeof footer);
    const size_t pages = divide_up(size - sizeof footer, PAGE_BYTES + 8);
    footer.body_bytes = size - sizeof footer - 8 * pages;
    for (size_t page = 0, at = 0; at < footer.body_bytes; page++, at += PAGE_BYTES)
        store_u64(file + footer.body_bytes + 8 * page,
                  hash_bytes((struct span){file + at, min_u64(PAGE_BYTES, footer.body_bytes - at)}, page));
    footer.pages_checksum = hash_bytes((struct span){file + footer.body_bytes, 8 * pages}, 0);
    footer.checksum =
        hash_bytes((struct span){(uint8_t *)&footer, offsetof(struct segment_footer, checksum)}, 0);
    memcpy(file + size - sizeof footer, &footer, sizeof footer);
}

static void ignore_term(void *context, const char *term, size_t term_bytes, uint64_t tokens,
                        uint64_t documents)
{
    (void)context, (void)term, (void)term_bytes, (void)tokens, (void)documents;
}

static bool dumps(const struct upend_index *index, enum upend_text_stage stage)
{
    struct upend_error err;
    struct upend_report report;
    const int saved = dup(STDOUT_FILENO), sink = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(sink, STDOUT_FILENO);
    const enum upend_status status =
        upend_dump(index, stage, &(struct upend_text_output){0}, &work, &report, &err);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    close(sink);
    return status == UPEND_OK;
}

static void read_index(const struct upend_index *index)
{
    struct upend_error err;
    const bool is_sound = upend_index_verify(index, &work, &err) == UPEND_OK;
    bool is_read = upend_index_top(index, 3, ignore_term, NULL, &err) == UPEND_OK;
    is_read &= dumps(index, UPEND_STAGE_POSTINGS);
    is_read &= dumps(index, UPEND_STAGE_COUNTS);
    assert(is_read || !is_sound);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct upend_error err;
    struct buffer bytes = {0};
    buffer_append(&bytes, data, size);
    struct manifest manifest;
    if (size >= 8) { /* The same bytes, as a manifest. */
        store_u64(bytes.data + size - 8, hash_bytes((struct span){bytes.data, size - 8}, 0));
        if (manifest_decode(buffer_span(&bytes), "manifest", &manifest, &err) == UPEND_OK)
            assert(manifest.root.size < size && manifest.segment_ids.size % 8 == 0);
    }
    if (size >= sizeof(struct segment_footer) + 8)
        repair_checksums(bytes.data, size);

    struct file file = {.is_open = true, .fd = memfd_create("segment", MFD_CLOEXEC), .path = "segment"};
    struct segment segment = {0};
    struct upend_index *index = NULL;
    if (file_write(&file, buffer_span(&bytes), &err) == UPEND_OK &&
        segment_open(&segment, &file, &err) == UPEND_OK && index_adopt(&segment, &index, &err) == UPEND_OK)
        read_index(index);
    upend_index_close(index);
    segment_close(&segment);
    file_close(&file);
    buffer_free(&bytes);
    return 0;
}
