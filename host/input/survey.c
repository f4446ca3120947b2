#include "input/survey.h"

#include "base/arguments.h"
#include "base/cursor.h"
#include "base/numbers.h"
#include "input/source.h"
#include "input/verdict.h"
#include <stdatomic.h>
#include <stdlib.h>

/* The threads look at splits in rounds. After each, the caller gets those that no unread input precedes. */
enum { HELD_SPLITS_PER_THREAD = 16, STREAMS_BYTES = 16 << 20 };

struct split {
    struct split_notes notes; /* First, so that the witness and the sequence lead to the rest. */
    struct buffer findings;   /* For each file: varint(number) varint(verdict) sized(description and NUL). */
};

struct surveyor {
    PER_THREAD struct reader reader;
};

struct survey {
    const struct survey_request *request;
    struct reading reading;
    struct listing listing;
    struct source source;
    struct surveyor *surveyors;
    atomic_size_t held_count;
};

static enum upend_status witness(const struct reading *reading, const struct layout *layout,
                                 struct split_notes *notes, struct upend_error *err)
{
    struct buffer *findings = &((struct split *)notes)->findings, text = {0};
    buffer_append_varint(findings, layout->file);
    buffer_append_varint(findings, verdict_describe(reading, layout, notes, &text));
    buffer_append_byte(&text, '\0');
    buffer_append_sized(findings, buffer_span(&text));
    findings->failed |= text.failed || notes->causes.failed;
    buffer_free(&text);
    notes->tally = (struct input_tally){0};
    notes->rejects.size = notes->causes.size = 0;
    return buffer_check(findings, "a message", err);
}

static bool has_room(const struct survey *survey)
{
    return survey->held_count < (size_t)survey->reading.crew->threads * HELD_SPLITS_PER_THREAD;
}

static enum upend_status look_at_splits(struct task *task)
{
    struct survey *survey = task->context;
    struct reader *reader = &survey->surveyors[task->item].reader;
    reader->parser.reading = &survey->reading;
    do {
        TRY(task_check(task));
        struct split *split = calloc(1, sizeof *split);
        if (!split)
            return FAIL_MEMORY(task->err, "the list of files");
        const enum upend_status status = source_read(&survey->source, reader, &split->notes, task->err);
        if (reader->kind == SPLIT_NONE) {
            free(split);
            return status;
        }
        survey->held_count++;
        TRY(status);
    } while (has_room(survey));
    return UPEND_OK;
}

static void drop_split(struct survey *survey, struct split *split)
{
    survey->held_count--;
    spot_remove(&split->notes.spot);
    notes_free(&split->notes);
    buffer_free(&split->findings);
    free(split);
}

static enum upend_status report_split(const struct survey *survey, const struct split *split,
                                      struct upend_error *err)
{
    const struct survey_request *request = survey->request;
    for (struct cursor cursor = cursor_over(buffer_span(&split->findings)); cursor_left(&cursor);) {
        const struct input_file *file = listing_file(&survey->listing, cursor_varint(&cursor));
        const enum upend_verdict verdict = (enum upend_verdict)cursor_varint(&cursor);
        TRY(request->take(request->context, file, verdict, (const char *)cursor_sized(&cursor).data, err));
    }
    return UPEND_OK;
}

static enum upend_status run_round(struct survey *survey, struct crew *crew, struct upend_error *err)
{
    /* A lone thread reads on at the first gap, so it adds nothing that must be held. */
    TRY(parallel_for(crew, has_room(survey) ? crew->threads : 1, look_at_splits, survey, err));
    const struct spot *end = &survey->source.sequence.end;
    for (struct spot *spot = end->next, *next; spot != end && spot->kind == SPOT_SPLIT; spot = next) {
        next = spot->next;
        TRY(report_split(survey, (struct split *)spot, err));
        drop_split(survey, (struct split *)spot);
    }
    return UPEND_OK;
}

static enum upend_status read_source(struct survey *survey, struct crew *crew, struct upend_error *err)
{
    enum upend_status status = source_init(&survey->source, &survey->reading, (struct upend_shard){0}, err);
    while (status == UPEND_OK && !source_is_exhausted(&survey->source))
        status = run_round(survey, crew, err);
    const struct spot *end = &survey->source.sequence.end;
    for (struct spot *spot = end->previous, *previous; spot != end; spot = previous) {
        previous = spot->previous;
        if (spot->kind == SPOT_SPLIT)
            drop_split(survey, (struct split *)spot);
    }
    source_free(&survey->source);
    return status;
}

static enum upend_status run(struct survey *survey, struct crew *crew, struct upend_error *err)
{
    const struct survey_request *request = survey->request;
    struct reading *reading = &survey->reading;
    *reading = (struct reading){.listing = &survey->listing,
                                .crew = crew,
                                .block_bytes = HEAD_BYTES,
                                .split_bytes = MIB,
                                .line_max_bytes = RECORD_MAX_BYTES,
                                .streams_bytes = STREAMS_BYTES,
                                .witness = witness};
    TRY(reading_init(reading, request->input, request->reads_byte_lines, err));
    const struct listing_request wanted = {request->input, reading_finds_data_sets(reading), request->outputs,
                                           true, request->allowance};
    TRY(listing_make(&survey->listing, &wanted, crew, err));
    return read_source(survey, crew, err);
}

enum upend_status survey_input(const struct survey_request *request, struct crew *crew,
                               struct upend_error *err)
{
    struct survey survey = {.request = request, .surveyors = crew_alloc(crew, sizeof *survey.surveyors)};
    if (!survey.surveyors)
        return FAIL_MEMORY(err, "the list of files");
    const enum upend_status status = run(&survey, crew, err);
    for (unsigned i = 0; i < crew->threads; i++)
        reader_free(&survey.surveyors[i].reader);
    free(survey.surveyors);
    listing_free(&survey.listing);
    return status;
}

static enum upend_status pass_on(void *context, const struct input_file *file, enum upend_verdict verdict,
                                 const char *description, struct upend_error *err)
{
    (void)err;
    const struct upend_survey *survey = context;
    survey->receive(survey->context, file->path, verdict, description);
    return UPEND_OK;
}

enum upend_status upend_survey(const struct upend_input *input, const struct upend_survey *survey,
                               const struct upend_work *work, struct upend_error *err)
{
    REQUIRE_INPUT(err, input, survey);
    REQUIRE(err, survey->receive);
    TRY(strings_check(survey->outputs, "survey->outputs", err));
    struct crew crew;
    TRY(crew_init(&crew, work, err));
    const struct survey_request request = {input, survey->reads_byte_lines, survey->outputs, pass_on,
                                           .context = (void *)survey};
    return survey_input(&request, &crew, err);
}
