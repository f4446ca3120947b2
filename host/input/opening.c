#include "input/opening.h"

#include "base/numbers.h"
#include "input/container.h"
#include "input/unpacked.h"

enum upend_status opening_unpack(const struct reading *reading, uint32_t file, struct feed *feed,
                                 enum signature *signature, struct upend_error *err)
{
    const struct input_file *input = listing_file(reading->listing, file);
    *signature = SIGNATURE_NONE;
    if (input->skip)
        return UPEND_OK;
    if (!feed->file)
        TRY(feed_open(feed, input, 0, reading->crew, err));
    /* One read takes all of a small file. */
    return unpacked_begin(
        feed, input->size < reading->block_bytes ? max_u64(input->size + 1, HEAD_BYTES) : HEAD_BYTES,
        signature, err);
}

bool opening_finds_members(const struct feed *feed, enum signature signature)
{
    return signature_is_archive(signature) && feed->file->depth < ARCHIVE_MAX_DEPTH;
}

static enum upend_status probe(const struct reading *reading, struct feed *feed, enum signature signature,
                               struct jsonl_parser *json, struct layout *layout, struct split_notes *notes,
                               struct upend_error *err)
{
    const struct input_file *file = listing_file(reading->listing, layout->file);
    if (file->skip) {
        notes->tally.skipped[file->skip]++;
        return UPEND_OK;
    }
    if (feed_find_failed(feed))
        return feed_check(feed_find_failed(feed), err);
    if (signature_is_archive(signature))
        return FAIL(err, UPEND_ERR_INPUT,
                    "an archive inside %d others, which is the limit; unpack the outer ones",
                    ARCHIVE_MAX_DEPTH);
    if (signature != SIGNATURE_NONE)
        return signature_refuse(file, signature, !file->depth && feed_is_seekable(feed), &notes->tally, err);
    if (!feed_bytes(feed).size) {
        TRY(feed_check(feed, err));
        /* An empty file is a document, but a silent pipe is a writer that failed. */
        if (file->size == SIZE_UNKNOWN && !file->depth)
            return UPEND_OK;
    }
    return probe_feed(reading, layout->file, feed, json, layout, notes, err);
}

enum upend_status opening_probe(const struct reading *reading, uint32_t file, struct feed *feed,
                                enum signature signature, struct jsonl_parser *json, struct layout *layout,
                                struct split_notes *notes, struct upend_error *err)
{
    *layout = (struct layout){.file = file};
    const enum upend_status status = probe(reading, feed, signature, json, layout, notes, err);
    if (status == UPEND_ERR_INPUT) {
        layout->format = FORMAT_AUTO;
        notes_reject(notes, (struct place){file, 0}, false, err);
    } else {
        TRY(status);
    }
    notes->lines = layout->header_lines;
    if (!reading->witness)
        return UPEND_OK;
    TRY(reading->witness(reading, layout, notes, err));
    layout->format = FORMAT_AUTO;
    return UPEND_OK;
}

void reject_rest(const struct layout *layout, const char *trouble, bool goes_on, struct split_notes *notes)
{
    struct upend_error cause;
    const bool is_one_document = format_is_one_document(layout->format);
    error_format(&cause, "%s%s%s", trouble, is_one_document ? "" : "; the records before this line are kept",
                 goes_on ? ", and so are those that clearly begin after the damage" : "");
    notes_reject(notes, (struct place){layout->file, notes->lines + 1}, is_one_document, &cause);
}
