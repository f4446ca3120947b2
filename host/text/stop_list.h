/* From a file of stop words to the words that an analyzer compares its tokens with. */
#ifndef UPEND_TEXT_STOP_LIST_H
#define UPEND_TEXT_STOP_LIST_H
#include "text/analyzer.h"

/* Fills `list` with the words of a decoded file, in the form of analyzer_settings.stop_words. */
UPEND_MUST_CHECK enum upend_status stop_list_parse(enum analyzer_kind kind, struct span text,
                                                   struct buffer *list, struct upend_error *err);

#endif
