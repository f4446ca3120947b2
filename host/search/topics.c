#include "search/topics.h"

#include "base/escapes.h"
#include "base/file.h"
#include "input/decompress.h"
#include "input/format.h"
#include "input/tags.h"
#include "search/topic_formats.h"
#include "text/word_list.h"
#include <inttypes.h>

#define TOPICS_MAX_BYTES (256 * MIB)

struct collecting {
    struct topic_list *list;
    struct buffer scratch;
    size_t counted_bytes; /* Up to here, the text has this many line ends. */
    uint64_t lines;
};

static const char *name_of(const struct upend_topics *source)
{
    return strcmp(source->path, "-") == 0 ? "stdin" : source->path;
}

void topics_place_error(const struct upend_topics *source, uint64_t line, struct upend_error *err)
{
    const struct upend_error cause = *err;
    error_format(err, "%s:%" PRIu64 ": %s", name_of(source), line, cause.message);
}

static uint64_t add_names(struct fields *fields, const char *const *names, size_t count)
{
    uint64_t mask = 0;
    for (size_t i = 0; i < count; i++)
        mask |= fields_add(fields, names[i]);
    return mask;
}

static enum upend_status choose_fields(struct fields *fields, const struct upend_topics *source,
                                       struct upend_error *err)
{
    static const char *const ids[] = {"qid", "query_id", "query-id", "queryid", "topic_id",
                                      "id",  "_id",      "number",   "num",     "topic"};
    /* A document's first text field is added to its second. No field has this name, so a topic takes one. */
    static const char *const texts[] = {"\n",       "query",    "text", "title",
                                        "question", "contents", "desc", "description"};
    const struct upend_input input = {.id_field = source->id_field, .text_fields = source->text_fields};
    TRY(fields_init(fields, &input, err));
    if (fields->count + COUNT_OF(ids) + COUNT_OF(texts) > MAX_FIELDS)
        return FAIL(err, UPEND_ERR_USAGE, "too many --text-field options");
    if (!fields->id_is_chosen)
        fields->ids = add_names(fields, ids, COUNT_OF(ids));
    if (!fields->texts_are_chosen)
        fields->texts = add_names(fields, texts, COUNT_OF(texts));
    return UPEND_OK;
}

static uint64_t line_in_hand(const struct topic_reading *reading)
{
    struct collecting *collecting = reading->context;
    const struct span passed =
        span_after(span_head(reading->text, reading->start), collecting->counted_bytes);
    collecting->lines += word_list_count_lines(passed);
    collecting->counted_bytes = reading->start;
    return collecting->lines + 1;
}

/* Moves the scratch buffer's bytes to the list. */
static enum upend_status keep(struct collecting *collecting, struct span *kept, struct upend_error *err)
{
    struct buffer *scratch = &collecting->scratch;
    *kept = (struct span){arena_copy(&collecting->list->arena, scratch->data, scratch->size), scratch->size};
    scratch->size = 0;
    return kept->data && !scratch->failed ? UPEND_OK : FAIL_MEMORY(err, "the topics");
}

static enum upend_status add_topic(struct topic_reading *reading, const struct parsed *parsed,
                                   struct upend_error *err)
{
    struct collecting *collecting = reading->context;
    struct topic_list *list = collecting->list;
    struct topic topic = {.line = line_in_hand(reading)};
    append_for_column(&collecting->scratch, span_trim(parsed->id));
    TRY(keep(collecting, &topic.id, err));
    if (!topic.id.size)
        return FAIL(err, UPEND_ERR_INPUT,
                    "the topic has no id; if a field holds one, name it with --id-field");
    for (size_t i = 0; i < parsed->text_count; i++) {
        buffer_append(&collecting->scratch, "\n", i > 0);
        buffer_append_span(&collecting->scratch, parsed->texts[i]);
    }
    TRY(keep(collecting, &topic.text, err));
    if (topic.text.size > UPEND_QUERY_MAX_BYTES)
        return FAIL(err, UPEND_ERR_INPUT, "the topic is longer than 1 MiB, which is the limit");

    const size_t number = span_set_add(&list->ids, topic.id);
    if (number < BUFFER_COUNT(&list->topics, struct topic))
        return FAIL(err, UPEND_ERR_INPUT,
                    "the id '%.*s' is that of line %" PRIu64 " too; a run needs distinct ids",
                    SPAN_FORMAT(topic.id), BUFFER_ITEMS(&list->topics, struct topic)[number].line);
    buffer_append(&list->topics, &topic, sizeof topic);
    return number == SPAN_SET_ABSENT || list->topics.failed ? FAIL_MEMORY(err, "the topics") : UPEND_OK;
}

/* By content, since topic files have any name. Only CSV needs its extension. */
static enum upend_status read_any_format(struct topic_reading *reading, const char *path,
                                         struct upend_error *err)
{
    struct span rest = skip_spaces(reading->text);
    const struct span line = span_split(&rest, '\n');
    const bool is_row = memchr(line.data, '\t', line.size);
    if (line.size && (line.data[0] == '{' || (line.data[0] == '[' && !is_row)))
        return topics_read_json(reading, err);
    if ((line.size && line.data[0] == '<') || (!is_row && tag_find(reading->text, SPAN_LITERAL("top")).data))
        return topics_read_trec(reading, err);
    return topics_read_table(reading, format_of_name(path) == FORMAT_CSV, err);
}

enum upend_status topics_parse(struct topic_list *list, const struct upend_topics *source, struct span bytes,
                               struct upend_error *err)
{
    struct collecting collecting = {.list = list};
    struct topic_reading reading = {.take = add_topic, .context = &collecting};
    TRY(choose_fields(&reading.fields, source, err));
    struct buffer text = {0};
    enum upend_status status = word_list_decode(bytes, name_of(source), &text, err);
    if (status == UPEND_OK) {
        reading.text = buffer_span(&text);
        status = read_any_format(&reading, source->path, err);
        if (status == UPEND_ERR_INPUT)
            topics_place_error(source, line_in_hand(&reading), err);
    }
    buffer_free(&text);
    buffer_free(&collecting.scratch);
    if (status == UPEND_OK && !list->topics.size)
        return FAIL(err, UPEND_ERR_INPUT, "%s holds no topic; it should be TSV, JSON lines or TREC topics",
                    name_of(source));
    return status;
}

static enum upend_status read_feed(struct topic_list *list, const struct upend_topics *source,
                                   struct feed *feed, struct upend_error *err)
{
    TRY(decompress_add(feed, err));
    for (size_t wanted = 64 * KIB; !feed->ended && feed_bytes(feed).size <= TOPICS_MAX_BYTES; wanted *= 2)
        TRY(feed_fill(feed, min_u64(wanted, TOPICS_MAX_BYTES + 1), err));
    if (feed->trouble)
        return FAIL(err, UPEND_ERR_INPUT, "%s: %s", name_of(source), feed->trouble);
    if (feed_bytes(feed).size > TOPICS_MAX_BYTES)
        return FAIL(err, UPEND_ERR_INPUT, "%s: topics may have at most 256 MiB; split the file",
                    name_of(source));
    return topics_parse(list, source, feed_bytes(feed), err);
}

enum upend_status topics_read(struct topic_list *list, const struct upend_topics *source,
                              const struct crew *crew, struct upend_error *err)
{
    TRY(path_check_local(source->path, false, err));
    const struct input_file file = {.path = name_of(source),
                                    .name = name_of(source),
                                    .size = SIZE_UNKNOWN,
                                    .origin = strcmp(source->path, "-") ? FILE_NAMED : FILE_STANDARD_INPUT};
    struct feed feed = {0};
    enum upend_status status = feed_open(&feed, &file, 0, crew, err);
    if (status == UPEND_OK)
        status = read_feed(list, source, &feed, err);
    feed_free(&feed);
    return status;
}

void topic_list_free(struct topic_list *list)
{
    buffer_free(&list->topics);
    span_set_free(&list->ids);
    arena_free(&list->arena);
}
