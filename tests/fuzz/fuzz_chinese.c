/* The input is a user dictionary, then a '|' and a text, or else both at once. The route must be the
 * one that a plain search finds, and a run must be cut alone as it is among the others. */
#include "base/utf8.h"
#include "chinese/route.h"
#include <assert.h>

enum { MAX_LETTERS = 1200 };

static void check_route(const struct chinese *chinese, struct span run)
{
    uint16_t letters[MAX_LETTERS + 1 + ROUTE_SPARE_LETTERS] = {0};
    uint8_t lengths[MAX_LETTERS + 1];
    double scores[MAX_LETTERS + 1];
    const size_t count = min_u64(run.size / HAN_BYTES, MAX_LETTERS);
    for (size_t i = 0; i < count; i++)
        letters[i] = alphabet_letter(&chinese->tables->alphabet, run.data + i * HAN_BYTES);
    route_find(chinese, letters, count + 1, lengths);

    scores[count] = 0;
    for (size_t first = count; first--;) {
        size_t best = 0;
        struct walk walk = walk_begin(chinese);
        scores[first] = chinese->unknown_weight + scores[first + 1];
        for (size_t end = first + 1; end <= count && walk_goes_on(walk); end++) {
            const double weight = chinese->weights[walk_step(chinese, &walk, letters[end - 1])];
            if (weight != WEIGHT_NONE && (!best || weight + scores[end] >= scores[first])) {
                scores[first] = weight + scores[end];
                best = end - first;
            }
        }
        assert(lengths[first] == max_u64(best, 1));
    }
}

static bool is_edge(const struct chinese_block *blocks, size_t at)
{
    return blocks[at / 64].edges >> at % 64 & 1;
}

static void check_text(const struct chinese *chinese, struct span text)
{
    struct chinese_cutter whole = {0}, single = {0};
    const struct chinese_block *blocks = chinese_cut(chinese, &whole, text);
    for (size_t at = 0; at < text.size; at++) {
        const struct span run = {text.data + at, han_run_bytes(span_after(text, at))};
        const struct chinese_block *alone = chinese_cut(chinese, &single, run);
        assert(is_edge(alone, 0) == !!run.size && is_edge(alone, run.size) == !!run.size);
        for (size_t i = 0; i <= run.size; i++) {
            assert(is_edge(blocks, at + i) == is_edge(alone, i));
            assert(!is_edge(alone, i) || i % HAN_BYTES == 0);
            assert((blocks[(at + i) / 64].words >> (at + i) % 64 & 1) == (i < run.size));
        }
        if (run.size)
            check_route(chinese, run);
        at += run.size;
    }
    chinese_cutter_free(&whole);
    chinese_cutter_free(&single);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer words = {0}, text = {0};
    struct span rest = {data, size};
    if (size)
        buffer_append_span(&words, span_split(&rest, '|'));
    buffer_append_span(&text, rest.data ? rest : buffer_span(&words));
    utf8_blank_invalid(text.data, text.size);

    struct chinese *chinese;
    struct upend_error err;
    const enum upend_status status = chinese_open(buffer_span(&words), "words", &chinese, &err);
    assert(status == UPEND_OK || (status == UPEND_ERR_INPUT && strncmp(err.message, "words:", 6) == 0));
    if (status == UPEND_OK)
        check_text(chinese, buffer_span(&text));
    chinese_close(chinese);
    buffer_free(&words);
    buffer_free(&text);
    return 0;
}
