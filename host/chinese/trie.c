#include "chinese/trie.h"

#include "base/keyed_sort.h"

enum { MAX_BASE_BITS = 28 }; /* A slot's offset fits 32 bits. */

/* A node before it has a slot. Its children are neighbours. */
struct draft {
    uint32_t first_word; /* The sorted words that pass through it. */
    uint32_t end_word;
    uint32_t first_child;
    uint32_t child_count;
    uint16_t depth;
    uint16_t letter;
    struct node node;
};

struct builder {
    struct buffer drafts;     /* The root first. */
    struct buffer order;      /* struct keyed: the inner nodes, those with the most children first. */
    struct buffer used_slots; /* Bits. */
    struct buffer used_bases;
    uint32_t max_base;
    uint32_t max_value;
};

static void draft_children(struct builder *builder, const struct alphabet *alphabet,
                           const struct sort_item *words, size_t number)
{
    struct draft parent = BUFFER_ITEMS(&builder->drafts, struct draft)[number];
    const size_t offset = (size_t)parent.depth * HAN_BYTES;
    uint32_t word = parent.first_word;
    if (word < parent.end_word && words[word].size == offset)
        parent.node.value = words[word++].value;
    parent.first_child = (uint32_t)BUFFER_COUNT(&builder->drafts, struct draft);
    for (; word < parent.end_word; parent.child_count++) {
        struct draft child = {.first_word = word,
                              .depth = parent.depth + 1,
                              .letter = alphabet_letter(alphabet, words[word].data + offset)};
        while (word < parent.end_word && alphabet_letter(alphabet, words[word].data + offset) == child.letter)
            word++;
        child.end_word = word;
        buffer_append(&builder->drafts, &child, sizeof child);
    }
    BUFFER_ITEMS(&builder->drafts, struct draft)[number] = parent;
    builder->max_value = (uint32_t)max_u64(builder->max_value, parent.node.value);
    if (number && parent.child_count)
        keyed_append(&builder->order, LETTER_COUNT - parent.child_count, number);
}

/* Makes a set of bits hold at least `count`. */
static bool bits_extend(struct buffer *bits, size_t count)
{
    const size_t extra_bytes = max_u64(divide_up(count, 8), bits->size) - bits->size;
    uint8_t *end = buffer_reserve(bits, extra_bytes);
    if (end) {
        memset(end, 0, extra_bytes);
        bits->size += extra_bytes;
    }
    return end;
}

static void bits_set(struct buffer *bits, size_t bit)
{
    bits->data[bit / 8] |= (uint8_t)(1 << bit % 8);
}

/* One load of eight bytes holds this many bits from any position. */
enum { BASES_AT_ONCE = 56 };

static uint64_t bits_clear_from(const struct buffer *bits, size_t bit)
{
    return ~load_u64(bits->data + bit / 8) >> bit % 8 & (((uint64_t)1 << BASES_AT_ONCE) - 1);
}

/* The first base from `base` on at which all of the children fit. */
static uint32_t find_base(const struct builder *builder, const struct draft *children, uint32_t count,
                          uint32_t base)
{
    for (;; base += BASES_AT_ONCE) {
        uint64_t fits = bits_clear_from(&builder->used_bases, base);
        for (uint32_t i = 0; i < count && fits; i++)
            fits &= bits_clear_from(&builder->used_slots, base + children[i].letter);
        if (fits)
            return base + (uint32_t)__builtin_ctzll(fits);
    }
}

static bool make_room(struct builder *builder)
{
    /* A base is free at LETTER_COUNT past the greatest, and its children reach as far again. */
    const size_t count = builder->max_base + 2 * (LETTER_COUNT + 64);
    return bits_extend(&builder->used_slots, count) && bits_extend(&builder->used_bases, count);
}

/* Small families fill the gaps that large ones leave. Within one size the search never goes far
 * back, which keeps the time linear. */
static bool place(struct builder *builder)
{
    if (!make_room(builder))
        return false;
    bits_set(&builder->used_bases, LEAF_BASE);
    bits_set(&builder->used_bases, ROOT_BASE);
    for (size_t letter = 0; letter < LETTER_COUNT; letter++)
        bits_set(&builder->used_slots, ROOT_BASE + letter);

    struct draft *drafts = BUFFER_ITEMS(&builder->drafts, struct draft);
    const struct keyed *order = BUFFER_ITEMS(&builder->order, struct keyed);
    drafts[0].node = TRIE_ROOT;
    for (size_t i = 0, from = 0; i < BUFFER_COUNT(&builder->order, struct keyed); i++) {
        struct draft *parent = &drafts[order[i].value];
        const struct draft *children = &drafts[parent->first_child];
        if (i && order[i].key != order[i - 1].key)
            from = 0;
        const uint32_t base = find_base(builder, children, parent->child_count, (uint32_t)from);
        from += (base - from) / 16;
        parent->node.base = base;
        bits_set(&builder->used_bases, base);
        for (uint32_t child = 0; child < parent->child_count; child++)
            bits_set(&builder->used_slots, base + children[child].letter);
        builder->max_base = (uint32_t)max_u64(builder->max_base, base);
        if (!make_room(builder))
            return false;
    }
    return true;
}

static void put_slot(uint8_t *slots, struct trie_shape shape, uint32_t base, uint32_t letter,
                     struct node node)
{
    const uint64_t slot =
        letter | (uint64_t)node.base << LETTER_BITS | (uint64_t)node.value << shape.value_shift;
    memcpy(slots + (size_t)(base + letter) * shape.slot_bytes, &slot, shape.slot_bytes);
}

static enum upend_status pack(const struct builder *builder, struct buffer *slots, struct trie *trie,
                              struct upend_error *err)
{
    const unsigned base_bits = bit_width(builder->max_base), value_bits = bit_width(builder->max_value);
    if (LETTER_BITS + base_bits + value_bits > 64 || base_bits > MAX_BASE_BITS)
        return FAIL(err, UPEND_ERR_INPUT, "the Chinese dictionary has too many words");
    const struct trie_shape shape = {(uint32_t)divide_up(LETTER_BITS + base_bits + value_bits, 8),
                                     (uint32_t)(((uint64_t)1 << base_bits) - 1), LETTER_BITS + base_bits,
                                     (uint32_t)(((uint64_t)1 << value_bits) - 1)};
    const size_t bytes = ((size_t)builder->max_base + LETTER_COUNT) * shape.slot_bytes + sizeof(uint64_t);
    if (!buffer_reserve(slots, bytes))
        return FAIL_MEMORY(err, "the Chinese dictionary");
    memset(slots->data, 0xff, bytes);
    slots->size = bytes;

    put_slot(slots->data, shape, ROOT_BASE, LETTER_BREAK, (struct node){LEAF_BASE, VALUE_BREAK});
    const struct draft *drafts = BUFFER_ITEMS(&builder->drafts, struct draft);
    for (size_t i = 0; i < BUFFER_COUNT(&builder->drafts, struct draft); i++) {
        const struct draft *child = drafts + drafts[i].first_child;
        for (uint32_t left = drafts[i].child_count; left; left--, child++)
            put_slot(slots->data, shape, drafts[i].node.base, child->letter, child->node);
    }
    *trie = (struct trie){slots->data, shape};
    return UPEND_OK;
}

enum upend_status trie_build(const struct alphabet *alphabet, struct buffer *words, struct buffer *slots,
                             struct trie *trie, struct upend_error *err)
{
    const size_t word_count = BUFFER_COUNT(words, struct sort_item);
    if (words->failed || !buffer_reserve(words, words->size))
        return FAIL_MEMORY(err, "the Chinese dictionary");
    struct sort_item *items = BUFFER_ITEMS(words, struct sort_item);
    string_sort_serial(items, items + word_count, word_count);

    struct builder builder = {.max_base = ROOT_BASE, .max_value = VALUE_BREAK};
    buffer_append(&builder.drafts, &(struct draft){.end_word = (uint32_t)word_count}, sizeof(struct draft));
    for (size_t i = 0; i < BUFFER_COUNT(&builder.drafts, struct draft); i++)
        draft_children(&builder, alphabet, items, i);
    keyed_sort(&builder.order);
    const enum upend_status status = !builder.drafts.failed && !builder.order.failed && place(&builder)
                                         ? pack(&builder, slots, trie, err)
                                         : FAIL_MEMORY(err, "the Chinese dictionary");
    buffer_free(&builder.drafts);
    buffer_free(&builder.order);
    buffer_free(&builder.used_slots);
    buffer_free(&builder.used_bases);
    return status;
}
