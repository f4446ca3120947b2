/* Every document that was read, in input order, kept in scratch files. Its position here is its
 * provisional number. Documents that turn out to be rejected are dropped at the end, and the
 * others move up to their final numbers. */
#ifndef UPEND_ENGINE_DOCUMENTS_H
#define UPEND_ENGINE_DOCUMENTS_H
#include "engine/job.h"
#include "engine/run.h"
#include "index/segment_writer.h"
#include "input/listing.h"

/* Starts zeroed. */
struct documents {
    struct file row_file, name_file;
    uint64_t count, name_bytes;
    uint64_t last_tokens; /* The positions that the last document has taken. */

    struct span row_mapping, name_mapping; /* From documents_seal on. */
    _Atomic uint64_t *dropped;             /* A bit for each document. */
    uint32_t *dropped_before;              /* For each word of those bits, from documents_renumber on. */
    uint64_t dropped_count;
};

/* Appends the run's documents, names those without an id, and numbers its portions. */
UPEND_MUST_CHECK enum upend_status documents_add(struct documents *documents, struct job *job,
                                                 const struct listing *listing, const struct run *run,
                                                 struct upend_error *err);

/* Ends adding, and allows reading and dropping. */
UPEND_MUST_CHECK enum upend_status documents_seal(struct documents *documents, struct upend_error *err);

static inline const struct document_row *documents_row(const struct documents *documents, uint64_t number)
{
    return (const struct document_row *)(const void *)documents->row_mapping.data + number;
}

/* Padded. */
static inline struct span documents_name(const struct documents *documents, uint64_t number)
{
    const uint64_t start = number ? documents_row(documents, number - 1)->name_end : 0;
    const struct document_row *row = documents_row(documents, number);
    return (struct span){documents->name_mapping.data + start, row->name_end - row->url_bytes - start};
}

/* Lets documents [first, end) leave the process's memory, if the table is large. */
void documents_release(const struct documents *documents, uint64_t first, uint64_t end);

/* Threads may drop at once. */
static inline void documents_drop(const struct documents *documents, uint64_t number)
{
    atomic_fetch_or(&documents->dropped[number / 64], (uint64_t)1 << number % 64);
}

static inline bool documents_is_dropped(const struct documents *documents, uint64_t number)
{
    return atomic_load_explicit(&documents->dropped[number / 64], memory_order_relaxed) >> number % 64 & 1;
}

/* Ends dropping. */
void documents_renumber(struct documents *documents);

/* NO_DOCUMENT for one that is dropped. Before documents_renumber, the provisional number. */
uint32_t documents_final_number(const struct documents *documents, uint32_t number);

/* Turns the labels of the run's piles into what documents_final_number gives. */
UPEND_MUST_CHECK enum upend_status documents_label(const struct documents *documents, struct crew *crew,
                                                   const struct run *run, struct upend_error *err);

/* Writes the names, URLs and lengths of the documents that stay, and their totals. Sums the tokens that they
 * left out, and notes their lengths as short floats unless `short_lengths` is NULL. */
UPEND_MUST_CHECK enum upend_status documents_write(const struct documents *documents,
                                                   struct segment_writer *writer, uint16_t *short_lengths,
                                                   uint64_t *long_tokens, struct upend_error *err);

void documents_free(struct documents *documents);

#endif
