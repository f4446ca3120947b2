#include "input/signature.h"

#include "base/numbers.h"
#include "input/format.h"

enum {
    TAR_HEADER_BYTES = 512,
    TAR_SUM_OFFSET = 148,
    TAR_SUM_BYTES = 8,
    TAR_MAGIC_OFFSET = 257,
    ZIP_NAME_OFFSET = 30
};

/* Old archives have no magic word, but every header holds the sum of its bytes, in octal. */
static bool is_tar(struct span head)
{
    if (head.size < TAR_HEADER_BYTES || !memchr(head.data, '\0', TAR_HEADER_BYTES))
        return false;
    if (memcmp(head.data + TAR_MAGIC_OFFSET, "ustar\0", 6) == 0 ||
        memcmp(head.data + TAR_MAGIC_OFFSET, "ustar  \0", 8) == 0)
        return true;
    const struct span digits = span_trim((struct span){head.data + TAR_SUM_OFFSET, TAR_SUM_BYTES});
    unsigned stated = 0, sum = 0;
    for (size_t i = 0; i < digits.size && digits.data[i] >= '0' && digits.data[i] <= '7'; i++)
        stated = 8 * stated + digits.data[i] - '0';
    for (size_t i = 0; i < TAR_HEADER_BYTES; i++)
        sum += i - TAR_SUM_OFFSET < TAR_SUM_BYTES ? ' ' : head.data[i];
    return sum == stated;
}

/* By the first member of a zip file. */
static bool is_office(struct span head)
{
    static const char *const starts[] = {"[Content_Types].xml",
                                         "_rels/",
                                         "docProps/",
                                         "word/",
                                         "xl/",
                                         "ppt/",
                                         "mimetypeapplication/vnd.oasis.opendocument"};
    for (size_t i = 0; head.size > ZIP_NAME_OFFSET && i < COUNT_OF(starts); i++)
        if (span_starts_with(span_after(head, ZIP_NAME_OFFSET), span_of(starts[i])))
            return true;
    return false;
}

static bool is_pdf(struct span head)
{
    return span_starts_with(head, SPAN_LITERAL("%PDF-"));
}

static bool is_walked(const struct input_file *file)
{
    return file->origin == FILE_IN_TREE || file->origin == FILE_IN_DATA_SET;
}

/* A continuation mark, the size of the schema, and the offset of its root. */
static bool is_arrow_stream(struct span head)
{
    if (head.size < 12 || !span_starts_with(head, SPAN_LITERAL("\xff\xff\xff\xff")))
        return false;
    const uint64_t schema_bytes = (uint32_t)load_u64(head.data + 4), root = load_u64(head.data + 4) >> 32;
    return schema_bytes % 8 == 0 && schema_bytes < 64 * MIB && root % 4 == 0 && root &&
           root < min_u64(schema_bytes, 64);
}

enum signature signature_of(const struct input_file *file, struct span head)
{
    if (is_tar(head))
        return SIGNATURE_TAR;
    if (span_starts_with(head, SPAN_LITERAL("PK\3\4")) || span_starts_with(head, SPAN_LITERAL("PK\5\6"))) {
        if (name_has_suffix(name_without_compression(file->path), ".zip"))
            return SIGNATURE_ZIP;
        return is_office(head) ? SIGNATURE_OFFICE : is_walked(file) ? SIGNATURE_ZIP_CONTAINER : SIGNATURE_ZIP;
    }
    if (is_pdf(head))
        return SIGNATURE_PDF;
    if (span_starts_with(head, SPAN_LITERAL("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")))
        return SIGNATURE_OFFICE;
    if (span_starts_with(head, SPAN_LITERAL("PAR1\x15"))) /* The first field of a page's header follows. */
        return SIGNATURE_PARQUET;
    if (span_starts_with(head, SPAN_LITERAL("ARROW1\0\0")))
        return SIGNATURE_ARROW_FILE;
    return is_arrow_stream(head) ? SIGNATURE_ARROW_STREAM : SIGNATURE_NONE;
}

static enum upend_status fail_columnar(const struct input_file *file, enum signature signature,
                                       bool is_on_disk, struct upend_error *err)
{
    struct buffer quoted = {0};
    for (const char *at = is_on_disk ? file->path : "FILE"; *at; at++)
        buffer_append_span(&quoted,
                           *at == '\'' ? SPAN_LITERAL("'\\''") : (struct span){(const uint8_t *)at, 1});
    error_format(err,
                 "%s" UPEND_MESSAGE_TABLE "%sindex it with: "
                 "python3 -c 'import sys, upend; print(upend.build(*sys.argv[1:]))' '%.*s' INDEX",
                 signature == SIGNATURE_PARQUET ? "a Parquet" : "an Arrow",
                 is_on_disk ? "" : "save it unpacked as FILE, and ", (int)min_u64(quoted.size, 1500),
                 (const char *)buffer_span(&quoted).data);
    buffer_free(&quoted);
    return UPEND_ERR_INPUT;
}

static enum upend_status skip_or_fail(const struct input_file *file, enum skip_reason reason,
                                      const char *cause, struct input_tally *tally, struct upend_error *err)
{
    if (!is_walked(file) || (file->origin == FILE_IN_DATA_SET && name_says_records(file->path)))
        return FAIL(err, UPEND_ERR_INPUT, "%s", cause);
    tally->skipped[reason]++;
    return UPEND_OK;
}

enum upend_status signature_refuse(const struct input_file *file, enum signature signature, bool is_on_disk,
                                   struct input_tally *tally, struct upend_error *err)
{
    if (signature_is_columnar(signature))
        return fail_columnar(file, signature, is_on_disk, err);
    if (signature == SIGNATURE_PDF)
        return skip_or_fail(file, SKIP_PDF, "a PDF file, not text; convert it with pdftotext", tally, err);
    if (signature == SIGNATURE_OFFICE)
        return skip_or_fail(file, SKIP_OFFICE, "an Office file, not text; save it as text, HTML or CSV",
                            tally, err);
    return skip_or_fail(file, SKIP_ZIP_CONTAINER, "a zip archive under another name; name it directly", tally,
                        err);
}

bool signature_may_be_text(struct span head)
{
    return !is_pdf(head) && (!memchr(head.data, '\0', min_u64(head.size, BINARY_SNIFF_BYTES)) ||
                             byte_order_mark_of(head).encoding);
}

enum upend_status signature_check(const struct input_file *file, struct span head, struct input_tally *tally,
                                  bool *is_text, struct upend_error *err)
{
    *is_text = signature_may_be_text(head);
    return *is_text
               ? UPEND_OK
               : skip_or_fail(file, SKIP_BINARY,
                              "a binary file: its first 8 KiB hold a NUL. For UTF-16 without a byte-order "
                              "mark, use --encoding UTF-16LE",
                              tally, err);
}
