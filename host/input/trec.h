/* TREC's <DOC> elements, and the <doc id=""> of wikiextractor, as records. */
#ifndef UPEND_INPUT_TREC_H
#define UPEND_INPUT_TREC_H
#include "input/fields.h"
#include "input/page.h"
#include "input/scan.h"

/* Whether padded `text` opens as such a file does. */
bool trec_begins(struct span text);

/* Ends after a </DOC>, or before a <DOC>. It has no state. */
find_end_fn trec_find_end;

/* `record` is what trec_find_end found, and may be overwritten. A bad one gives UPEND_ERR_INPUT with the
 * cause. The result lasts until `pages` is used again. */
UPEND_MUST_CHECK enum upend_status trec_parse(struct page_reader *pages, struct span record, uint8_t line_end,
                                              struct parsed *parsed, struct upend_error *err);

#endif
