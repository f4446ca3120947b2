/* upend_invert_counts: stage two alone. The key is the word, and the value is:
 *
 *   sized(document) varint(count) place
 *
 * A known document is the size of its rank; the rank, highest byte first; and its name, or where that is
 * among the known names. Another is UNRANKED and its name. So the byte order of documents is --order doc. */
#include "engine/counts_input.h"
#include "engine/pair_job.h"
#include "group/count_line.h"
#include "output/style.h"
#include <stdlib.h>

enum { UNRANKED = 0xff };

struct inverter {
    PER_THREAD struct count_reader reader;
    uint64_t votes[STYLE_COUNT + 1]; /* Lines without a recorded style, by what they look like. */
    uint32_t voting_files[STYLE_COUNT + 1];
    struct buffer text;

    struct value_reader values;
    struct sorter by_document, in_order;
    struct buffer document;
};

struct inversion {
    struct pair_job pairs;
    const struct upend_counts_source *source;
    struct counts_input input;
    struct inverter *inverters;
};

/* A name that would have to be read from disk again travels with its count. */
static enum upend_status append_document(struct inverter *own, const struct count_line *line,
                                         struct upend_error *err)
{
    uint8_t head[1 + sizeof line->known.rank + 2 * VARINT_MAX_BYTES + PADDING_BYTES], *end = head + 1;
    struct span name = line->name;
    head[0] = UNRANKED;
    if (line->known.rank) {
        head[0] = (uint8_t)divide_up(bit_width(line->known.rank), 8);
        store_u64(end, __builtin_bswap64(line->known.rank << (64 - 8 * head[0])));
        end += head[0];
        if (stash_is_resident(&own->reader.finder.known->entries)) {
            end = varint_put(varint_put(end, line->known.place), line->known.size);
            name.size = 0;
        } else {
            TRY(known_name_text(&own->reader.finder, line->known, &name, err));
        }
    }
    buffer_append_varint(&own->text, (size_t)(end - head) + name.size);
    buffer_append_padded(&own->text, span_between(head, end));
    buffer_append_span(&own->text, name);
    return UPEND_OK;
}

static struct span name_of(const struct known_names *known, struct span document)
{
    const bool is_known = document.data[0] != UNRANKED;
    const struct span rest = span_after(document, 1 + (is_known ? document.data[0] : 0));
    if (!is_known || !stash_is_resident(&known->entries))
        return rest;
    struct cursor cursor = cursor_over(rest);
    const uint64_t place = cursor_varint(&cursor);
    return (struct span){known->entries.resident + place, cursor_varint(&cursor)};
}

static enum upend_status map_line(void *context, const struct record *record, struct upend_error *err)
{
    struct worker *worker = context;
    const struct inversion *inversion = worker->pipeline->mapper.context;
    struct inverter *own = &inversion->inverters[worker->number];
    const struct file_style style =
        counts_input_style(&inversion->input, &worker->pipeline->listing, record->place.file);
    if (!style.is_recorded) {
        const unsigned seen = count_line_style(&own->reader, record->texts[0]);
        if (!own->votes[seen]++)
            own->voting_files[seen] = record->place.file;
    }
    struct count_line line;
    TRY(count_line_parse(&own->reader, style.style, record->texts[0], &line, err));

    own->text.size = 0;
    TRY(append_document(own, &line, err));
    buffer_append_varint(&own->text, line.count);
    pair_append_place(&own->text, worker, record->place);
    TRY(buffer_check(&own->text, "a line", err));
    return batcher_add_pair(&worker->batcher, line.term, buffer_span(&own->text), err);
}

/* Every arrow key is also a comma key, with a word that ends in a dash. So input in the comma
 * style may hold lines that look like arrows, but not those alone. */
static enum upend_status check_style(const struct pipeline *pipeline, struct upend_error *err)
{
    const struct inversion *inversion = pipeline->mapper.context;
    const enum upend_style expected = inversion->source->style;
    uint64_t votes[STYLE_COUNT] = {0};
    uint32_t files[STYLE_COUNT];
    memset(files, 0xff, sizeof files);
    for (const struct inverter *own = inversion->inverters;
         own < inversion->inverters + pipeline->job->crew.threads; own++) {
        for (unsigned style = 0; style < STYLE_COUNT; style++) {
            votes[style] += own->votes[style];
            if (own->votes[style] && own->voting_files[style] < files[style])
                files[style] = own->voting_files[style];
        }
    }
    if (expected == UPEND_STYLE_COMMA && votes[expected])
        votes[UPEND_STYLE_ARROW] = 0;
    unsigned seen = expected;
    for (unsigned style = 0; style < STYLE_COUNT; style++)
        seen = votes[style] > votes[seen] ? style : seen;
    if (seen == expected)
        return UPEND_OK;
    return FAIL(err, UPEND_ERR_INPUT, "%s looks like counts in the %s style, not %s; use --from-style %s",
                listing_file(&pipeline->listing, files[seen])->path, style_name(seen), style_name(expected),
                style_name(seen));
}

/* Brings each document's counts together. For --order name the key is the name, which is unique too. */
static enum upend_status sort_by_document(const struct inversion *inversion, struct key_group *group)
{
    struct inverter *own = &inversion->inverters[group->worker];
    const bool is_by_name = inversion->pairs.output->order == UPEND_ORDER_NAME;
    sorter_begin(&own->by_document, allowance_share(group->values.allowance, 2));
    value_reader_begin(&own->values, &group->values, false);
    struct span block[VALUE_BLOCK];
    size_t count;
    do {
        TRY(value_reader_next(&own->values, block, &count, group->err));
        for (size_t i = 0; i < count; i++) {
            struct cursor value = cursor_over(block[i]);
            const struct span document = cursor_sized(&value);
            TRY(sorter_add(&own->by_document,
                           is_by_name ? name_of(&inversion->input.known, document) : document,
                           cursor_bytes(&value, cursor_left(&value)), group->err));
        }
    } while (count);
    return sorter_finish(&own->by_document, NULL, group->err);
}

/* Adds up the counts of the next document, in input order, and leaves its key in own->document. */
static enum upend_status add_counts(struct inverter *own, struct key_group *group, uint64_t *total)
{
    struct sorter *sorter = &own->by_document;
    own->document.size = *total = 0;
    buffer_append_padded(&own->document, sorter->key);
    TRY(buffer_check(&own->document, "a name", group->err));
    do {
        struct cursor value = cursor_over(sorter->value);
        const uint64_t sum = *total + cursor_varint(&value);
        if (sum < *total)
            TRY(key_group_reject(group, cursor_bytes(&value, cursor_left(&value)),
                                 "the sum of the counts would overflow 64 bits"));
        else
            *total = sum;
        TRY(sorter_next(sorter, group->err));
    } while (sorter->has_record && span_equal(sorter->key, buffer_span(&own->document)));
    return UPEND_OK;
}

struct word_line {
    struct inverter *own;
    struct key_group *group;
    const struct line_shape *shape;
    const struct glue *before;
};

static enum upend_status write_posting(struct word_line *line, struct span name, uint64_t count)
{
    struct buffer *text = &line->own->text;
    struct key_group *group = line->group;
    text->size = 0;
    append_name(text, line->shape, name);
    line_add_posting(group->writer->out, line->shape, line->before, buffer_span(text), count);
    line->before = &line->shape->between;
    group->totals.postings++;
    group->totals.tokens += count;
    return line_writer_check(group->writer);
}

/* The record's value is varint(count) and the name. */
static enum upend_status add_in_order(struct inverter *own, uint64_t key, struct span name, uint64_t count,
                                      struct upend_error *err)
{
    own->text.size = 0;
    buffer_append_varint(&own->text, count);
    buffer_append_span(&own->text, name);
    struct number_key number;
    return sorter_add(&own->in_order, number_key_of(&number, key), buffer_span(&own->text), err);
}

static enum upend_status write_in_order(struct word_line *line)
{
    struct sorter *sorter = &line->own->in_order;
    TRY(sorter_finish(sorter, NULL, line->group->err));
    while (sorter->has_record) {
        struct cursor value = cursor_over(sorter->value);
        const uint64_t count = cursor_varint(&value);
        TRY(write_posting(line, cursor_bytes(&value, cursor_left(&value)), count));
        TRY(sorter_next(sorter, line->group->err));
    }
    return UPEND_OK;
}

static enum upend_status reduce_word(void *context, struct key_group *group)
{
    const struct inversion *inversion = context;
    const struct upend_text_output *output = inversion->pairs.output;
    struct inverter *own = &inversion->inverters[group->worker];
    struct word_line line = {own, group, line_shape_of(output->style, UPEND_STAGE_POSTINGS), &no_glue};
    const bool sorts_again = output->order == UPEND_ORDER_COUNT || output->order == UPEND_ORDER_REVERSE;
    TRY(sort_by_document(inversion, group));
    sorter_begin(&own->in_order, allowance_share(group->values.allowance, 2));
    line_open(group->writer->out, line.shape, group->merge.term);
    for (uint64_t position = 0, count; own->by_document.has_record; position++) {
        TRY(add_counts(own, group, &count));
        const struct span key = buffer_span(&own->document),
                          name =
                              output->order == UPEND_ORDER_NAME ? key : name_of(&inversion->input.known, key);
        TRY(sorts_again ? add_in_order(own, output->order == UPEND_ORDER_COUNT ? ~count : ~position, name,
                                       count, group->err)
                        : write_posting(&line, name, count));
    }
    if (sorts_again)
        TRY(write_in_order(&line));
    line_close(group->writer->out, line.shape);
    return buffer_check(&own->text, "a name", group->err);
}

static enum upend_status run(struct inversion *inversion, struct job *job, const struct upend_input *input,
                             const struct upend_text_output *output, struct upend_error *err)
{
    static const struct analyzer unused;
    const struct mapper mapper = {.mode = SHUFFLE_SORT,
                                  .analyzer = &unused,
                                  .take = map_line,
                                  .check = check_style,
                                  .context = inversion};
    inversion->inverters = crew_alloc(&job->crew, sizeof *inversion->inverters);
    if (!inversion->inverters)
        return FAIL_MEMORY(err, "the threads");
    for (unsigned i = 0; i < job->crew.threads; i++)
        inversion->inverters[i].reader.finder.known = &inversion->input.known;

    struct pair_job *pairs = &inversion->pairs;
    TRY(pair_job_open(pairs, job, input, output, mapper, err));
    TRY(counts_input_load(&inversion->input, &pairs->pipeline, inversion->source, err));
    job->report->documents = inversion->input.known.count;
    uint64_t *run_bytes = &pairs->pipeline.run_budget_bytes;
    *run_bytes -= min_u64(known_names_held_bytes(&inversion->input.known), *run_bytes / 2);
    job_lap(job, "documents");
    TRY(pair_job_map(pairs, err));
    /* Documents without a word leave no counts, and that is no fault. */
    if (!pairs->pipeline.ledger.counts.tokens &&
        (job->report->rejected || !inversion->input.styles[0].is_recorded))
        return pipeline_fail_empty(&pairs->pipeline, "counts", err);
    return pair_job_reduce(pairs, reduce_word, err);
}

static void destroy(struct inversion *inversion, unsigned threads)
{
    if (!inversion)
        return;
    pair_job_close(&inversion->pairs);
    for (unsigned i = 0; inversion->inverters && i < threads; i++) {
        struct inverter *own = &inversion->inverters[i];
        jsonl_parser_free(&own->reader.json);
        buffer_free(&own->reader.finder.window.bytes);
        buffer_free(&own->text);
        buffer_free(&own->document);
        sorter_free(&own->by_document);
        sorter_free(&own->in_order);
    }
    free(inversion->inverters);
    counts_input_free(&inversion->input);
    free(inversion);
}

enum upend_status upend_invert_counts(const struct upend_input *input,
                                      const struct upend_counts_source *source,
                                      const struct upend_text_output *output, const struct upend_work *work,
                                      struct upend_report *report, struct upend_error *err)
{
    REQUIRE_INPUT(err, input, source, output);
    if ((unsigned)source->style > UPEND_STYLE_JSONL)
        return FAIL(err, UPEND_ERR_USAGE, "there is no style %d", source->style);
    struct job job = {0};
    struct inversion *inversion = calloc(1, sizeof *inversion);
    enum upend_status status = job_begin(&job, work, report, err);
    if (status == UPEND_OK && !inversion)
        status = FAIL_MEMORY(err, "the job");
    if (status == UPEND_OK) {
        inversion->source = source;
        status = run(inversion, &job, input, output, err);
    }
    destroy(inversion, job.crew.threads);
    return job_end(&job, status);
}
