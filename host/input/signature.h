/* Knows by their first bytes the files that are not text. */
#ifndef UPEND_INPUT_SIGNATURE_H
#define UPEND_INPUT_SIGNATURE_H
#include "input/listing.h"

enum { BINARY_SNIFF_BYTES = 8192 };

enum signature {
    SIGNATURE_NONE, /* Text, unless it is binary. */
    SIGNATURE_TAR,
    SIGNATURE_ZIP,
    SIGNATURE_ZIP_CONTAINER, /* A zip that a walk found under another name. */
    SIGNATURE_PDF,
    SIGNATURE_OFFICE,
    SIGNATURE_PARQUET,
    SIGNATURE_ARROW_FILE,
    SIGNATURE_ARROW_STREAM,
};

enum signature signature_of(const struct input_file *file, struct span head);

static inline bool signature_is_archive(enum signature signature)
{
    return signature == SIGNATURE_TAR || signature == SIGNATURE_ZIP;
}

static inline bool signature_is_columnar(enum signature signature)
{
    return signature >= SIGNATURE_PARQUET;
}

/* For content that is neither an archive nor SIGNATURE_NONE: counts the file as skipped, or gives
 * UPEND_ERR_INPUT. `is_on_disk` says that other programs find this content at the file's path. */
UPEND_MUST_CHECK enum upend_status signature_refuse(const struct input_file *file, enum signature signature,
                                                    bool is_on_disk, struct input_tally *tally,
                                                    struct upend_error *err);

/* False for a PDF, and for a NUL that no byte-order mark explains. */
bool signature_may_be_text(struct span head);

/* Sets *is_text. Binary files are counted as skipped, or give UPEND_ERR_INPUT if the user named them. */
UPEND_MUST_CHECK enum upend_status signature_check(const struct input_file *file, struct span head,
                                                   struct input_tally *tally, bool *is_text,
                                                   struct upend_error *err);

#endif
