/* Which fields of an object or columns of a table give a record its id and its text. */
#ifndef UPEND_INPUT_FIELDS_H
#define UPEND_INPUT_FIELDS_H
#include "base/buffer.h"
#include "upend/job.h"

enum { MAX_FIELDS = 64 };

/* The names that count, ids first. Sets of fields are masks over these positions. */
struct fields {
    struct span names[MAX_FIELDS];
    size_t column_numbers[MAX_FIELDS]; /* From 1, for a name that is a number; else 0. */
    uint64_t by_initial[32]; /* Masks, by the five bits of a first byte that case does not change. */
    unsigned count;
    uint64_t ids, texts;
    bool texts_are_chosen; /* By the user. Then all of them count, not a title and one other. */
    bool id_is_chosen;
};

UPEND_MUST_CHECK enum upend_status fields_init(struct fields *fields, const struct upend_input *input,
                                               struct upend_error *err);

/* Borrows a name that is not empty, and returns its bit. There is room for it. */
uint64_t fields_add(struct fields *fields, const char *name);

/* The fields of this name, in any letter case. */
uint64_t fields_named(const struct fields *fields, struct span name);

/* Those of them that get this name's value, when `present` have one already: the exact spelling wins, and
 * else the first. */
uint64_t fields_claim(const struct fields *fields, struct span name, uint64_t present);

/* The fields that stand for this column number; for 0, those that are names. */
uint64_t fields_numbered(const struct fields *fields, size_t number);

static inline uint64_t fields_chosen_by_user(const struct fields *fields)
{
    return (fields->id_is_chosen ? fields->ids : 0) | (fields->texts_are_chosen ? fields->texts : 0);
}

/* Of the fields that are present, those to use: at most one id, and the texts. */
uint64_t fields_choose(const struct fields *fields, uint64_t present);

/* Appends the names, separated by commas. */
void fields_describe(const struct fields *fields, uint64_t mask, struct buffer *text);

/* The reject of a record that has only these names. */
enum upend_status fields_fail_without_text(struct span names, struct upend_error *err);

static inline unsigned fields_first(uint64_t mask)
{
    return (unsigned)__builtin_ctzll(mask);
}

/* What a parser makes of one record. All of it is valid, padded UTF-8. Without texts, it is no document. */
struct parsed {
    struct span id; /* Empty if there is none. */
    struct span texts[MAX_FIELDS];
    size_t text_count;
    uint64_t used_fields;
    struct span url; /* Set for WARC alone. */
};

#endif
