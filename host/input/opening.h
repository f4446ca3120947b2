/* Opens a file of the input as far as its first record. */
#ifndef UPEND_INPUT_OPENING_H
#define UPEND_INPUT_OPENING_H
#include "input/probe.h"
#include "input/signature.h"

/* Opens the feed, unless it is open, and undoes its compression. Close the feed on failure too. */
UPEND_MUST_CHECK enum upend_status opening_unpack(const struct reading *reading, uint32_t file,
                                                  struct feed *feed, enum signature *signature,
                                                  struct upend_error *err);

/* Whether the unpacked feed is an archive whose members are to be read. */
bool opening_finds_members(const struct feed *feed, enum signature signature);

/* Decides how to read any other. If it is skipped or rejected, the notes say so and the format is
 * FORMAT_AUTO. */
UPEND_MUST_CHECK enum upend_status opening_probe(const struct reading *reading, uint32_t file,
                                                 struct feed *feed, enum signature signature,
                                                 struct jsonl_parser *json, struct layout *layout,
                                                 struct split_notes *notes, struct upend_error *err);

/* Rejects what follows the notes' lines in a file that has ended in trouble. */
void reject_rest(const struct layout *layout, const char *trouble, bool goes_on, struct split_notes *notes);

#endif
