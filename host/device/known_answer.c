#include "device/known_answer.h"

#include "base/numbers.h"
#include "device/opencl.h"
#include "device/shuffler.h"
#include <stdalign.h>

#define COUNTED(term, piece, count) ((uint64_t)(term) << 32 | (piece) << 16 | (count))
#define PLACED(term, position) ((uint64_t)(term) << 32 | (position))

/* Terms whose order depends on every digit of either shape's sort. */
enum { A = 0x00000007, B = 0x00000803, C = 0x00010001, D = 0x7f000000 };

/* Three pieces, the second empty. */
alignas(4096) static const uint32_t terms[] = {C, A, D, A, B, D, A, B, C, B};
alignas(4096) static const uint32_t piece_ends[] = {6, 6, 10};

static const uint64_t counted[] = {COUNTED(A, 0, 2), COUNTED(A, 2, 1), COUNTED(B, 0, 1), COUNTED(B, 2, 2),
                                   COUNTED(C, 0, 1), COUNTED(C, 2, 1), COUNTED(D, 0, 2)};
static const uint64_t placed[] = {PLACED(A, 1), PLACED(A, 3), PLACED(A, 6), PLACED(B, 4), PLACED(B, 7),
                                  PLACED(B, 9), PLACED(C, 0), PLACED(C, 8), PLACED(D, 2), PLACED(D, 5)};
static const uint16_t offsets[] = {1, 3, 0, 4, 1, 3, 0, 2, 2, 5};

struct answer {
    enum shuffle_mode mode;
    const uint64_t *pairs;
    size_t count;
};

static enum upend_status compare(void *device, const struct delivery *delivery, struct upend_error *err)
{
    const struct answer *answer = delivery->tag;
    if (delivery->pair_count == answer->count &&
        memcmp(delivery->pairs, answer->pairs, answer->count * sizeof *answer->pairs) == 0 &&
        (answer->mode != SHUFFLE_LOCATE || memcmp(delivery->offsets, offsets, sizeof offsets) == 0))
        return UPEND_OK;
    return FAIL(err, UPEND_ERR_DEVICE,
                "OpenCL device %s gave a wrong answer to a known problem; " DEVICE_ADVICE,
                device_name(device));
}

static enum upend_status ask(struct shuffler *shuffler, struct answer *answer, struct upend_error *err)
{
    const struct shuffle_batch batch = {
        .mode = answer->mode,
        .terms = terms,
        .token_count = COUNT_OF(terms),
        .term_limit = D + 1,
        .piece_ends = piece_ends,
        .piece_count = COUNT_OF(piece_ends),
        .tag = answer,
    };
    TRY(shuffler_submit(shuffler, &batch, err));
    return shuffler_drain(shuffler, err);
}

enum upend_status known_answer_check(struct device *device, struct upend_error *err)
{
    struct shuffler *shuffler;
    TRY(shuffler_create(device, COUNT_OF(terms), compare, device, &shuffler, err));
    /* Locating runs every kernel that counting does. */
    enum upend_status status =
        ask(shuffler, &(struct answer){SHUFFLE_LOCATE, counted, COUNT_OF(counted)}, err);
    if (status == UPEND_OK)
        status = ask(shuffler, &(struct answer){SHUFFLE_SORT, placed, COUNT_OF(placed)}, err);
    shuffler_destroy(shuffler);
    return status;
}
