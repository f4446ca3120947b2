/* Random text that is hard on an analyzer. */
#ifndef UPEND_TESTS_ENGINE_PROSE_H
#define UPEND_TESTS_ENGINE_PROSE_H
#include "base/buffer.h"

struct prose {
    uint64_t random;
    uint64_t vocabulary;  /* Words to draw from, the first ones most often. */
    bool has_line_breaks; /* And tabs. */
    bool has_nuls;
};

/* Appends valid UTF-8 that begins with a letter. */
void prose_append(struct prose *prose, size_t word_count, struct buffer *text);

/* Appends one token whose size, as written or as folded, is near the limit or far past it. */
void prose_append_long_token(struct prose *prose, struct buffer *text);

/* Appends bytes that are invalid whatever valid text surrounds them. */
void prose_append_invalid(struct prose *prose, struct buffer *text);

void append_repeated(struct buffer *text, const char *piece, size_t count);

#endif
