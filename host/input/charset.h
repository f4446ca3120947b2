/* Charset labels as browsers read them (the WHATWG Encoding Standard): "latin1" means windows-1252, "gb2312"
 * GB18030, and so on. */
#ifndef UPEND_INPUT_CHARSET_H
#define UPEND_INPUT_CHARSET_H
#include "base/span.h"

/* The encoding's name for iconv; NULL if the label is absent or unknown. */
const char *charset_of_label(struct span label);

/* The same for a value such as "text/html; charset=koi8-r". */
const char *charset_of_content_type(struct span value);

#endif
