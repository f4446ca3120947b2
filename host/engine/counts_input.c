#include "engine/counts_input.h"

#include "group/count_line.h"
#include "output/style.h"
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static enum upend_status list_documents(struct known_names *known, const struct pipeline *pipeline,
                                        const char *folder, struct upend_error *err)
{
    /* Whatever stage one may have read. A name too many can only make a key ambiguous. */
    const struct upend_input input = {.paths = {&folder, 1}, .hidden = true, .follow = true};
    struct listing *listing = calloc(1, sizeof *listing);
    if (!listing)
        return FAIL_MEMORY(err, "the document names");
    enum upend_status status =
        listing_make(listing, &(struct listing_request){.input = &input}, &pipeline->job->crew, err);
    for (size_t i = 0; status == UPEND_OK && i < listing_count(listing); i++)
        status = known_names_add(known, span_of(listing_file(listing, i)->name), err);
    listing_free(listing);
    free(listing);
    return status;
}

static enum upend_status read_style(const char *path, struct file_style *style, struct upend_error *err)
{
    char text[16] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return FAIL_ERRNO(err, "read", path);
    const struct span name = span_trim(span_of(fgets(text, sizeof text, file) ? text : ""));
    (void)fclose(file);
    for (unsigned known = 0; known < STYLE_COUNT; known++) {
        if (span_equal_folded(name, style_name(known))) {
            *style = (struct file_style){known, true};
            return UPEND_OK;
        }
    }
    return FAIL(err, UPEND_ERR_INPUT, "%s names no style; remove it, and use --from-style", path);
}

static struct span folder_of(const struct input_file *file)
{
    return (struct span){(const uint8_t *)file->path, (size_t)(basename(file->path) - file->path)};
}

static bool find_beside(const struct input_file *file, const char *name, char path[PATH_MAX])
{
    (void)snprintf(path, PATH_MAX, "%.*s%s", (int)folder_of(file).size, file->path, name);
    return file->size != SIZE_UNKNOWN && access(path, F_OK) == 0;
}

static enum upend_status read_companions(struct counts_input *counts, const struct input_file *file,
                                         const struct upend_counts_source *source, struct file_style *style,
                                         struct upend_error *err)
{
    char path[PATH_MAX];
    *style = (struct file_style){source->style, false};
    if (!source->documents && find_beside(file, DOCUMENTS_NAME, path))
        TRY(known_names_read(&counts->known, path, err));
    if (find_beside(file, STYLE_NAME, path))
        TRY(read_style(path, style, err));
    if (source->style_is_stated && style->style != source->style)
        return FAIL(err, UPEND_ERR_INPUT,
                    "%s says that the counts are in the %s style, not %s; leave out --from-style", path,
                    style_name(style->style), style_name(source->style));
    return UPEND_OK;
}

enum upend_status counts_input_load(struct counts_input *counts, const struct pipeline *pipeline,
                                    const struct upend_counts_source *source, struct upend_error *err)
{
    struct stat facts;
    if (source->documents && stat(source->documents, &facts) == 0 && S_ISDIR(facts.st_mode))
        TRY(list_documents(&counts->known, pipeline, source->documents, err));
    else if (source->documents)
        TRY(known_names_read(&counts->known, source->documents, err));

    const struct listing *listing = &pipeline->listing;
    counts->styles = calloc(listing_count(listing) + 1, sizeof *counts->styles);
    if (!counts->styles)
        return FAIL_MEMORY(err, "the list of files");
    for (size_t i = 0; i < listing_count(listing); i++) {
        const struct input_file *file = listing_file(listing, i);
        if (i && file->size != SIZE_UNKNOWN && file[-1].size != SIZE_UNKNOWN &&
            span_equal(folder_of(file), folder_of(file - 1)))
            counts->styles[i] = counts->styles[i - 1];
        else
            TRY(read_companions(counts, file, source, &counts->styles[i], err));
    }
    return UPEND_OK;
}

void counts_input_free(struct counts_input *counts)
{
    known_names_free(&counts->known);
    free(counts->styles);
}
