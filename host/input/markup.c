#include "input/markup.h"

#include "input/charset.h"
#include "input/entities.h"
#include "input/tags.h"

enum {
    /* Browsers look for a charset in this many bytes, and beyond them in the head alone. */
    PRESCAN_BYTES = 1024,
    DECLARATION_MAX_OFFSET = 64 << 10,
    /* Further bits of `unclosed`. */
    OPEN_COMMENT = TAG_KIND_COUNT,
    OPEN_CDATA,
};

struct walk {
    const uint8_t *end;
    enum markup markup;
    uint8_t *out, *out_first;
    uint8_t *template_out; /* Where the outermost open <template> began. */
    size_t template_depth;
    unsigned unclosed; /* A bit for each kind whose end was sought in vain, so that it is sought once. */
};

static void break_word(struct walk *walk)
{
    *walk->out = '\n';
    walk->out += walk->out > walk->out_first && !is_ascii_space(walk->out[-1]);
}

static void put(struct walk *walk, const uint8_t *at, const uint8_t *end)
{
    walk->out = mempcpy(walk->out, at, (size_t)(end - at));
}

static const uint8_t *put_reference(struct walk *walk, const uint8_t *ampersand, const uint8_t *end)
{
    const struct span rest = span_between(ampersand + 1, end);
    const bool is_sgml = walk->markup == MARKUP_SGML;
    const size_t size = entity_decode(rest, is_sgml, &walk->out);
    if (size)
        return rest.data + size;
    const struct span hyphen = SPAN_LITERAL("hyph;"); /* TREC's Federal Register is full of them. */
    const bool is_hyphen = is_sgml && span_starts_with(rest, hyphen);
    *walk->out++ = is_hyphen ? '-' : '&';
    return rest.data + (is_hyphen ? hyphen.size : 0);
}

/* Copies text and decodes its references, up to `stop` or `end`. Returns that place. */
static inline const uint8_t *put_text(struct walk *walk, const uint8_t *at, const uint8_t *end, uint8_t stop)
{
    while (at < end) {
        uint8_t *out = walk->out;
        unsigned found;
        for (; !(found = mask_16(at, stop) | mask_16(at, '&')) && end - at > 16; at += 16, out += 16)
            memcpy(out, at, 16);
        const size_t size = min_u64((size_t)__builtin_ctz(found | 1 << 16), (size_t)(end - at));
        memcpy(out, at, 16);
        walk->out = out + size;
        at += size;
        if (at == end || *at != '&')
            break;
        at = put_reference(walk, at, end);
    }
    return at;
}

static const uint8_t *find_text(const uint8_t *at, const uint8_t *end, const char *text)
{
    return memmem(at, (size_t)(end - at), text, strlen(text));
}

/* `at` is after "<!--". NULL if the comment never ends. */
static const uint8_t *comment_end(const uint8_t *at, const uint8_t *end)
{
    for (const uint8_t *first = at; (at = find_near(at, end, '>')) < end; at++)
        if (memcmp(at - 2, "--", 2) == 0 || (at - first >= 3 && memcmp(at - 3, "--!", 3) == 0))
            return at + 1;
    return NULL;
}

/* Within "<!--" and "-->", a script may write a whole script of its own. */
static const uint8_t *script_end(const uint8_t *at, const uint8_t *end)
{
    bool is_escaped = false, is_nested = false;
    for (; (at = find_either(at, end, '<', is_escaped ? '>' : '<')) < end; at++) {
        const struct span rest = span_between(at, end);
        if (*at == '>') {
            is_escaped = memcmp(at - 2, "--", 2) != 0;
            is_nested &= is_escaped;
        } else if (tag_begins(rest, "</script")) {
            if (!is_nested)
                return at;
            is_nested = false;
        } else if (is_escaped) {
            is_nested |= tag_begins(rest, "<script");
        } else {
            is_escaped = span_starts_with(rest, SPAN_LITERAL("<!--"));
        }
    }
    return NULL;
}

/* The end tag of an element whose contents hold no tags; NULL if it has none. */
static const uint8_t *contents_end(const struct tag *tag, enum tag_kind kind, const uint8_t *at,
                                   const uint8_t *end)
{
    if (kind == TAG_SCRIPT)
        return script_end(at, end);
    struct span found = tag_find(span_between(at, end), tag->name);
    while (found.data && found.data[1] != '/')
        found = tag_find(span_after(found, 1), tag->name);
    return found.data;
}

/* A page that is cut short within a script has no more text, but an unclosed title must not take the page. */
static const uint8_t *pass_contents(struct walk *walk, const struct tag *tag, enum tag_kind kind,
                                    const uint8_t *at)
{
    const bool is_code = kind == TAG_SCRIPT || kind == TAG_STYLE;
    if (tag->is_end || tag->is_empty || walk->unclosed >> kind & 1 ||
        (walk->markup == MARKUP_SGML && !is_code))
        return at;
    const uint8_t *stop = contents_end(tag, kind, at, walk->end);
    if (!stop) {
        walk->unclosed |= 1U << kind;
        return is_code && walk->markup != MARKUP_SGML ? walk->end : at;
    }
    if (kind == TAG_XMP)
        put(walk, at, stop);
    else if (kind >= TAG_TITLE)
        put_text(walk, at, stop, '&');
    return stop;
}

static void pass_template(struct walk *walk, const struct tag *tag)
{
    if (!tag->is_end && !tag->is_empty && !walk->template_depth++)
        walk->template_out = walk->out;
    if (tag->is_end && walk->template_depth && !--walk->template_depth)
        walk->out = walk->template_out;
}

static const uint8_t *pass_tag(struct walk *walk, const uint8_t *at, const uint8_t *end)
{
    struct tag tag;
    at = tag_read(at, end, &tag);
    if (!at)
        return NULL;
    const enum tag_kind kind = tag_kind(tag.name);
    if (kind == TAG_INLINE || (kind == TAG_UNKNOWN && walk->markup == MARKUP_HTML))
        return at;
    if (kind == TAG_TEMPLATE && walk->markup != MARKUP_SGML) {
        pass_template(walk, &tag);
        return at;
    }
    if (kind != TAG_SCRIPT && kind != TAG_STYLE)
        break_word(walk);
    if (kind == TAG_PLAINTEXT && !tag.is_end && walk->markup == MARKUP_HTML) {
        put(walk, at, walk->end);
        return walk->end;
    }
    return kind >= TAG_SCRIPT ? pass_contents(walk, &tag, kind, at) : at;
}

/* A comment, a CDATA section, a doctype or the like. NULL if it does not end. */
static const uint8_t *pass_declaration(struct walk *walk, const uint8_t *at, const uint8_t *end)
{
    const struct span rest = span_between(at, walk->end), cdata = SPAN_LITERAL("<![CDATA[");
    if (span_starts_with(rest, SPAN_LITERAL("<!--"))) {
        at = walk->unclosed >> OPEN_COMMENT & 1 ? NULL : comment_end(at + 4, walk->end);
        walk->unclosed |= (unsigned)!at << OPEN_COMMENT;
        return at;
    }
    if (span_starts_with(rest, cdata) && !(walk->unclosed >> OPEN_CDATA & 1)) {
        const uint8_t *stop = find_text(at + cdata.size, walk->end, "]]>");
        if (stop) {
            put(walk, at + cdata.size, stop);
            return stop + 3;
        }
        walk->unclosed |= 1U << OPEN_CDATA;
    }
    at = find_near(at, end, '>');
    return at < end ? at + 1 : NULL;
}

static bool opens_tag(const uint8_t *at, const uint8_t *end)
{
    return end - at > 2 && is_ascii_letter(at[1 + (at[1] == '/')]);
}

/* `at` is at a '<'. */
static const uint8_t *pass_markup(struct walk *walk, const uint8_t *at)
{
    const bool is_sgml = walk->markup == MARKUP_SGML, is_tag = opens_tag(at, walk->end);
    if (is_tag || (at + 1 < walk->end && (at[1] == '!' || at[1] == '?' || (at[1] == '/' && !is_sgml)))) {
        const uint8_t *next = is_sgml ? memchr(at + 1, '<', (size_t)(walk->end - at - 1)) : NULL;
        const uint8_t *end = next ? next : walk->end;
        const uint8_t *after = is_tag ? pass_tag(walk, at, end) : pass_declaration(walk, at, end);
        if (after || !is_sgml)
            return after ? after : walk->end;
    }
    *walk->out++ = '<';
    return at + 1;
}

/* They show only where a browser breaks a line. Returns the new end. */
static uint8_t *drop_soft_hyphens(uint8_t *first, uint8_t *end)
{
    uint8_t *out = first;
    const uint8_t *kept = first;
    for (const uint8_t *at = first; (at = memchr(at, 0xc2, (size_t)(end - at))) && ++at < end;) {
        if (*at == 0xad) {
            out = (uint8_t *)memmove(out, kept, (size_t)(at - 1 - kept)) + (at - 1 - kept);
            kept = at + 1;
        }
    }
    return kept == first ? end : (uint8_t *)memmove(out, kept, (size_t)(end - kept)) + (end - kept);
}

void markup_append_text(struct span page, enum markup markup, struct buffer *text)
{
    if (markup == MARKUP_NONE) {
        buffer_append_span(text, page);
        return;
    }
    uint8_t *out = buffer_reserve(text, page.size + page.size / 5); /* "&nLt;" makes six bytes. */
    if (!out)
        return;
    tag_kinds_prepare();
    entities_prepare();
    struct walk walk = {.end = page.data + page.size, .markup = markup, .out = out, .out_first = out};
    for (const uint8_t *at = page.data; (at = put_text(&walk, at, walk.end, '<')) < walk.end;)
        at = pass_markup(&walk, at);
    buffer_commit(text, drop_soft_hyphens(out, walk.template_depth ? walk.template_out : walk.out));
}

static const char *encoding_of_meta(const struct tag *tag)
{
    const struct span label = tag_attribute(tag, "charset");
    if (label.data)
        return charset_of_label(label);
    const bool is_type = span_equal_folded(span_trim(tag_attribute(tag, "http-equiv")), "content-type");
    return is_type ? charset_of_content_type(tag_attribute(tag, "content")) : NULL;
}

const char *markup_declared_encoding(struct span page)
{
    const uint8_t *at = page.data, *end = at + min_u64(page.size, DECLARATION_MAX_OFFSET);
    const char *in_meta = NULL, *in_xml = NULL;
    struct tag tag;
    if (tag_begins(page, "<?xml") && tag_read(at, end, &tag))
        in_xml = charset_of_label(tag_attribute(&tag, "encoding"));
    while (at && !in_meta && (at = find_near(at, end, '<')) < end) {
        if (span_starts_with(span_between(at, end), SPAN_LITERAL("<!--"))) {
            at = comment_end(at + 4, end);
        } else if (!opens_tag(at, end)) {
            at++;
        } else if ((at = tag_read(at, end, &tag)) && !tag.is_end) {
            if (span_equal_folded(tag.name, "meta"))
                in_meta = encoding_of_meta(&tag);
            else if (span_equal_folded(tag.name, "script") && !tag.is_empty)
                at = script_end(at, end);
            else if (span_equal_folded(tag.name, "body"))
                end =
                    page.data + clamp_u64(PRESCAN_BYTES, (size_t)(at - page.data), (size_t)(end - page.data));
        }
    }
    /* What could be read as ASCII is not UTF-16, whatever it says. */
    const char *encoding = in_meta ? in_meta : in_xml;
    return encoding && strncmp(encoding, "UTF-16", 6) == 0 ? "UTF-8" : encoding;
}
