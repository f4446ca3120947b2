#include "input/signature.h"

#include "base/numbers.h"
#include "input/format.h"

enum skip_reason content_skip_reason(struct span head)
{
    if (span_starts_with(head, SPAN_LITERAL("%PDF-")))
        return SKIP_PDF;
    const bool has_nul = memchr(head.data, '\0', min_u64(head.size, BINARY_SNIFF_BYTES));
    return has_nul && !byte_order_mark_of(head).encoding ? SKIP_BINARY : SKIP_REASON_COUNT;
}

enum upend_status signature_check(const struct input_file *file, struct span head, struct input_tally *tally,
                                  bool *is_text, struct upend_error *err)
{
    const enum skip_reason reason = content_skip_reason(head);
    *is_text = reason == SKIP_REASON_COUNT;
    if (*is_text)
        return UPEND_OK;
    if (file->origin == FILE_IN_TREE ||
        (file->origin == FILE_IN_DATA_SET && format_of_name(file->path) == FORMAT_TEXT)) {
        tally->skipped[reason]++;
        return UPEND_OK;
    }
    return FAIL(err, UPEND_ERR_INPUT, "%s",
                reason == SKIP_PDF
                    ? "a PDF file, not text; convert it with pdftotext"
                    : "a binary file: its first 8 KiB hold a NUL. Unpack an archive first; for "
                      "UTF-16 without a byte-order mark, use --encoding UTF-16LE");
}
