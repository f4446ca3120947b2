/* Lists of words, as people save them. */
#ifndef UPEND_TEXT_WORD_LIST_H
#define UPEND_TEXT_WORD_LIST_H
#include "base/buffer.h"

/* Turns a file's bytes into valid UTF-8 without a byte-order mark, in which LF ends every line.
 * `path` is for messages. */
UPEND_MUST_CHECK enum upend_status word_list_decode(struct span bytes, const char *path, struct buffer *text,
                                                    struct upend_error *err);

/* Reads and decodes a file or a pipe of at most 256 MiB. */
UPEND_MUST_CHECK enum upend_status word_list_read(const char *path, struct buffer *text,
                                                  struct upend_error *err);

/* For a decoded list. */
void word_list_drop_blank_lines(struct buffer *text);
size_t word_list_count_lines(struct span text);

#endif
