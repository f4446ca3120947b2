#include "input/container.h"

#include "base/numbers.h"
#include "input/pattern.h"
#include <limits.h>

enum upend_status container_open(struct container *container, const struct reading *reading,
                                 struct feed *feed, enum signature signature, struct upend_error *err)
{
    container->reading = reading;
    container->feed = feed;
    bool has_directory = false;
    if (signature == SIGNATURE_ZIP && !feed->inner && feed->file->size != SIZE_UNKNOWN)
        TRY(zip_open(&container->directory, feed, &has_directory, err));
    if (has_directory)
        return UPEND_OK;
    return unpacker_create(feed, signature == SIGNATURE_ZIP ? UNPACKER_ZIP : UNPACKER_TAR,
                           &container->unpacker, err);
}

/* A stream cannot show whether a _SUCCESS follows, so these go by the names that jobs give them. */
static bool is_left_by_job(const char *name)
{
    static const char *const names[] = {"_SUCCESS", "_DOCUMENTS", "_STYLE", "_REJECTS"};
    for (size_t i = 0; name[0] == '_' && i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

/* Judges each folder on the way as a walk would. */
static enum skip_reason judge_path(const struct container *container, char *path)
{
    const struct upend_input *input = container->reading->input;
    /* An archive that a walk took has passed --include already. */
    const enum file_origin origin = container->feed->file->origin;
    const struct upend_strings include =
        origin == FILE_NAMED || origin == FILE_STANDARD_INPUT ? input->include : (struct upend_strings){0};
    enum skip_reason reason = SKIP_NONE;
    for (char *name = path, *end = NULL; !reason && name; name = *end ? end + 1 : NULL) {
        end = strchrnul(name, '/');
        const char after = *end;
        *end = '\0';
        if (!input->hidden && ((name[0] == '.' && strcmp(name, "..") != 0) || strcmp(name, "__MACOSX") == 0))
            reason = SKIP_HIDDEN;
        else if (is_left_by_job(name) ||
                 (strcmp(name, "_logs") == 0 && after && strncmp(end + 1, "history/", 8) == 0))
            reason = SKIP_HADOOP_MARKER;
        else if (patterns_leave_out(include, input->exclude, path, after))
            reason = SKIP_FILTERED;
        *end = after;
    }
    return reason;
}

/* Leaves out the empty and `.` components, as in `./a` and `/a`. */
static enum upend_status make_path(struct container *container, const char *within, struct upend_error *err)
{
    struct buffer *path = &container->path;
    path->size = 0;
    buffer_append_span(path, span_of(container->feed->file->path));
    const size_t archive_bytes = path->size;
    if (strlen(within) >= PATH_MAX)
        return FAIL(err, UPEND_ERR_INPUT, "the path of its member %.100s... is longer than a file's can be",
                    within);
    for (struct span rest = span_of(within); rest.data;) {
        const struct span component = span_split(&rest, '/');
        if ((component.size && !span_equal(component, SPAN_LITERAL("."))) ||
            (!rest.data && path->size == archive_bytes)) {
            buffer_append_byte(path, '/');
            buffer_append_span(path, component);
        }
    }
    buffer_append_byte(path, '\0');
    return buffer_check(path, "reading an archive", err);
}

enum upend_status container_next(struct container *container, struct input_file *member,
                                 struct upend_error *err)
{
    const struct input_file *archive = container->feed->file;
    *member = (struct input_file){.origin = FILE_IN_TREE, .depth = archive->depth + 1};
    TRY(crew_check(container->reading->crew, err));
    struct entry entry;
    do
        TRY(container->unpacker ? unpacker_next(container->unpacker, &entry, err)
                                : zip_next(&container->directory, &entry, err));
    while (entry.kind == ENTRY_FOLDER);
    if (entry.kind == ENTRY_END)
        return UPEND_OK;

    TRY(make_path(container, entry.path, err));
    char *within = (char *)container->path.data + strlen(archive->path) + 1;
    member->path = (const char *)container->path.data;
    member->name = within;
    member->skip = judge_path(container, within);
    if (!member->skip && entry.kind == ENTRY_LINK)
        member->skip = SKIP_ARCHIVED_LINK;
    member->size = entry.size;
    member->unpacked_size = entry.unpacked_size;
    if (entry.size != SIZE_UNKNOWN)
        member->storage = (struct storage){.path = archive->depth ? archive->storage.path : archive->path,
                                           .memory = archive->storage.memory,
                                           .start = archive->storage.start + entry.start,
                                           .method = entry.method,
                                           .crc = entry.crc};
    return UPEND_OK;
}

enum upend_status container_open_member(const struct container *container, const struct input_file *member,
                                        struct feed *feed, struct upend_error *err)
{
    if (member->size != SIZE_UNKNOWN)
        return feed_open(feed, member, 0, container->reading->crew, err);
    unpacker_open_member(container->unpacker, member, feed);
    return UPEND_OK;
}

void container_close(struct container *container)
{
    unpacker_destroy(container->unpacker);
    buffer_free(&container->directory.name);
    buffer_free(&container->path);
    *container = (struct container){0};
}
