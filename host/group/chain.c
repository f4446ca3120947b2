#include "group/chain.h"

#include "base/numbers.h"
#include "base/utf8.h"
#include "group/call.h"
#include "input/byte_masks.h"
#include "text/terms.h"
#include <stdlib.h>

struct step_state {
    struct matcher matcher;
    struct buffer value;
    struct term_reader *terms;
};

struct pass {
    struct chain *chain;
    pair_sink_fn *sink;
    void *context;
    struct upend_error *err;
};

static inline bool is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t';
}

/* Takes the next field off *rest. False if none is left. */
static inline bool take_field(struct span delimiter, struct span *rest, struct span *field)
{
    if (!rest->data)
        return false;
    const uint8_t *start = rest->data, *end = start + rest->size;
    if (delimiter.data) {
        const uint8_t *found = delimiter.size == 1
                                   ? memchr(start, *delimiter.data, rest->size)
                                   : memmem(start, rest->size, delimiter.data, delimiter.size);
        *field = span_head(*rest, (size_t)((found ? found : end) - start));
        *rest = found ? span_after(*rest, field->size + delimiter.size) : (struct span){0};
        return true;
    }
    while (start < end && is_blank(*start))
        start++;
    *field = (struct span){start, (size_t)(find_either(start, end, ' ', '\t') - start)};
    *rest = (struct span){start + field->size, (size_t)(end - start) - field->size};
    return field->size > 0;
}

static enum upend_status split_fields(const struct pass *pass, const struct step *step, struct pair *pair)
{
    const struct span delimiter = pass->chain->plan->delimiter;
    const int needed = step->key_number > step->value_number ? step->key_number : step->value_number;
    struct span rest = pair->value, field;
    for (int found = 0; found < needed; found++) {
        if (!take_field(delimiter, &rest, &field)) {
            pass->chain->is_line_skip = true;
            return FAIL(pass->err, UPEND_ERR_INPUT, "'%s' needs %d fields and finds %d%s", step->text, needed,
                        found, delimiter.data ? "" : "; --delimiter splits at something other than blanks");
        }
        if (found + 1 == step->key_number)
            pair->key = field;
        if (found + 1 == step->value_number)
            pair->value = field;
    }
    return UPEND_OK;
}

static enum upend_status match(const struct pass *pass, const struct step *step, struct matcher *matcher,
                               struct pair *pair)
{
    const struct span subject = pair->value;
    bool matches;
    TRY(regex_match(&step->regex, matcher, subject, &matches, pass->err));
    if (!matches) {
        pass->chain->is_line_skip = true;
        return FAIL(pass->err, UPEND_ERR_INPUT,
                    "no match for '%.500s'; a keep step before it would filter such lines", step->text);
    }
    if (step->key_number >= 0)
        pair->key = matcher_group(matcher, subject, step->key_number);
    if (step->value_number >= 0)
        pair->value = matcher_group(matcher, subject, step->value_number);
    return UPEND_OK;
}

static enum upend_status run_from(const struct pass *pass, size_t position, struct pair pair);

static enum upend_status split_words(const struct pass *pass, size_t position, struct span text)
{
    const struct chain *chain = pass->chain;
    struct step_state *state = &chain->states[position];
    if (!state->terms) {
        state->terms = calloc(1, sizeof *state->terms);
        if (!state->terms)
            return FAIL_MEMORY(pass->err, "the steps");
        term_reader_init(state->terms, &chain->plan->analyzer);
    }
    if (!utf8_is_ascii(text) && utf8_valid_bytes(text) < text.size) {
        if (!chain->plan->separates_invalid_bytes)
            return FAIL(pass->err, UPEND_ERR_INPUT,
                        "words needs valid UTF-8; name the file's encoding with --encoding, "
                        "or read such bytes as word breaks with --invalid-bytes separate");
        state->value.size = 0;
        buffer_append_span(&state->value, text);
        TRY(buffer_check(&state->value, "a line", pass->err));
        utf8_blank_invalid(state->value.data, state->value.size);
        text = buffer_span(&state->value);
    }
    term_reader_begin(state->terms, text);
    for (struct span term;;) {
        TRY(term_reader_next(state->terms, &term, pass->err));
        if (!term.data)
            return UPEND_OK;
        TRY(run_from(pass, position + 1, (struct pair){term, chain->file_name}));
    }
}

struct sequel {
    const struct pass *pass;
    size_t position;
};

static enum upend_status run_sequel(void *context, struct pair pair, struct upend_error *err)
{
    (void)err;
    const struct sequel *sequel = context;
    return run_from(sequel->pass, sequel->position, pair);
}

static enum upend_status call_function(const struct pass *pass, size_t position, struct pair pair)
{
    const struct chain *chain = pass->chain;
    const struct step *step = &chain->list->steps[position];
    struct call call = {.shown = {step->context, chain->thread, chain->file},
                        .sink = run_sequel,
                        .sink_context = &(struct sequel){pass, position + 1},
                        .copy = &chain->states[position].value,
                        .err = pass->err};
    return call_finish(&call, step->function(&call.shown, call_bytes(pair.key), call_bytes(pair.value)));
}

static enum upend_status run_from(const struct pass *pass, size_t position, struct pair pair)
{
    for (; position < pass->chain->list->count; position++) {
        const struct step *step = &pass->chain->list->steps[position];
        struct step_state *state = &pass->chain->states[position];
        bool matches;
        switch (step->kind) {
        case STEP_FIELDS:
            TRY(split_fields(pass, step, &pair));
            break;
        case STEP_MATCH:
            TRY(match(pass, step, &state->matcher, &pair));
            break;
        case STEP_REPLACE:
            TRY(regex_replace(&step->regex, &state->matcher, pair.value, step->replacement, &state->value,
                              pass->err));
            pair.value = buffer_span(&state->value);
            break;
        case STEP_KEEP:
        case STEP_DROP:
            TRY(regex_match(&step->regex, &state->matcher, pair.value, &matches, pass->err));
            if (matches != (step->kind == STEP_KEEP))
                return UPEND_OK;
            break;
        case STEP_WORDS:
            return split_words(pass, position, pair.value);
        case STEP_FUNCTION:
            return call_function(pass, position, pair);
        case STEP_SWAP:
            pair = (struct pair){pair.value, pair.key};
            break;
        }
    }
    return pass->sink(pass->context, pair, pass->err);
}

enum upend_status chain_run(struct chain *chain, struct pair pair, pair_sink_fn *sink, void *context,
                            struct upend_error *err)
{
    if (!chain->states && !(chain->states = calloc(chain->list->count + 1, sizeof *chain->states)))
        return FAIL_MEMORY(err, "the steps");
    chain->is_line_skip = false;
    return run_from(&(struct pass){chain, sink, context, err}, 0, pair);
}

uint64_t chain_long_tokens(const struct chain *chain)
{
    uint64_t count = 0;
    for (size_t i = 0; chain->states && i < chain->list->count; i++)
        count += chain->states[i].terms ? chain->states[i].terms->long_tokens : 0;
    return count;
}

void chain_free(struct chain *chain)
{
    for (size_t i = 0; chain->states && i < chain->list->count; i++) {
        matcher_free(&chain->states[i].matcher);
        buffer_free(&chain->states[i].value);
        if (chain->states[i].terms)
            term_reader_free(chain->states[i].terms);
        free(chain->states[i].terms);
    }
    free(chain->states);
}
