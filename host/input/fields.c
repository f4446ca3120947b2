#include "input/fields.h"

#include "base/numbers.h"
#include <stdlib.h>

static const char *const default_ids[] = {"id", "_id", "pid", "docid", "doc_id", "docno"};
static const char *const default_texts[] = {"title", "contents", "text",    "content",
                                            "body",  "segment",  "passage", "abstract"};

uint64_t fields_add(struct fields *fields, const char *name)
{
    const uint64_t bit = (uint64_t)1 << fields->count;
    fields->column_numbers[fields->count] = name[strspn(name, "0123456789")] ? 0 : strtoull(name, NULL, 10);
    fields->by_initial[(uint8_t)*name % COUNT_OF(fields->by_initial)] |= bit;
    fields->names[fields->count++] = span_of(name);
    return bit;
}

static enum upend_status add_names(struct fields *fields, struct upend_strings names, uint64_t *mask,
                                   struct upend_error *err)
{
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (fields->count == MAX_FIELDS)
            return FAIL(err, UPEND_ERR_USAGE, "too many --text-field options");
        if (!*name)
            return FAIL(err, UPEND_ERR_USAGE, "--id-field and --text-field need a name or a column number");
        *mask |= fields_add(fields, name);
    }
    return UPEND_OK;
}

enum upend_status fields_init(struct fields *fields, const struct upend_input *input, struct upend_error *err)
{
    *fields =
        (struct fields){.texts_are_chosen = input->text_fields.count > 0, .id_is_chosen = input->id_field};
    struct upend_strings ids = {default_ids, COUNT_OF(default_ids)},
                         texts = {default_texts, COUNT_OF(default_texts)};
    if (fields->id_is_chosen)
        ids = (struct upend_strings){&input->id_field, 1};
    TRY(add_names(fields, ids, &fields->ids, err));
    return add_names(fields, fields->texts_are_chosen ? input->text_fields : texts, &fields->texts, err);
}

uint64_t fields_named(const struct fields *fields, struct span name)
{
    uint64_t named = 0;
    for (uint64_t mask = name.size ? fields->by_initial[*name.data % COUNT_OF(fields->by_initial)] : 0; mask;
         mask &= mask - 1) {
        const struct span known = fields->names[fields_first(mask)];
        if (known.size == name.size &&
            (span_equal(name, known) || span_equal_folded(name, (const char *)known.data)))
            named |= mask & -mask;
    }
    return named;
}

uint64_t fields_claim(const struct fields *fields, struct span name, uint64_t present)
{
    uint64_t claimed = fields_named(fields, name);
    for (uint64_t mask = claimed & present; mask; mask &= mask - 1)
        if (!span_equal(name, fields->names[fields_first(mask)]))
            claimed ^= mask & -mask;
    return claimed;
}

uint64_t fields_numbered(const struct fields *fields, size_t number)
{
    uint64_t mask = 0;
    for (unsigned i = 0; i < fields->count; i++)
        mask |= (uint64_t)(fields->column_numbers[i] == number) << i;
    return mask;
}

static uint64_t lowest_bit(uint64_t mask)
{
    return mask & -mask;
}

uint64_t fields_choose(const struct fields *fields, uint64_t present)
{
    const uint64_t texts = present & fields->texts, title = lowest_bit(fields->texts);
    return lowest_bit(present & fields->ids) |
           (fields->texts_are_chosen ? texts : (texts & title) | lowest_bit(texts & ~title));
}

void fields_describe(const struct fields *fields, uint64_t mask, struct buffer *text)
{
    for (const char *separator = ""; mask; mask &= mask - 1, separator = ", ")
        buffer_printf(text, "%s%.*s", separator, SPAN_FORMAT(fields->names[fields_first(mask)]));
}

enum upend_status fields_fail_without_text(struct span names, struct upend_error *err)
{
    if (!names.size)
        return FAIL(err, UPEND_ERR_INPUT, "no text field: the object is empty");
    return FAIL(err, UPEND_ERR_INPUT, "no text field among %.*s; name one with --text-field",
                SPAN_FORMAT(names));
}
