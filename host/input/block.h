/* Cuts a feed into blocks that can be parsed by themselves. */
#ifndef UPEND_INPUT_BLOCK_H
#define UPEND_INPUT_BLOCK_H
#include "input/feed.h"
#include "input/json_scan.h"

#define RECORD_MAX_BYTES ((uint64_t)1 << 30)

/* What is known of a record that was too large to keep. */
enum oversized { OVERSIZED_DOCUMENT, OVERSIZED_TOO_DEEP, OVERSIZED_NOT_TEXT, OVERSIZED_NO_DOCUMENT };

/* Its bytes are padded, and valid until the feed is filled again. */
struct block {
    struct span bytes;
    bool is_last;

    /* A record of this size follows, which was not kept; else 0. */
    uint64_t oversized_bytes;
    uint64_t oversized_lines;
    enum oversized oversized;

    /* Of records that are not lines. */
    enum ending ending;
    struct json_position json; /* At its start. */

    /* Of plain text. The block stands for the first `own_bytes`, and holds the tokens that begin there. */
    size_t own_bytes;
    size_t lead_bytes; /* The end of a token that the block before holds. */
    bool is_first;
    bool is_whole_file;
};

struct block_limits {
    uint64_t stop;       /* The offset where the next split begins, or UINT64_MAX. */
    size_t target_bytes; /* Above 0. */
    size_t line_max_bytes;
};

/* Whole lines, up to the last that begins before `stop`. If the feed ends in trouble, its last,
 * unfinished line is left out. */
UPEND_MUST_CHECK enum upend_status block_of_lines(struct feed *feed, uint8_t line_end,
                                                  struct block_limits limits, struct block *block,
                                                  struct upend_error *err);

/* Consumes up to and including the next line end, but nothing at or after `stop`. */
UPEND_MUST_CHECK enum upend_status block_skip_line(struct feed *feed, uint8_t line_end, uint64_t stop,
                                                   struct upend_error *err);

/* Whole records, as `find_end` tells them apart. If the feed ends in trouble, its last, unfinished record is
 * left out. If the first is too large, the block is empty but not the last: call block_skip_record. */
UPEND_MUST_CHECK enum upend_status block_of_records(struct feed *feed, find_end_fn *find_end, void *state,
                                                    struct block_limits limits, struct block *block,
                                                    struct upend_error *err);

/* Measures and discards the record at the feed's start. */
UPEND_MUST_CHECK enum upend_status block_skip_record(struct feed *feed, find_end_fn *find_end, void *state,
                                                     uint8_t line_end, struct block *block,
                                                     struct upend_error *err);

/* All of the feed, as one record. It is empty if the feed ends in trouble. */
UPEND_MUST_CHECK enum upend_status block_of_all(struct feed *feed, struct block_limits limits,
                                                struct block *block, struct upend_error *err);

/* Where text may be cut between tokens; see analyzer_next_cut. */
struct cutter {
    size_t (*next_cut)(const void *context, struct span text, size_t from);
    const void *context;
    size_t token_max_bytes;   /* SIZE_MAX if text without a cut may hold many tokens. */
    unsigned budget_per_byte; /* The memory that such text needs. */
};

/* Neighbours agree on their border without talking: each finds the first cut at or after it. A
 * token that passes token_max_bytes may be cut short, though still too long. Without that limit,
 * text between two cuts goes whole to the block in which it begins, within the limits of a line. */
UPEND_MUST_CHECK enum upend_status block_of_text(struct feed *feed, const struct cutter *cutter,
                                                 bool is_first, struct block_limits limits,
                                                 struct block *block, struct upend_error *err);

#endif
