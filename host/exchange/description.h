/* The text in a CIFF header by which upend knows its own files, and their analyzer. */
#ifndef UPEND_EXCHANGE_DESCRIPTION_H
#define UPEND_EXCHANGE_DESCRIPTION_H
#include "text/analyzer.h"

void description_write(const struct analyzer_settings *settings, struct buffer *out);
bool description_is_own(struct span description);

/* For upend's own. The settings point into it. False if it is damaged. */
bool description_read(struct span description, struct analyzer_settings *settings);

#endif
