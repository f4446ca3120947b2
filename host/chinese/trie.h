/* A double-array trie from words to numbers. A node's child for a letter is in slot base + letter.
 * No two nodes share a base, so the letter stored in that slot proves whose child it is. */
#ifndef UPEND_CHINESE_TRIE_H
#define UPEND_CHINESE_TRIE_H
#include "base/string_sort.h"
#include "chinese/alphabet.h"

enum {
    VALUE_NONE,  /* No word ends here. */
    VALUE_BREAK, /* Of LETTER_BREAK, which is a word by itself in every trie. */
    VALUE_FIRST_WORD,

    LEAF_BASE = 0,
    ROOT_BASE = 1,
    LETTER_BITS = 15,
    LETTER_MASK = (1 << LETTER_BITS) - 1, /* No letter is this large, so it marks an empty slot. */
};

/* A slot packs a letter, a base and a value, from its lowest bit, into as few bytes as will do. */
struct trie_shape {
    uint32_t slot_bytes;
    uint32_t base_mask;
    uint32_t value_shift;
    uint32_t value_mask;
};

struct trie {
    const uint8_t *slots; /* Padded. */
    struct trie_shape shape;
};

struct node {
    uint32_t base;
    uint32_t value;
};

#define TRIE_ROOT ((struct node){ROOT_BASE, VALUE_NONE})

static inline uint32_t trie_offset(const struct trie *trie, uint32_t base, uint32_t letter)
{
    return (base + letter) * trie->shape.slot_bytes;
}

static inline struct node trie_unpack(const struct trie *trie, uint64_t slot, uint32_t letter)
{
    const uint32_t is_child = -(uint32_t)(((uint32_t)slot & LETTER_MASK) == letter);
    return (struct node){(uint32_t)(slot >> LETTER_BITS) & trie->shape.base_mask & is_child,
                         (uint32_t)(slot >> trie->shape.value_shift) & trie->shape.value_mask & is_child};
}

/* A missing child is a leaf without a value. */
static inline struct node trie_step(const struct trie *trie, uint32_t base, uint32_t letter)
{
    return trie_unpack(trie, load_u64(trie->slots + trie_offset(trie, base, letter)), letter);
}

/* `words` holds a sort_item for each of some distinct runs, with its value, and is reordered. The
 * slots go into the empty buffer `slots`, which the trie borrows. */
UPEND_MUST_CHECK enum upend_status trie_build(const struct alphabet *alphabet, struct buffer *words,
                                              struct buffer *slots, struct trie *trie,
                                              struct upend_error *err);

#endif
