#include "group/regex.h"

#include "base/numbers.h"
#include "base/utf8.h"
#include <stdio.h>
#include <stdlib.h>

#define JIT_STACK_MAX_BYTES (16 * MIB)

static pcre2_code *compile(struct span pattern, uint32_t options, int *error, size_t *offset)
{
    pcre2_code *code = pcre2_compile(pattern.data, pattern.size, options, error, offset, NULL);
    if (code) /* Where the JIT cannot run, PCRE2 interprets the pattern. */
        (void)pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    return code;
}

struct description {
    char text[256];
};

static struct description describe(int error)
{
    struct description description;
    pcre2_get_error_message(error, (PCRE2_UCHAR *)description.text, sizeof description.text);
    return description;
}

enum upend_status regex_compile(struct regex *regex, struct span pattern, size_t *offset,
                                struct upend_error *err)
{
    /* Byte by byte, a pattern's own multi-byte characters would fall apart. Such a pattern always
     * sees characters, and matches around invalid bytes. */
    int error = 0;
    bool is_ascii = true;
    for (size_t i = 0; i < pattern.size; i++)
        is_ascii &= pattern.data[i] < 0x80;
    if (is_ascii)
        regex->for_bytes = compile(pattern, PCRE2_NEVER_UTF, &error, offset);
    const bool is_text = utf8_valid_bytes(pattern) == pattern.size;
    regex->code = compile(pattern,
                          !is_text           ? 0
                          : regex->for_bytes ? PCRE2_UTF
                                             : PCRE2_MATCH_INVALID_UTF | PCRE2_UTF,
                          &error, offset);
    return regex->code ? UPEND_OK : FAIL(err, UPEND_ERR_USAGE, "%s", describe(error).text);
}

void regex_free(struct regex *regex)
{
    pcre2_code_free(regex->code);
    pcre2_code_free(regex->for_bytes);
}

int regex_group(const struct regex *regex, struct span name)
{
    char text[64], *end;
    (void)snprintf(text, sizeof text, "%.*s", SPAN_FORMAT(name));
    const unsigned long number = strtoul(text, &end, 10);
    uint32_t group_count = 0;
    pcre2_pattern_info(regex->code, PCRE2_INFO_CAPTURECOUNT, &group_count);
    if (end != text && !*end)
        return number <= group_count ? (int)number : -1;
    const int group = pcre2_substring_number_from_name(regex->code, (PCRE2_SPTR)text);
    return group < 0 ? -1 : group;
}

static enum upend_status prepare(const struct regex *regex, struct matcher *matcher, struct upend_error *err)
{
    if (!matcher->data) {
        matcher->data = pcre2_match_data_create_from_pattern(regex->code, NULL);
        matcher->context = pcre2_match_context_create(NULL);
        matcher->stack = pcre2_jit_stack_create(32 * KIB, JIT_STACK_MAX_BYTES, NULL);
        pcre2_jit_stack_assign(matcher->context, NULL, matcher->stack);
    }
    return matcher->data && matcher->context ? UPEND_OK : FAIL_MEMORY(err, "a regular expression");
}

static const pcre2_code *code_for(const struct regex *regex, struct span subject)
{
    const bool wants_bytes =
        regex->for_bytes && (utf8_is_ascii(subject) || utf8_valid_bytes(subject) < subject.size);
    return wants_bytes ? regex->for_bytes : regex->code;
}

static enum upend_status fail_match(int error, struct upend_error *err)
{
    if (error == PCRE2_ERROR_NOMEMORY)
        return FAIL_MEMORY(err, "a regular expression");
    return FAIL(err, UPEND_ERR_INPUT, "the pattern gave up: %s; simplify its nested repeats",
                describe(error).text);
}

enum upend_status regex_match(const struct regex *regex, struct matcher *matcher, struct span subject,
                              bool *matches, struct upend_error *err)
{
    TRY(prepare(regex, matcher, err));
    const int result = pcre2_match(code_for(regex, subject), subject.data, subject.size, 0, 0, matcher->data,
                                   matcher->context);
    *matches = result >= 0;
    return *matches || result == PCRE2_ERROR_NOMATCH ? UPEND_OK : fail_match(result, err);
}

enum upend_status regex_replace(const struct regex *regex, struct matcher *matcher, struct span subject,
                                struct span replacement, struct buffer *out, struct upend_error *err)
{
    TRY(prepare(regex, matcher, err));
    const pcre2_code *code = code_for(regex, subject);
    const uint32_t options =
        PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_UNSET_EMPTY | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH;
    for (size_t size = subject.size + 1;;) { /* A try with too little room tells how much it takes. */
        out->size = 0;
        if (size > GIB + 1)
            return FAIL(err, UPEND_ERR_INPUT, "the replaced value would pass the limit of 1 GiB");
        if (!buffer_reserve(out, size))
            return FAIL_MEMORY(err, "a replaced value");
        const size_t room = size = out->capacity;
        const int result =
            pcre2_substitute(code, subject.data, subject.size, 0, options, matcher->data, matcher->context,
                             replacement.data, replacement.size, out->data, &size);
        if (result >= 0) {
            out->size = size;
            return UPEND_OK;
        }
        if (result != PCRE2_ERROR_NOMEMORY || size <= room)
            return fail_match(result, err);
    }
}

struct span matcher_group(const struct matcher *matcher, struct span subject, int group)
{
    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(matcher->data) + 2 * (size_t)group;
    if (bounds[0] == PCRE2_UNSET || bounds[0] > bounds[1])
        return span_head(subject, 0);
    return (struct span){subject.data + bounds[0], bounds[1] - bounds[0]};
}

void matcher_free(struct matcher *matcher)
{
    pcre2_match_data_free(matcher->data);
    pcre2_match_context_free(matcher->context);
    pcre2_jit_stack_free(matcher->stack);
}
