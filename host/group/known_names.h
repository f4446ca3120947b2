/* The document names that stage two knows beforehand, in their order: a hash table within an allowance. */
#ifndef UPEND_GROUP_KNOWN_NAMES_H
#define UPEND_GROUP_KNOWN_NAMES_H
#include "base/sorter.h"
#include "base/stash.h"
#include <stdio.h>

/* Starts zeroed. Set `allowance`, add the names, and seal it. Then threads may search it at once. */
struct known_names {
    struct allowance allowance;
    uint64_t count; /* Of distinct names, once it is sealed. */

    struct sorter sorter;
    uint64_t added_count, max_bytes;
    size_t longest_bytes; /* Longer text is not hashed, as a key may have as many endings as bytes. */
    struct buffer key, value, alias;

    struct stash entries;
    unsigned bucket_bits;
    uint64_t *bucket_starts;
};

/* A name that is already known keeps its place. */
UPEND_MUST_CHECK enum upend_status known_names_add(struct known_names *known, struct span name,
                                                   struct upend_error *err);

/* Reads one name a line, in the form of `_DOCUMENTS`. */
UPEND_MUST_CHECK enum upend_status known_names_read(struct known_names *known, FILE *file, const char *path,
                                                    struct upend_error *err);

/* The crew must be idle. */
UPEND_MUST_CHECK enum upend_status known_names_seal(struct known_names *known, struct crew *crew,
                                                    struct upend_error *err);

size_t known_names_held_bytes(const struct known_names *known);
void known_names_free(struct known_names *known);

/* One per thread. Set `known` and zero the rest; free the window's buffer. */
struct name_finder {
    const struct known_names *known;
    struct stash_window window;
    enum upend_status status; /* Once a read has failed, nothing is found. */
    struct upend_error failure;
};

struct known_name {
    uint64_t rank;  /* Rises with the names' order. 0 for a name that is not known. */
    uint64_t place; /* Of its bytes among the entries. */
    size_t size;
};

/* How many known names the text can stand for, and one of them in *name. */
unsigned known_names_find(struct name_finder *finder, struct span text, bool is_json,
                          struct known_name *name);

/* Padded, and valid until the finder's next use. */
UPEND_MUST_CHECK static inline enum upend_status known_name_text(struct name_finder *finder,
                                                                 struct known_name name, struct span *text,
                                                                 struct upend_error *err)
{
    return stash_view(&finder->known->entries, &finder->window, name.place, name.size, text, err);
}

#endif
