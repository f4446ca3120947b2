/* upend_delete: the segments that hold the documents are written again without them. */
#include "index/name_search.h"
#include "update/update.h"
#include "upend/update.h"
#include <inttypes.h>
#include <stdlib.h>

/* What name_search takes for a name, with its result. */
enum { SEARCH_BYTES = 96 };

/* The names stay in memory throughout, so they come off the budget. */
static enum upend_status book_names(struct job *job, struct upend_strings names, struct upend_error *err)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < names.count; i++)
        bytes += sizeof *names.items + strlen(names.items[i]) + 1;
    /* Threads take up to half of any memory that is added. */
    if (3 * bytes > job->budget_bytes)
        return FAIL(err, UPEND_ERR_MEMORY,
                    "a list of %zu names needs --memory %" PRIu64 "M; or delete them in parts", names.count,
                    divide_up(job->crew.memory_bytes + 2 * (3 * bytes - job->budget_bytes + 8 * MIB), MIB));
    job->budget_bytes -= bytes;
    return UPEND_OK;
}

static enum upend_status drop_names(struct update *update, struct upend_strings names, bool as_printed,
                                    uint32_t *documents, struct upend_error *err)
{
    TRY(name_search(update_roll(update), &update->job.crew, names, as_printed, documents, err));
    for (size_t i = 0; i < names.count; i++) {
        if (documents[i] != NO_DOCUMENT) {
            TRY(update_drop(update, documents[i], err));
            continue;
        }
        struct upend_error cause;
        error_format(&cause, "has no document named '%.500s'%s", names.items[i],
                     as_printed ? "; names are as search and lookup print them" : "");
        TRY(job_reject(&update->job, update->index->path, 0, cause.message, err));
    }
    return UPEND_OK;
}

static enum upend_status delete_names(struct update *update, const char *index, struct upend_strings names,
                                      bool as_printed, struct upend_error *err)
{
    TRY(book_names(&update->job, names, err));
    TRY(update_open(update, index, err));
    const size_t step = min_u64(names.count, job_allowance(&update->job, 2).bytes / SEARCH_BYTES) + 1;
    uint32_t *documents = calloc(step, sizeof *documents);
    enum upend_status status = documents ? UPEND_OK : FAIL_MEMORY(err, "the names");
    for (size_t first = 0; first < names.count && status == UPEND_OK; first += step) {
        const struct upend_strings part = {names.items + first, min_u64(step, names.count - first)};
        status = drop_names(update, part, as_printed, documents, err);
    }
    free(documents);
    TRY(status);
    job_lap(&update->job, "names");
    return update_publish(update, false, err);
}

enum upend_status upend_delete(const char *index, struct upend_strings names, bool as_printed,
                               const struct upend_work *work, struct upend_report *report,
                               struct upend_error *err)
{
    REQUIRE(err, index);
    TRY(strings_check(names, "names", err));
    struct update update = {0};
    enum upend_status status = job_begin(&update.job, work, report, err);
    if (status == UPEND_OK)
        status = delete_names(&update, index, names, as_printed, err);
    return update_end(&update, status);
}
