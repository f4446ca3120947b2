#include "exchange/records.h"

#include "base/keyed_sort.h"
#include "base/utf8.h"
#include "exchange/repeats.h"
#include "index/postings.h"
#include "output/style.h"
#include <inttypes.h>

/* For each document, while the roster is rearranged: its key, the copy that sorting takes, and its docid. */
enum { REARRANGING_BYTES = 2 * sizeof(struct keyed) + 8 };

struct record_reading {
    struct records *records;
    struct ciff_file *file;
    struct job *job;
    bool is_out_of_order;
    struct buffer keys;    /* struct keyed: a docid and its row. */
    struct buffer repeats; /* struct keyed: a row, and the first of its name. */
};

static enum upend_status read_record(struct record_reading *reading, struct message *message, uint32_t *docid,
                                     struct upend_error *err)
{
    struct ciff_file *file = reading->file;
    struct span bytes, name = {0};
    TRY(ciff_take(file, message, &bytes, err));
    uint64_t number = 0, length = 0;
    bool has_extension = false;
    struct cursor cursor = cursor_over(bytes);
    while (cursor_left(&cursor) && !cursor.failed) {
        const struct field field = field_next(&cursor);
        if (field.tag == RECORD_DOCID)
            number = field.number;
        else if (field.tag == RECORD_NAME)
            name = field.bytes;
        else if (field.tag == RECORD_LENGTH)
            length = field.number;
        else
            cursor.failed |= !(has_extension = tag_is_extension(field.tag, RECORD_LENGTH));
    }
    if (cursor.failed || (has_extension && !name.size))
        return FAIL_CIFF(file, message->offset, err,
                         "this is no document record; it is damaged, or the header's count of lists is");
    if (number > CIFF_MAX || length > CIFF_MAX)
        return FAIL_CIFF(file, message->offset, err,
                         "the document %s has a %s that is negative, or passes 31 bits", quoted(name).text,
                         number > CIFF_MAX ? "docid" : "length");
    if (!utf8_is_ascii(name) && utf8_valid_bytes(name) < name.size)
        return FAIL_CIFF(file, message->offset, err, "the document name %s is not UTF-8", quoted(name).text);

    uint8_t digits[DECIMAL_MAX_BYTES];
    if (!name.size)
        name = (struct span){digits, (size_t)(decimal_put(digits, number) - digits)};
    *docid = (uint32_t)number;
    const struct roster_row row = {0, message->offset, *docid, (uint32_t)length};
    return roster_add(&reading->records->roster, row, name, err);
}

static enum upend_status read_all(struct record_reading *reading, struct upend_error *err)
{
    struct roster *roster = &reading->records->roster;
    TRY(roster_open(roster, job_scratch_folder(reading->job), err));
    struct message message = {"document record", .count = reading->file->header.documents};
    for (uint32_t docid, last = 0; message.number < message.count; message.number++, last = docid) {
        TRY(read_record(reading, &message, &docid, err));
        reading->is_out_of_order |= message.number && docid <= last;
    }
    TRY(ciff_finish(reading->file, err));
    return roster_seal(roster, err);
}

static enum upend_status check_budget(const struct record_reading *reading, uint64_t bytes_each,
                                      const char *kind, struct upend_error *err)
{
    const uint64_t count = reading->records->roster.count, budget_bytes = count * bytes_each;
    if (budget_bytes <= reading->job->budget_bytes)
        return UPEND_OK;
    return FAIL(err, UPEND_ERR_MEMORY, "%s: its %" PRIu64 " documents%s need --memory %" PRIu64 "M",
                reading->file->path, count, kind, memory_option_for(budget_bytes));
}

static enum upend_status copy_rows(const struct record_reading *reading, struct roster *copy,
                                   struct upend_error *err)
{
    const struct roster *roster = &reading->records->roster;
    TRY(buffer_check(&reading->keys, "the documents", err));
    TRY(roster_open(copy, job_scratch_folder(reading->job), err));
    const struct keyed *keys = BUFFER_ITEMS(&reading->keys, struct keyed);
    for (size_t i = 0; i < BUFFER_COUNT(&reading->keys, struct keyed); i++) {
        const struct roster_row *row = roster_row(roster, keys[i].value);
        if (i && keys[i].key == keys[i - 1].key)
            return FAIL_CIFF(reading->file, row->offset, err,
                             "the docid %" PRIu32 " already has a record, at byte %" PRIu64, row->docid,
                             roster_row(roster, keys[i - 1].value)->offset);
        TRY(roster_add(copy, *row, roster_name(roster, row), err));
    }
    return roster_seal(copy, err);
}

/* Replaces the roster by one of the rows that are no repeats, in the order of their docids. */
static enum upend_status rearrange(struct record_reading *reading, struct upend_error *err)
{
    struct roster *roster = &reading->records->roster, copy = {0};
    TRY(check_budget(reading, REARRANGING_BYTES, ", which are out of order or repeat a name,", err));
    const struct keyed *repeats = BUFFER_ITEMS(&reading->repeats, struct keyed);
    for (uint64_t number = 0, passed = 0; number < roster->count; number++) {
        if (passed < BUFFER_COUNT(&reading->repeats, struct keyed) && repeats[passed].key == number)
            passed++;
        else
            keyed_append(&reading->keys, roster_row(roster, number)->docid, number);
    }
    keyed_sort(&reading->keys);
    const enum upend_status status = copy_rows(reading, &copy, err);
    buffer_free(&reading->keys);
    roster_close(roster);
    *roster = copy;
    return status;
}

static enum upend_status reject_repeats(struct record_reading *reading, struct upend_error *err)
{
    struct records *records = reading->records;
    struct job *job = reading->job;
    TRY(repeats_find(&records->roster, job, &reading->repeats, err));
    for (size_t i = 0; i < BUFFER_COUNT(&reading->repeats, struct keyed); i++) {
        const struct keyed repeat = BUFFER_ITEMS(&reading->repeats, struct keyed)[i];
        const struct roster_row *row = roster_row(&records->roster, repeat.key);
        struct upend_error cause;
        error_format(&cause,
                     "byte %" PRIu64 ": docid %" PRIu32 " repeats the name %s of docid %" PRIu32
                     ", which is kept",
                     row->offset, row->docid, quoted(roster_name(&records->roster, row)).text,
                     roster_row(&records->roster, repeat.value)->docid);
        buffer_append(&records->rejected_docids, &row->docid, sizeof row->docid);
        TRY(job_reject(job, reading->file->path, 0, cause.message, err));
    }
    return buffer_check(&records->rejected_docids, "the documents", err);
}

static enum upend_status run(struct record_reading *reading, struct upend_error *err)
{
    struct records *records = reading->records;
    const struct roster *roster = &records->roster;
    TRY(read_all(reading, err));
    if (reading->is_out_of_order)
        TRY(rearrange(reading, err));
    TRY(reject_repeats(reading, err));
    if (reading->repeats.size)
        TRY(rearrange(reading, err));
    /* A length for the bounds, and perhaps a docid. */
    const bool keeps_docids =
        !reading->repeats.size && roster_row(roster, roster->count - 1)->docid == roster->count - 1;
    TRY(check_budget(reading, keeps_docids ? 2 : 6, "", err));
    for (uint64_t number = 0; !keeps_docids && number < roster->count; number++)
        buffer_append(&records->kept_docids, &roster_row(roster, number)->docid, sizeof(uint32_t));
    return buffer_check(&records->kept_docids, "the documents", err);
}

enum upend_status records_read(struct records *records, struct ciff_file *file, struct job *job,
                               struct upend_error *err)
{
    struct record_reading reading = {.records = records, .file = file, .job = job};
    const enum upend_status status = run(&reading, err);
    buffer_free(&reading.repeats);
    return status;
}

/* The position of `docid`, or NO_DOCUMENT. Only as many positions as the list has holes can be it. */
static uint32_t find_docid(const struct buffer *list, uint32_t docid)
{
    const uint32_t *docids = BUFFER_ITEMS(list, uint32_t);
    if (!list->size || docid < docids[0])
        return NO_DOCUMENT;
    const size_t last = BUFFER_COUNT(list, uint32_t) - 1, holes = docids[last] - docids[0] - last;
    size_t high = min_u64(docid - docids[0], last), low = high - min_u64(high, holes);
    while (low < high && docids[high] != docid) {
        const size_t middle = low + (high - low) / 2;
        if (docids[middle] < docid)
            low = middle + 1;
        else
            high = middle;
    }
    return docids[high] == docid ? (uint32_t)high : NO_DOCUMENT;
}

bool records_renumber(const struct records *records, uint32_t *docid)
{
    if (records_keep_docids(records))
        return *docid < records->roster.count;
    const uint32_t number = find_docid(&records->kept_docids, *docid);
    if (number == NO_DOCUMENT && find_docid(&records->rejected_docids, *docid) == NO_DOCUMENT)
        return false;
    *docid = number;
    return true;
}

void records_free(struct records *records)
{
    roster_close(&records->roster);
    buffer_free(&records->kept_docids);
    buffer_free(&records->rejected_docids);
}
