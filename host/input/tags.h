/* The syntax of a tag in HTML and SGML, and what HTML's elements mean for the text around them. */
#ifndef UPEND_INPUT_TAGS_H
#define UPEND_INPUT_TAGS_H
#include "input/byte_masks.h"
#include "input/syntax.h"

struct tag {
    struct span name, attributes;
    bool is_end;   /* </name> */
    bool is_empty; /* <name/> */
};

enum tag_kind {
    TAG_UNKNOWN,
    TAG_INLINE,
    TAG_BLOCK,    /* It separates words. */
    TAG_TEMPLATE, /* Its markup is not shown. */
    TAG_PLAINTEXT,
    /* The contents of the rest hold no tags. */
    TAG_SCRIPT,
    TAG_STYLE,
    TAG_IFRAME,
    TAG_NOEMBED,
    TAG_NOFRAMES,
    TAG_TITLE, /* From here on, they are shown. */
    TAG_TEXTAREA,
    TAG_XMP,
    TAG_KIND_COUNT
};

static inline bool ends_tag_name(uint8_t byte)
{
    return is_ascii_space(byte) || byte == '/' || byte == '>';
}

/* Whether padded `text` begins with `start`, such as "</doc", in any case and as a whole name. */
static inline bool tag_begins(struct span text, const char *start)
{
    const size_t size = strlen(start);
    return text.size > size && ends_tag_name(text.data[size]) && span_starts_folded(text, start);
}

/* Padded `text` from its first start or end tag of that name on; absent if there is none. The name is short
 * and ends in a letter. */
struct span tag_find(struct span text, struct span name);

/* Reads the tag whose '<' is at `at`, in padded text. Returns its end, or NULL if `end` comes first. */
const uint8_t *tag_read(const uint8_t *at, const uint8_t *end, struct tag *tag);

/* The first value of that name, as written; absent if there is none. */
struct span tag_attribute(const struct tag *tag, const char *name);

/* Call once before tag_kind. Thread-safe. */
void tag_kinds_prepare(void);

/* `name` is padded and not empty. */
enum tag_kind tag_kind(struct span name);

#endif
