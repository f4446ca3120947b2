#include "search/snippet.h"

#include "base/utf8.h"
#include "search/one_line.h"

enum {
    SNIPPET_BYTES = 200,
    MARKED_BYTES = 150,   /* The marks of a passage end within this, so that there is room for context. */
    STEP_BYTES = 8192,    /* The text that comes to the window at a time. */
    CONTEXT_BYTES = 1024, /* What the window has on each side of a passage. */
    /* Once there is a mark, a better passage is sought only this far, so that a huge hit takes no longer. */
    PATIENCE_BYTES = 1 << 16,
};

#define ELLIPSIS SPAN_LITERAL("\u2026")

/* Stops stored_read. It never leaves this file. */
#define STATUS_SATISFIED UPEND_ERR_CANCELLED

static void drop_front(struct buffer *buffer, size_t size)
{
    buffer->size -= size;
    if (size)
        memmove(buffer->data, buffer->data + size, buffer->size);
}

static bool ends_sentence(struct span text)
{
    static const char *const endings[] = {". ", "? ", "! ", "\u3002", "\uff1f", "\uff01"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (span_ends_with(text, span_of(endings[i])))
            return true;
    return false;
}

/* The start of the sentence that holds `marked`, if there is room for it; else of a word. */
static size_t choose_start(const struct snippet_maker *maker, struct mark marked, bool *is_sentence)
{
    const struct span text = buffer_span(&maker->window);
    const size_t room = SNIPPET_BYTES - min_u64(marked.end - marked.start, SNIPPET_BYTES);
    *is_sentence = true;
    for (size_t at = marked.start; marked.start - at <= room * 3 / 4; at--) {
        if (at ? ends_sentence(span_head(text, at)) : maker->is_at_start)
            return at;
        if (!at)
            break;
    }
    *is_sentence = false;
    const size_t lead = room - min_u64(room * 2 / 3, text.size - marked.end);
    const size_t first = utf8_align(text, marked.start - min_u64(marked.start, lead));
    const uint8_t *space = memchr(text.data + first, ' ', marked.start - first);
    *is_sentence = !first && maker->is_at_start;
    return space && !*is_sentence ? (size_t)(space - text.data) + 1 : first;
}

static size_t choose_end(struct span text, size_t start, size_t marked_end)
{
    const size_t last = utf8_align(text, min_u64(text.size, start + SNIPPET_BYTES));
    const size_t first = clamp_u64(marked_end, last - min_u64(last - start, SNIPPET_BYTES / 4), last);
    const uint8_t *space = last < text.size ? memrchr(text.data + first, ' ', last + 1 - first) : NULL;
    return space ? (size_t)(space - text.data) : last;
}

static void add_highlight(struct buffer *highlights, struct upend_highlight next)
{
    const size_t count = BUFFER_COUNT(highlights, struct upend_highlight);
    struct upend_highlight *last =
        count ? BUFFER_ITEMS(highlights, struct upend_highlight) + count - 1 : NULL;
    if (last && next.start <= last->end)
        last->end = max_u64(last->end, next.end);
    else
        buffer_append(highlights, &next, sizeof next);
}

/* Makes the passage around `marked` the result. */
static void keep_passage(struct snippet_maker *maker, struct mark marked)
{
    const struct span text = buffer_span(&maker->window);
    bool is_sentence;
    const size_t start = choose_start(maker, marked, &is_sentence), end = choose_end(text, start, marked.end);
    maker->text.size = maker->highlights.size = 0;
    if (!is_sentence)
        buffer_append_span(&maker->text, ELLIPSIS);
    const size_t shift = maker->text.size - start;
    buffer_append(&maker->text, text.data + start, end - start);
    if (end < text.size)
        buffer_append_span(&maker->text, ELLIPSIS);

    const struct mark *marks = BUFFER_ITEMS(&maker->marker.marks, struct mark);
    for (size_t i = 0; i < BUFFER_COUNT(&maker->marker.marks, struct mark) && marks[i].start < end; i++)
        if (marks[i].end > start)
            add_highlight(&maker->highlights, (struct upend_highlight){max_u64(marks[i].start, start) + shift,
                                                                       min_u64(marks[i].end, end) + shift});
}

/* A target adds its weight, and an eighth of it for its second mark. */
static double worth(const struct target *target, size_t tally)
{
    return tally == 0 ? target->weight : tally == 1 ? target->weight / 8 : 0;
}

/* Judges the passages that begin in the window before `limit`. Returns whether one has every target. */
static bool judge_passages(struct snippet_maker *maker, size_t limit)
{
    const struct marker *marker = &maker->marker;
    const struct mark *marks = BUFFER_ITEMS(&marker->marks, struct mark);
    const struct target *targets = BUFFER_ITEMS(&marker->targets, struct target);
    const size_t count = BUFFER_COUNT(&marker->marks, struct mark);
    size_t *tallies = BUFFER_ITEMS(&maker->tallies, size_t), distinct = 0;
    struct mark best = {0};
    bool is_complete = false;
    double score = 0;
    for (size_t first = 0, end = 0; first < count; first++) {
        for (; end == first || (end < count && marks[end].end - marks[first].start <= MARKED_BYTES); end++) {
            const size_t target = marks[end].target;
            distinct += !tallies[target];
            score += worth(&targets[target], tallies[target]++);
        }
        if (marks[first].start >= maker->passed_bytes && marks[first].start < limit) {
            is_complete |= distinct == BUFFER_COUNT(&marker->targets, struct target);
            if (score > maker->best_score + 1e-6) { /* By more than the sum's rounding. */
                maker->best_score = score;
                best = (struct mark){marks[first].start, max_u64(marks[first].end, marks[end - 1].end), 0};
            }
        }
        const size_t target = marks[first].target;
        score -= worth(&targets[target], --tallies[target]);
        distinct -= !tallies[target];
    }
    if (best.end || !maker->text.size) /* Until there is a mark, the document's start stands in. */
        keep_passage(maker, best);
    return is_complete || !marker->targets.size;
}

/* The first place at or after `from` where no token is cut, unless that is far. */
static size_t find_cut(const struct snippet_maker *maker, size_t from)
{
    const struct span text = buffer_span(&maker->window);
    const size_t cut = analyzer_next_cut(maker->marker.terms.maker.analyzer, text, from);
    return cut - from < CONTEXT_BYTES ? cut : utf8_align(text, from);
}

static enum upend_status search_window(struct snippet_maker *maker, bool is_last, struct upend_error *err)
{
    struct buffer *window = &maker->window;
    drop_front(&maker->raw, one_line_append(window, buffer_span(&maker->raw), is_last));
    TRY(buffer_check(&maker->raw, "the snippets", err));
    TRY(buffer_check(window, "the snippets", err));
    if (!is_last && window->size < maker->passed_bytes + 3 * CONTEXT_BYTES)
        return UPEND_OK;
    if (is_last && span_ends_with(buffer_span(window), SPAN_LITERAL(" ")))
        window->size--;

    const size_t limit = is_last ? window->size : window->size - CONTEXT_BYTES;
    TRY(marker_find(&maker->marker, buffer_span(window), err));
    if (judge_passages(maker, limit) || is_last)
        return STATUS_SATISFIED;
    if (maker->best_score > 0 && (maker->searched_bytes += limit - maker->passed_bytes) > PATIENCE_BYTES)
        return STATUS_SATISFIED;
    const size_t cut = find_cut(maker, limit - CONTEXT_BYTES);
    drop_front(window, cut);
    maker->passed_bytes = limit - cut;
    maker->is_at_start = false;
    return UPEND_OK;
}

/* Parts end with stored blocks, which depend on how the index was built. So steps go by the document alone.
 */
static enum upend_status take_part(void *context, struct span part, struct upend_error *err)
{
    struct snippet_maker *maker = context;
    for (size_t size; part.size; part = span_after(part, size)) {
        size = min_u64(part.size, STEP_BYTES - maker->step_bytes);
        buffer_append_span(&maker->raw, span_head(part, size));
        maker->step_bytes = (maker->step_bytes + size) % STEP_BYTES;
        if (!maker->step_bytes)
            TRY(search_window(maker, false, err));
    }
    return UPEND_OK;
}

enum upend_status snippet_make(struct snippet_maker *maker, const struct segment *segment, uint32_t document,
                               struct upend_error *err)
{
    maker->raw.size = maker->window.size = maker->text.size = maker->highlights.size = 0;
    maker->step_bytes = maker->passed_bytes = maker->searched_bytes = 0;
    maker->best_score = 0;
    maker->is_at_start = true;
    const size_t tally_bytes = BUFFER_COUNT(&maker->marker.targets, struct target) * sizeof(size_t);
    if (!buffer_reserve(&maker->tallies, tally_bytes))
        return FAIL_MEMORY(err, "the snippets");
    memset(maker->tallies.data, 0, tally_bytes);

    enum upend_status status = stored_read(&maker->stored, segment, document, take_part, maker, err);
    if (status == UPEND_OK)
        status = search_window(maker, true, err);
    if (status != STATUS_SATISFIED)
        return status;
    TRY(buffer_check(&maker->text, "the snippets", err));
    return buffer_check(&maker->highlights, "the snippets", err);
}

void snippet_maker_free(struct snippet_maker *maker)
{
    marker_free(&maker->marker);
    stored_block_free(&maker->stored.block);
    struct buffer *buffers[] = {&maker->raw, &maker->window, &maker->tallies, &maker->text,
                                &maker->highlights};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
}
