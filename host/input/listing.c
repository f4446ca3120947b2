#include "input/listing.h"

#include "base/file.h"
#include "base/numbers.h"
#include "input/arguments.h"
#include "input/data_set.h"
#include "input/walk.h"
#include <stdlib.h>
#include <unistd.h>

struct lister {
    struct listing *listing;
    const struct listing_request *request;
    struct crew *crew;
    struct upend_error *err;
    char working_folder[PATH_MAX];
    struct buffer path; /* Scratch. */
};

/* Sets lister->path to an absolute form without `.` and `..`, ending in a slash. Links are not
 * resolved: names are made of what the user wrote. */
static struct span absolute_path(struct lister *lister, const char *path)
{
    struct buffer *out = &lister->path;
    out->size = 0;
    buffer_append_byte(out, '/');
    const char *parts[] = {path[0] == '/' ? "" : lister->working_folder, path};
    for (int i = 0; i < 2; i++) {
        for (struct span rest = span_of(parts[i]); rest.data && !out->failed;) {
            const struct span component = span_split(&rest, '/');
            if (span_equal(component, SPAN_LITERAL(".."))) {
                if (out->size > 1)
                    buffer_commit(out, (uint8_t *)memrchr(out->data, '/', out->size - 1) + 1);
            } else if (component.size && !span_equal(component, SPAN_LITERAL("."))) {
                buffer_append_span(out, component);
                buffer_append_byte(out, '/');
            }
        }
    }
    return buffer_span(out);
}

/* The longest start of `folder` that is a folder above or at `path` too. Both end in a slash. */
static struct span shared_folder(struct span folder, struct span path)
{
    size_t shared = 0;
    for (size_t i = 0; i < folder.size && i < path.size && folder.data[i] == path.data[i]; i++)
        if (folder.data[i] == '/')
            shared = i + 1;
    return span_head(folder, shared);
}

static bool has_place_in_tree(const struct argument *argument)
{
    return argument->kind == ARGUMENT_FILE || argument->kind == ARGUMENT_FOLDER;
}

static const struct argument *next_argument(const struct lister *lister, const struct argument *argument)
{
    paged_touch(listing_arena(lister->listing), sizeof *argument + strlen(argument->path));
    return argument->next;
}

static enum upend_status set_root(struct lister *lister, struct span root)
{
    return paged_copy(listing_arena(lister->listing), root, &lister->listing->root, lister->err);
}

static enum upend_status choose_root(struct lister *lister, const struct argument *arguments)
{
    const char *chosen = lister->request->input->root;
    if (chosen)
        TRY(set_root(lister, absolute_path(lister, chosen)));
    for (const struct argument *argument = arguments; argument; argument = next_argument(lister, argument)) {
        TRY(crew_check(lister->crew, lister->err));
        if (!has_place_in_tree(argument))
            continue;
        struct span folder = absolute_path(lister, argument->path);
        if (argument->kind == ARGUMENT_FILE && folder.size)
            folder = shared_folder(folder, span_head(folder, folder.size - 1));
        const char *root = lister->listing->root;
        if (root && span_starts_with(folder, span_of(root)))
            continue;
        if (chosen)
            return FAIL(
                lister->err, UPEND_ERR_USAGE,
                "%s is outside %s, the folder that documents are named from; choose another with --root",
                argument->path, chosen);
        TRY(set_root(lister, root ? shared_folder(folder, span_of(root)) : folder));
    }
    return lister->listing->root ? UPEND_OK : set_root(lister, absolute_path(lister, "."));
}

static enum upend_status refuse_if_in_output(const struct lister *lister, const struct argument *argument)
{
    /* The link leads to the file that standard input was redirected from, if any. */
    const char *path = argument->kind == ARGUMENT_STANDARD_INPUT ? "/dev/stdin" : argument->path;
    for (size_t i = 0; i < lister->request->outputs.count; i++) {
        const char *folder = lister->request->outputs.items[i];
        if (path_is_within(path, folder))
            return FAIL(lister->err, UPEND_ERR_INPUT, "the output %s %s the input %s; choose another output",
                        folder, path_is_within(folder, path) ? "is" : "holds", argument->path);
    }
    return UPEND_OK;
}

/* The argument's own path below the root, which begins its files' names. It lies in lister->path. */
static enum upend_status find_stem(struct lister *lister, const struct argument *argument, struct span *stem)
{
    const struct span path = absolute_path(lister, argument->path);
    TRY(buffer_check(&lister->path, "the list of files", lister->err));
    const size_t end = path.size - (argument->kind == ARGUMENT_FILE);
    *stem = span_after(span_head(path, end), min_u64(strlen(lister->listing->root), end));
    return UPEND_OK;
}

static enum upend_status add_folder(struct lister *lister, const struct argument *argument, struct span stem)
{
    struct listing *listing = lister->listing;
    const size_t first = listing_count(listing);
    TRY(walk_folder(listing, lister->request, argument, stem, lister->crew, lister->err));
    if (argument->pattern && listing_count(listing) == first)
        return FAIL(lister->err, UPEND_ERR_INPUT, "no file in %s matches %s; check the pattern",
                    argument->path, argument->pattern);
    return lister->request->finds_data_sets ? data_set_recognize(listing, first, lister->crew, lister->err)
                                            : UPEND_OK;
}

static enum upend_status add_files(struct lister *lister, const struct argument *argument)
{
    struct span name = span_of(basename(argument->path));
    TRY(refuse_if_in_output(lister, argument));
    if (has_place_in_tree(argument))
        TRY(find_stem(lister, argument, &name));
    if (argument->kind == ARGUMENT_FOLDER)
        return add_folder(lister, argument, name);
    struct input_file file = {.path = argument->path,
                              .size = argument->size,
                              .unpacked_size = argument->size,
                              .modified_ns = argument->modified_ns,
                              .origin = argument->kind == ARGUMENT_STANDARD_INPUT ? FILE_STANDARD_INPUT
                                                                                  : FILE_NAMED};
    TRY(listing_name_file(lister->listing, &file, name, lister->err));
    return listing_add_file(lister->listing, &file, lister->err);
}

static enum upend_status run(struct lister *lister)
{
    if (!getcwd(lister->working_folder, sizeof lister->working_folder))
        return FAIL_ERRNO(lister->err, "find", "the working folder");
    const struct argument *arguments;
    TRY(arguments_expand(lister->request->input->paths, listing_arena(lister->listing), lister->crew,
                         &arguments, lister->err));
    TRY(choose_root(lister, arguments));
    for (const struct argument *argument = arguments; argument; argument = next_argument(lister, argument)) {
        TRY(crew_check(lister->crew, lister->err));
        TRY(add_files(lister, argument));
    }
    return UPEND_OK;
}

enum upend_status listing_make(struct listing *listing, const struct listing_request *request,
                               struct crew *crew, struct upend_error *err)
{
    listing->finds_data_sets = request->finds_data_sets;
    listing->keeps_skipped = request->keeps_skipped;
    listing->members = calloc(1, sizeof *listing->members);
    if (!listing->members)
        return FAIL_MEMORY(err, "the list of files");
    pthread_mutex_init(&listing->members->mutex, NULL);
    listing_arena(listing)->allowance = allowance_share(request->allowance, LISTING_SHARE);
    struct lister lister = {.listing = listing, .request = request, .crew = crew, .err = err};
    const enum upend_status status = run(&lister);
    buffer_free(&lister.path);
    return status;
}

const char *listing_keep(const struct listing *listing, struct span text)
{
    const char *copy;
    struct upend_error err;
    return paged_copy(listing_arena(listing), text, &copy, &err) == UPEND_OK ? copy : NULL;
}

enum upend_status listing_name_file(const struct listing *listing, struct input_file *file, struct span name,
                                    struct upend_error *err)
{
    const struct span path = span_of(file->path);
    if (!span_ends_with(path, name))
        return paged_copy(listing_arena(listing), name, &file->name, err);
    file->name = file->path + path.size - name.size;
    return UPEND_OK;
}

static unsigned page_of(size_t number)
{
    return bit_width(((number >> FIRST_PAGE_BITS) + 1) >> 1);
}

static size_t first_on_page(unsigned page)
{
    return (((size_t)1 << page) - 1) << FIRST_PAGE_BITS;
}

struct input_file *listing_file(const struct listing *listing, size_t number)
{
    /* Neighbours share their pages, and so do their strings. */
    enum { NEIGHBOURS = 256 };
    static _Thread_local size_t neighbourhood;
    if (listing_arena(listing)->is_paged && neighbourhood != number / NEIGHBOURS) {
        neighbourhood = number / NEIGHBOURS;
        paged_touch(listing_arena(listing), 2 * (size_t)TOUCH_BYTES);
    }
    return listing->members->pages[page_of(number)] + (number - first_on_page(page_of(number)));
}

static enum upend_status append(const struct listing *listing, const struct input_file *file,
                                struct upend_error *err)
{
    const size_t number = listing_count(listing) + listing->members->count;
    if (number + 1 >= UINT32_MAX)
        return FAIL(err, UPEND_ERR_IO, "the input has more than 4,294,967,294 files");
    const unsigned page = page_of(number);
    if (number == first_on_page(page))
        TRY(paged_alloc(listing_arena(listing), (first_on_page(page + 1) - number) * sizeof *file,
                        (void **)&listing->members->pages[page], err));
    *listing_file(listing, number) = *file;
    return UPEND_OK;
}

enum upend_status listing_add_file(struct listing *listing, const struct input_file *file,
                                   struct upend_error *err)
{
    TRY(append(listing, file, err));
    listing->count++;
    if (__builtin_add_overflow(listing->total_bytes, file->size, &listing->total_bytes))
        listing->total_bytes = SIZE_UNKNOWN;
    return UPEND_OK;
}

static enum upend_status add_member(const struct listing *listing, const struct input_file *file,
                                    struct upend_error *err)
{
    TRY(append(listing, file, err));
    listing->members->count++;
    return UPEND_OK;
}

enum upend_status listing_add_members(const struct listing *listing, const struct input_file *files,
                                      size_t count, uint32_t *first, struct upend_error *err)
{
    enum upend_status status = UPEND_OK;
    pthread_mutex_lock(&listing->members->mutex);
    const size_t end = listing_count(listing) + listing->members->count;
    *first = *first ? *first : (uint32_t)end;
    for (size_t i = 0; i < count && status == UPEND_OK; i++) {
        if (*first + i < end)
            *listing_file(listing, *first + i) = files[i];
        else
            status = add_member(listing, &files[i], err);
    }
    pthread_mutex_unlock(&listing->members->mutex);
    return status;
}

void listing_free(struct listing *listing)
{
    if (listing->members)
        paged_free(listing_arena(listing));
    free(listing->members);
}
