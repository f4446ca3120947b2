#include "input/simdjson_bridge.h"

#include <new>
#define SIMDJSON_EXCEPTIONS 0
#include <simdjson.h>

static_assert(simdjson::SIMDJSON_PADDING <= 64, "PADDING_BYTES must cover simdjson's padding");

struct simdjson_parser {
    simdjson::ondemand::parser parser;
};

bool simdjson_is_utf8(const uint8_t *text, size_t size)
{
    return simdjson::validate_utf8(reinterpret_cast<const char *>(text), size);
}

simdjson_parser *simdjson_parser_create(void)
{
    return new (std::nothrow) simdjson_parser;
}

void simdjson_parser_destroy(simdjson_parser *parser)
{
    delete parser;
}

static simdjson::error_code visit_members(simdjson::ondemand::parser &parser, const uint8_t *text,
                                          size_t size, simdjson_member_fn *visit, void *context)
{
    if (parser.capacity() < size) /* Left alone, it would allocate again for each longer line. */
        SIMDJSON_TRY(parser.allocate(size + size / 2));
    simdjson::ondemand::document document;
    SIMDJSON_TRY(parser.iterate(text, size, size + simdjson::SIMDJSON_PADDING).get(document));
    simdjson::ondemand::object object;
    SIMDJSON_TRY(document.get_object().get(object));
    for (auto member : object) {
        simdjson::ondemand::field field;
        SIMDJSON_TRY(std::move(member).get(field));
        const std::string_view value = field.value().raw_json_token();
        visit(context, reinterpret_cast<const uint8_t *>(field.key().raw()),
              reinterpret_cast<const uint8_t *>(value.data()), value.size());
    }
    const bool is_at_end = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
    return is_at_end ? simdjson::SUCCESS : simdjson::TRAILING_CONTENT;
}

static const char *cause_of(simdjson::error_code error)
{
    switch (error) {
    case simdjson::INCORRECT_TYPE:
        return "the record is not an object";
    case simdjson::UNCLOSED_STRING:
        return "a string is not closed";
    case simdjson::UNESCAPED_CHARS:
        return "a string holds a line break, a tab or another control character that is not escaped";
    case simdjson::INCOMPLETE_ARRAY_OR_OBJECT:
        return "the record does not end with the object's closing brace";
    case simdjson::TRAILING_CONTENT:
        return "more follows the object";
    default:
        return "a comma, colon, quote or bracket is missing or out of place";
    }
}

simdjson_outcome simdjson_visit_object(simdjson_parser *parser, const uint8_t *text, size_t size,
                                       simdjson_member_fn *visit, void *context, const char **cause)
{
    const simdjson::error_code error = visit_members(parser->parser, text, size, visit, context);
    if (error == simdjson::SUCCESS)
        return SIMDJSON_DONE;
    *cause = cause_of(error);
    if (error == simdjson::MEMALLOC)
        return SIMDJSON_NO_MEMORY;
    return simdjson_is_utf8(text, size) ? SIMDJSON_MALFORMED : SIMDJSON_NOT_UTF8;
}
