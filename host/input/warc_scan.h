/* Finds the records of a WARC file. A record ends where its Content-Length says if another begins there, and
 * else before the next version line, so a wrong length or changed line ends lose nothing. */
#ifndef UPEND_INPUT_WARC_SCAN_H
#define UPEND_INPUT_WARC_SCAN_H
#include "input/scan.h"

/* Whether `text` opens with a version line, such as "WARC/1.0". */
bool warc_begins(struct span text);

/* Its state is the file's line end, a uint8_t. */
find_end_fn warc_find_end;

/* False if the value of Content-Length is absent or no number. */
bool warc_read_length(struct span value, uint64_t *length);

#endif
