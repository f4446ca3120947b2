#include "input/entities.h"

#include "base/utf8.h"
#include "input/byte_masks.h"
#include "input/syntax.h"
#include <pthread.h>

enum { NAME_MAX_BYTES = 31, BARE_NAME_MAX_BYTES = 6, LAST_CHARACTER = 0x10ffff, SLOT_BITS = 13 };

static const struct entity {
    char name[NAME_MAX_BYTES + 1];
    uint32_t character;
    uint16_t second;  /* Or 0. */
    bool may_be_bare; /* Without its semicolon. */
} entities[] = {
#include "input/entities.inc"
};

/* A hash table of positions in `entities`, from 1. */
static uint16_t slots[1 << SLOT_BITS];

static bool has_name(const struct entity *entity, uint64_t start, struct span name)
{
    return load_u64((const uint8_t *)entity->name) == start && !entity->name[name.size] &&
           (name.size <= sizeof start || memcmp(entity->name, name.data, name.size) == 0);
}

/* The slot of a padded name, or the free one where it would be. */
static uint16_t *slot_of(struct span name)
{
    const uint64_t start = load_u64(name.data) & mask_of_first(8 * min_u64(name.size, sizeof start));
    size_t at = (start + name.data[name.size - 1]) * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS);
    while (slots[at] && !has_name(&entities[slots[at] - 1], start, name))
        at = (at + 1) % COUNT_OF(slots);
    return &slots[at];
}

static void fill_slots(void)
{
    for (size_t i = 0; i < COUNT_OF(entities); i++)
        *slot_of(span_of(entities[i].name)) = (uint16_t)(i + 1);
}

void entities_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_slots);
}

static const struct entity *find_entity(struct span name)
{
    const size_t position = *slot_of(name);
    return position ? &entities[position - 1] : NULL;
}

static void put(uint32_t character, uint8_t **out)
{
    size_t size = 0;
    U8_APPEND_UNSAFE(*out, size, character);
    *out += size;
}

static size_t decode_name(struct span text, bool is_strict, uint8_t **out)
{
    size_t size = 0;
    while (size < min_u64(text.size, NAME_MAX_BYTES) && is_ascii_alphanumeric(text.data[size]))
        size++;
    const struct entity *entity =
        size && size < text.size && text.data[size] == ';' ? find_entity(span_head(text, size)) : NULL;
    if (entity) {
        put(entity->character, out);
        if (entity->second)
            put(entity->second, out);
        return size + 1;
    }
    for (size = is_strict ? 0 : min_u64(size, BARE_NAME_MAX_BYTES); size > 1; size--) {
        entity = find_entity(span_head(text, size));
        if (entity && entity->may_be_bare) {
            put(entity->character, out);
            return size;
        }
    }
    return 0;
}

static uint32_t character_of_number(uint64_t number)
{
    /* Pages that number a C1 control mean that byte of windows-1252. */
    static const uint16_t windows[32] = {0x20ac, 0x81,   0x201a, 0x192,  0x201e, 0x2026, 0x2020, 0x2021,
                                         0x2c6,  0x2030, 0x160,  0x2039, 0x152,  0x8d,   0x17d,  0x8f,
                                         0x90,   0x2018, 0x2019, 0x201c, 0x201d, 0x2022, 0x2013, 0x2014,
                                         0x2dc,  0x2122, 0x161,  0x203a, 0x153,  0x9d,   0x17e,  0x178};
    if (!number || number > LAST_CHARACTER || U_IS_SURROGATE((uint32_t)number))
        return 0xfffd;
    return number - 0x80 < COUNT_OF(windows) ? windows[number - 0x80] : (uint32_t)number;
}

static size_t decode_number(struct span text, uint8_t **out)
{
    const bool is_hex = text.size > 1 && (text.data[1] | 0x20) == 'x';
    const size_t first = 1 + is_hex;
    uint64_t number;
    const size_t at = first + read_digits(span_after(text, first), is_hex ? 16 : 10, &number);
    if (at == first)
        return 0;
    put(character_of_number(number), out);
    return at + (at < text.size && text.data[at] == ';');
}

size_t entity_decode(struct span text, bool is_strict, uint8_t **out)
{
    /* Nearly all references are these, which are quicker to try than to look up. */
    static const struct {
        char name[8];
        uint8_t size, character;
    } usual[] = {{"gt;", 3, '>'}, {"lt;", 3, '<'}, {"amp;", 4, '&'}, {"quot;", 5, '"'}, {"nbsp;", 5, 0xa0}};
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        if (text.size >= usual[i].size &&
            (load_u64(text.data) & mask_of_first(8 * usual[i].size)) == load_u64(usual[i].name)) {
            put(usual[i].character, out);
            return usual[i].size;
        }
    }
    return text.size && text.data[0] == '#' ? decode_number(text, out) : decode_name(text, is_strict, out);
}
