/* Cuts runs of Han characters into the words that jieba 0.42 finds, in its precise mode with its HMM. */
#ifndef UPEND_CHINESE_CHINESE_H
#define UPEND_CHINESE_CHINESE_H
#include "base/buffer.h"

/* jieba joins only these characters. It leaves every other Han character alone. */
enum { CHINESE_FIRST_CHARACTER = 0x4e00, CHINESE_LAST_CHARACTER = 0x9fd5 };

/* A run is a longest stretch of these. Any character of a run can change the cuts in all of it. */
static inline bool chinese_is_in_run(int32_t character)
{
    return character >= CHINESE_FIRST_CHARACTER && character <= CHINESE_LAST_CHARACTER;
}

/* Names jieba's tables by a checksum, as in "jieba-0123456789abcdef". */
const char *chinese_version(void);

/* jieba's dictionary with a user's words. Immutable, so threads share it. */
struct chinese;

/* `user_words` is a user dictionary as padded UTF-8 without a byte-order mark. It may be empty or
 * absent, and is not kept. A bad line gives UPEND_ERR_INPUT and "NAME:LINE: cause". On failure,
 * *out is NULL. */
UPEND_MUST_CHECK enum upend_status chinese_open(struct span user_words, const char *name,
                                                struct chinese **out, struct upend_error *err);

/* Accepts NULL. */
void chinese_close(struct chinese *chinese);

/* Bit i of each mask stands for byte i of a block of 64. */
struct chinese_block {
    uint64_t words; /* The byte is in a run. */
    uint64_t edges; /* A word begins at this byte, or ends just before it. */
};

/* One per thread. Starts zeroed. It grows to about twice the longest text. */
struct chinese_cutter {
    struct buffer blocks;
    struct buffer letters;
    const struct cutter_leaves *leaves;
};

/* Cuts all runs in `text`, which is valid, padded UTF-8. Many runs at once are faster than one at a
 * time. Returns text.size / 64 + 1 blocks, which last until the next call, or NULL when memory is short. */
const struct chinese_block *chinese_cut(const struct chinese *chinese, struct chinese_cutter *cutter,
                                        struct span text);

void chinese_cutter_free(struct chinese_cutter *cutter);

#endif
