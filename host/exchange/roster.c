#include "exchange/roster.h"

enum { ROWS_PER_RELEASE = 1 << 14, WRITE_BYTES = 256 << 10 };

enum upend_status roster_open(struct roster *roster, const char *folder, struct upend_error *err)
{
    TRY(file_create_scratch(&roster->rows.file, folder, err));
    return file_create_scratch(&roster->names.file, folder, err);
}

static enum upend_status flush(struct roster_file *file, struct upend_error *err)
{
    TRY(buffer_check(&file->unwritten, "the documents", err));
    TRY(file_write(&file->file, buffer_span(&file->unwritten), err));
    file->unwritten.size = 0;
    return UPEND_OK;
}

static inline enum upend_status append(struct roster_file *file, const void *data, size_t size,
                                       struct upend_error *err)
{
    buffer_append(&file->unwritten, data, size);
    return file->unwritten.size < WRITE_BYTES ? UPEND_OK : flush(file, err);
}

enum upend_status roster_add(struct roster *roster, struct roster_row row, struct span name,
                             struct upend_error *err)
{
    row.name_end = roster->name_bytes += name.size;
    roster->count++;
    TRY(append(&roster->names, name.data, name.size, err));
    return append(&roster->rows, &row, sizeof row, err);
}

enum upend_status roster_seal(struct roster *roster, struct upend_error *err)
{
    TRY(flush(&roster->rows, err));
    TRY(flush(&roster->names, err));
    TRY(file_map(&roster->rows.file, &roster->rows.mapping, err));
    return file_map(&roster->names.file, &roster->names.mapping, err);
}

void roster_release(const struct roster *roster)
{
    mapping_release(roster->rows.mapping);
    mapping_release(roster->names.mapping);
}

const struct roster_row *roster_row(const struct roster *roster, uint64_t number)
{
    if (number % ROWS_PER_RELEASE == ROWS_PER_RELEASE - 1)
        roster_release(roster);
    return (const struct roster_row *)(const void *)roster->rows.mapping.data + number;
}

struct span roster_name(const struct roster *roster, const struct roster_row *row)
{
    const uint64_t start = (const uint8_t *)row == roster->rows.mapping.data ? 0 : row[-1].name_end;
    return (struct span){roster->names.mapping.data + start, row->name_end - start};
}

static enum upend_status add_names(void *roster, enum section_kind kind, struct stretch rows,
                                   struct table_builder *builder, struct upend_error *err)
{
    (void)kind;
    for (size_t number = rows.first; number < rows.end; number++)
        TRY(document_add_key(builder, roster_name(roster, roster_row(roster, number)), err));
    return UPEND_OK;
}

static enum upend_status read_lengths(void *roster, struct stretch rows, uint64_t *lengths,
                                      struct upend_error *err)
{
    (void)err;
    for (size_t number = rows.first; number < rows.end; number++)
        *lengths++ = roster_row(roster, number)->length;
    return UPEND_OK;
}

struct document_source roster_source(struct roster *roster)
{
    static const struct drop_set none;
    return (struct document_source){roster, add_names, read_lengths, .drops = &none,
                                    .kept_count = roster->count};
}

static void close_file(struct roster_file *file)
{
    file_close(&file->file);
    buffer_free(&file->unwritten);
    mapping_close(&file->mapping);
}

void roster_close(struct roster *roster)
{
    close_file(&roster->rows);
    close_file(&roster->names);
    *roster = (struct roster){0};
}
