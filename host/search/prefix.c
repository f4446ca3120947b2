#include "search/prefix.h"

#include "base/keyed_sort.h"

enum { DRAIN_WORDS = 64 };

static uint64_t *zeroed_words(struct buffer *buffer, size_t count)
{
    const size_t missing = 8 * count > buffer->size ? 8 * count - buffer->size : 0;
    uint8_t *end = buffer_reserve(buffer, missing);
    if (!end)
        return NULL;
    memset(end, 0, missing);
    buffer->size += missing;
    return BUFFER_ITEMS(buffer, uint64_t);
}

/* One walk over the prefix's terms, for a window of documents. */
struct pass {
    struct prefix_merger *merger;
    struct list_context *context;
    struct table_reader *terms;
    struct span prefix;
    struct window window;
    uint64_t *counts, *bits;
};

/* Takes a block whose counts are decoded. */
typedef void block_fn(const struct pass *pass, struct term_cursor *cursor);

static void add_counts(const struct pass *pass, struct term_cursor *cursor)
{
    const struct posting_block *block = &cursor->block;
    const struct window window = pass->window;
    for (size_t i = 0, count = block->count; i < count; i++) {
        const uint32_t at = block->documents[i] - window.first;
        if (at < window.end - window.first) {
            pass->counts[at] += block->counts[i];
            pass->bits[at / 64] |= (uint64_t)1 << at % 64;
        }
    }
}

static void add_places(const struct pass *pass, struct term_cursor *cursor)
{
    const struct posting_block *block = &cursor->block;
    struct positions_decoder positions;
    if (!term_cursor_positions(cursor, &positions))
        return;
    for (size_t i = 0; i < block->count && block->documents[i] < pass->window.end && !positions.cursor.failed;
         i++) {
        if (block->documents[i] < pass->window.first) {
            positions_skip(&positions, block->counts[i]);
            continue;
        }
        uint64_t position, next = 0;
        for (uint64_t left = block->counts[i]; left && positions_read(&positions, &next, &position, 1);
             left--)
            keyed_append(&pass->merger->places, position, block->documents[i]);
    }
    if (positions.cursor.failed)
        context_fail(pass->context, "positions");
}

ALWAYS_INLINE enum upend_status each_block(const struct pass *pass, block_fn *take)
{
    struct list_context *context = pass->context;
    struct table_reader *terms = pass->terms;
    TRY(table_seek_term(terms, pass->prefix, context->err));
    while (terms->has_entry && span_starts_with(buffer_span(&terms->key), pass->prefix)) {
        struct term_cursor cursor;
        term_cursor_open(&cursor, context,
                         (struct term_list){terms->unchecked_value, false, context->segment->has_positions});
        for (uint32_t next = pass->window.first;
             next < pass->window.end && term_cursor_seek(&cursor, next) && term_cursor_counts(&cursor);
             next = cursor.block.documents[cursor.block.count - 1] + 1)
            take(pass, &cursor);
        TRY(context->status);
        TRY(table_next(terms, context->err));
    }
    return UPEND_OK;
}

static void encode_counts(const struct pass *pass)
{
    for (size_t word = 0; 64 * word < pass->window.end - pass->window.first; word += DRAIN_WORDS) {
        uint32_t found[64 * DRAIN_WORDS + SPARE_ITEMS];
        const size_t count =
            pass->context->loops->drain(pass->bits + word, DRAIN_WORDS, (uint32_t)(64 * word), found);
        for (size_t i = 0; i < count; i++) {
            list_add(&pass->merger->encoder, pass->window.first + found[i],
                     max_u64(pass->counts[found[i]], 1));
            pass->counts[found[i]] = 0;
        }
    }
}

static enum upend_status encode_places(const struct pass *pass)
{
    struct buffer *places = &pass->merger->places;
    places->size = 0;
    TRY(each_block(pass, add_places));
    const size_t count = BUFFER_COUNT(places, struct keyed);
    keyed_sort(places);
    struct keyed *items = BUFFER_ITEMS(places, struct keyed);
    for (size_t i = 0; i < count; i++)
        items[i] = (struct keyed){items[i].value, items[i].key};
    keyed_sort(places);
    items = BUFFER_ITEMS(places, struct keyed);
    for (size_t i = 0; i < count; i++) {
        list_add(&pass->merger->encoder, (uint32_t)items[i].key, 1);
        list_add_positions(&pass->merger->encoder, &items[i].value, 1);
    }
    return buffer_check(places, "a prefix", pass->context->err);
}

/* The counts tell how many documents' positions can be sorted at a time. */
static enum upend_status encode_positions(const struct pass *pass)
{
    struct pass part = *pass;
    for (part.window.end = part.window.first; part.window.end < pass->window.end;) {
        uint64_t total = 0;
        for (part.window.first = part.window.end;
             part.window.end < pass->window.end && total <= pass->merger->pass_documents / 4;)
            total += pass->counts[part.window.end++ - pass->window.first];
        if (total)
            TRY(encode_places(&part));
    }
    return UPEND_OK;
}

enum upend_status prefix_merge(struct prefix_merger *merger, struct list_context *context,
                               struct table_reader *terms, struct span prefix, struct term_list *list)
{
    const uint64_t documents = context->segment->footer.totals.documents;
    const uint64_t step = min_u64(documents, merger->pass_documents);
    struct pass pass = {.merger = merger, .context = context, .terms = terms, .prefix = prefix};
    merger->encoder.has_positions = list->has_positions;
    enum upend_status status = UPEND_OK;
    for (uint64_t first = 0; first < documents && status == UPEND_OK; first += step) {
        pass.window = (struct window){(uint32_t)first, (uint32_t)min_u64(first + step, documents)};
        pass.counts = zeroed_words(&merger->counts, step);
        pass.bits = zeroed_words(&merger->bits, step / 64 + DRAIN_WORDS);
        status =
            pass.counts && pass.bits ? each_block(&pass, add_counts) : FAIL_MEMORY(context->err, "a prefix");
        if (status == UPEND_OK && !list->has_positions) {
            encode_counts(&pass);
            continue;
        }
        if (status == UPEND_OK)
            status = encode_positions(&pass);
        merger->counts.size = merger->bits.size = 0;
    }
    list_finish(&merger->encoder, &list->bytes);
    return status == UPEND_OK ? buffer_check(&merger->encoder.list, "a prefix", context->err) : status;
}

void prefix_merger_free(struct prefix_merger *merger)
{
    buffer_free(&merger->counts);
    buffer_free(&merger->bits);
    buffer_free(&merger->places);
    list_encoder_free(&merger->encoder);
}
