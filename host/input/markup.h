/* The text of HTML and SGML. It follows the HTML Standard's tokenizer, builds no tree, and takes linear time
 * and no memory of its own. Nothing that a page refers to is ever opened. */
#ifndef UPEND_INPUT_MARKUP_H
#define UPEND_INPUT_MARKUP_H
#include "base/buffer.h"

enum markup {
    MARKUP_NONE,
    MARKUP_HTML,
    MARKUP_HTML_IN_SGML, /* Tags that HTML does not know separate words. */
    MARKUP_SGML,         /* Also, a '<' is text unless it opens a proper tag, and entities end in ';'. */
};

/* Appends what a reader sees of padded `page`, the title included. Bytes above ASCII pass unchecked. */
void markup_append_text(struct span page, enum markup markup, struct buffer *text);

/* The encoding that a <meta> or an XML declaration in padded `page` states, for iconv; else NULL. */
const char *markup_declared_encoding(struct span page);

#endif
