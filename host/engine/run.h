/* A run: the shuffled pairs of a consecutive stretch of the input, under one dictionary.
 *
 *   run > portion (one split) > pile (one batch) > slab (one delivery of sorted pairs)
 *
 * Each level is kept in input order, so a term's pairs, taken slab by slab, are in input order too. */
#ifndef UPEND_ENGINE_RUN_H
#define UPEND_ENGINE_RUN_H
#include "input/notes.h"
#include "text/dictionary.h"

enum { PAIRS_PER_MARK = 32 };

struct slab {
    struct slab *next;
    const struct pile *pile;
    const uint16_t *offsets; /* With positions: those of each pair in turn. */
    const uint32_t *marks;   /* With positions: where the offsets of every PAIRS_PER_MARK-th pair begin. */
    size_t count;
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

struct portion {
    struct split_notes notes;
    uint64_t lines_before; /* In the file that it continues. */
    struct pile *first_pile, *last_pile;
    uint64_t token_count;

    struct buffer rows; /* struct document_row. A row without an id has an empty name. */
    struct buffer ids;
    bool continues_document;   /* Row 0 is the last document of the portion before. */
    uint64_t first_document;   /* Of row 0. */
    uint64_t first_position;   /* Of row 0, in its document. */
    uint64_t last_row_tokens;  /* With those that left no term, which keep their positions. */
    struct buffer text_blocks; /* struct text_block */
};

struct run_arena {
    PER_THREAD struct arena arena;
};

/* Starts zeroed. */
struct run {
    struct dictionary *dictionary;
    struct portion **portions; /* In input order. */
    size_t portion_count;
    struct run_arena *arenas; /* One for each thread; they hold the portions, piles and slabs. */
    unsigned arena_count;
    bool is_last;
};

/* Frees all but the dictionary. */
void run_free_portions(struct run *run);

/* Leaves it zeroed. */
void run_free(struct run *run);

#endif
