/* How terms, names and counts are written in each style. */
#ifndef UPEND_OUTPUT_STYLE_H
#define UPEND_OUTPUT_STYLE_H
#include "base/buffer.h"
#include "base/decimal.h"
#include "upend/text.h"

/* Copied whole, whatever its size. */
struct glue {
    uint8_t bytes[15];
    uint8_t size;
};

/* A line is: opening TERM after_term, then NAME after_name COUNT for each posting with `between`
 * in between, then closing. A line of counts has one posting. */
struct line_shape {
    struct glue opening, after_term, after_name, between, closing;
    bool is_json;
    bool key_holds_name; /* The key is TERM after_term NAME. */
};

const struct line_shape *line_shape_of(enum upend_style style, enum upend_text_stage stage);
const char *style_name(enum upend_style style);

static inline struct span glue_span(const struct glue *glue)
{
    return (struct span){glue->bytes, glue->size};
}

static inline uint8_t *glue_put(uint8_t *out, const struct glue *glue)
{
    memcpy(out, glue, sizeof *glue);
    return out + glue->size;
}

/* Appends text for use between JSON quotes. A byte that is not UTF-8 becomes \udcXX, which
 * Python's "surrogateescape" turns back into that byte. */
void append_json_text(struct buffer *out, struct span text);

/* Appends a document's name as the shape writes it. */
void append_name(struct buffer *out, const struct line_shape *shape, struct span name);

/* A name in `_DOCUMENTS` is escaped as in the text styles, and its backslashes are doubled, so
 * that it can be restored. Unescaping works in place and returns the new size. */
void append_listed_name(struct buffer *out, struct span name);
size_t unescape_listed_name(uint8_t *text, size_t size);

static inline void append_glue(struct buffer *out, const struct glue *glue)
{
    uint8_t *at = buffer_reserve(out, sizeof *glue);
    if (at)
        buffer_commit(out, glue_put(at, glue));
}

/* `term` is padded. */
static inline void line_open(struct buffer *out, const struct line_shape *shape, struct span term)
{
    append_glue(out, &shape->opening);
    (shape->is_json ? append_json_text : buffer_append_padded)(out, term);
    append_glue(out, &shape->after_term);
}

/* `name` is padded, and as append_name wrote it. `before` is no_glue for the first posting. */
static inline void line_add_posting(struct buffer *out, const struct line_shape *shape,
                                    const struct glue *before, struct span name, uint64_t count)
{
    uint8_t *at = buffer_reserve(out, name.size + 2 * sizeof(struct glue) + DECIMAL_MAX_BYTES);
    if (!at)
        return;
    at = glue_put(at, before);
    memcpy(at, name.data, 16);
    for (size_t done = 16; done < name.size; done += 64)
        memcpy(at + done, name.data + done, 64);
    buffer_commit(out, decimal_put(glue_put(at + name.size, &shape->after_name), count));
}

static inline void line_close(struct buffer *out, const struct line_shape *shape)
{
    append_glue(out, &shape->closing);
}

extern const struct glue no_glue;

#endif
