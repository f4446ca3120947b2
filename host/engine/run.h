/* A run: the shuffled pairs of as much input as the budget holds, under one dictionary.
 *
 *   run > passage > portion (one split) > pile (one batch) > slab (one delivery of sorted pairs)
 *
 * Each level is kept in input order, so a term's pairs, taken slab by slab, are in input order too. */
#ifndef UPEND_ENGINE_RUN_H
#define UPEND_ENGINE_RUN_H
#include "base/parallel.h"
#include "input/notes.h"
#include "text/dictionary.h"

enum { PAIRS_PER_MARK = 32 };

struct slab {
    struct slab *next;
    const struct pile *pile;
    const uint16_t *offsets; /* With positions: those of each pair in turn. */
    const uint32_t *marks;   /* With positions: where the offsets of every PAIRS_PER_MARK-th pair begin. */
    size_t count;            /* Not 0. */
    uint64_t pairs[];
};

struct pile {
    struct pile *next;
    struct slab *first_slab, *last_slab;
    /* What payloads stand for. In a counting job, each piece's document: a row of the portion,
     * until documents_label makes it a document's number. Otherwise each token's offset in `values`. */
    uint32_t *labels;
    size_t label_count;
    /* With positions, that of each piece's first token: in the portion's part of the document, until
     * documents_label adds the parts before. */
    uint64_t *starts;
    const uint8_t *values; /* Each as buffer_append_sized writes it. */
};

enum { URL_MAX_BYTES = (1 << 20) - 1 };

struct document_row {
    uint64_t name_end; /* In the names of its portion, or of the whole table. A URL follows its name. */
    uint64_t length;   /* Tokens. */
    uint64_t line : 44;
    uint64_t url_bytes : 20;
    uint32_t file;
    uint32_t long_tokens; /* Left out. */
};

struct map_counts {
    uint64_t tokens;                                  /* Or pairs. */
    uint64_t lines_taken, lines_skipped, long_tokens; /* Of upend_group. */
};

struct portion {
    struct split_notes notes; /* First, so that its spot leads here. */
    uint64_t lines_before;    /* In the file that it continues. */
    struct pile *first_pile, *last_pile;
    struct map_counts counts;

    struct buffer rows; /* struct document_row. A row without an id has an empty name. */
    struct buffer ids;
    bool continues_document;   /* Row 0 is the last document of the portion before. */
    uint64_t first_document;   /* Of row 0. */
    uint64_t first_position;   /* Of row 0, in the passage's part of its document. */
    uint64_t last_row_tokens;  /* With those that left no term, which keep their positions. */
    struct buffer text_blocks; /* struct text_block */
};

#define NO_SEGMENT SIZE_MAX

/* Portions of one run with no gap between them, which wait for the same checksum or for none. It outlives
 * its run. */
struct passage {
    struct spot spot;
    size_t first_portion, portion_count; /* In its run. */
    size_t segment;                      /* Among the spills, or NO_SEGMENT. */
    struct input_tally tally;
    struct map_counts counts;
    uint64_t lines_after;
    uint64_t rejects_start, rejects_end; /* In the ledger's file. */

    uint64_t first_row, row_count; /* Its documents, as they are stored. */
    bool continues_document;       /* The first of those is more of the last of the passage before. */
    uint64_t first_document;       /* The provisional number of the first. */
    uint64_t first_position;       /* Where its part of that document begins. */
    uint64_t last_row_tokens;
    struct document_row last_row; /* As its run left it, before later passages added to the document. */
    struct stretch text_blocks;   /* In the store. */
};

struct run_arena {
    PER_THREAD struct arena arena;
};

/* Starts zeroed. */
struct run {
    struct dictionary *dictionary;
    struct vocabulary vocabulary; /* Its terms in order, once a passage is reduced. */
    struct buffer portions;       /* struct portion *, in input order. */
    struct buffer passages;       /* struct passage *, in input order. */
    struct run_arena *arenas;     /* One for each thread; they hold the portions, piles and slabs. */
    unsigned arena_count;
    bool is_last;
};

static inline size_t run_portion_count(const struct run *run)
{
    return BUFFER_COUNT(&run->portions, struct portion *);
}

static inline struct portion *run_portion(const struct run *run, size_t position)
{
    return BUFFER_ITEMS(&run->portions, struct portion *)[position];
}

static inline size_t run_passage_count(const struct run *run)
{
    return BUFFER_COUNT(&run->passages, struct passage *);
}

static inline struct passage *run_passage(const struct run *run, size_t position)
{
    return BUFFER_ITEMS(&run->passages, struct passage *)[position];
}

void portion_free(struct portion *portion);

void run_free_portions(struct run *run);

/* Leaves it zeroed. */
void run_free(struct run *run);

#endif
