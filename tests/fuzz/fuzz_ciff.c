/* The input is a CIFF file. Reading its lists whole and streaming them must agree. What is accepted must
 * verify, and its export must come back unchanged. */
#include "support/scratch.h"
#include "upend/exchange.h"
#include <assert.h>
#include <stdlib.h>
#include <unistd.h>

static const struct upend_work work = {.threads = 1};

/* Leaves `exported` empty if the file is refused. */
static void import_and_export(struct span file, const char *tuning, struct buffer *exported)
{
    struct upend_error err;
    struct upend_report report;
    const struct upend_index_output output = {.folder = "index", .overwrite = true};
    setenv("UPEND_TUNING", tuning, 1);
    scratch_write("in.ciff", file);
    enum upend_status status = upend_import("in.ciff", NULL, &output, &work, &report, &err);
    if (status == UPEND_ERR_USAGE)
        status = upend_import("in.ciff", &(struct upend_analysis){.analyzer = "whitespace"}, &output, &work,
                              &report, &err);
    assert(status == UPEND_OK || status == UPEND_ERR_INPUT);
    if (status != UPEND_OK)
        return;

    struct upend_index *index;
    status = upend_index_open("index", &index, &err);
    if (status == UPEND_OK)
        status = upend_index_verify(index, &work, &err);
    if (status == UPEND_OK)
        status = upend_export(index, &(struct upend_export_output){"ciff", "out.ciff", true}, &work, &report,
                              &err);
    assert(status == UPEND_OK);
    upend_index_close(index);
    scratch_read("out.ciff", exported);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char home[4096], folder[] = "/dev/shm/upend-fuzz-XXXXXX"; /* Where syncing costs nothing. */
    if (!getcwd(home, sizeof home) || !mkdtemp(folder) || chdir(folder) != 0)
        abort();
    struct buffer whole = {0}, streamed = {0}, again = {0};
    import_and_export((struct span){data, size}, "", &whole);
    import_and_export((struct span){data, size}, "list_bytes=12,block_bytes=5,run_bytes=600,weak_hash=1",
                      &streamed);
    assert(span_equal(buffer_span(&whole), buffer_span(&streamed)));
    if (whole.size)
        import_and_export(buffer_span(&whole), "", &again);
    assert(span_equal(buffer_span(&whole), buffer_span(&again)));
    buffer_free(&whole);
    buffer_free(&streamed);
    buffer_free(&again);
    if (chdir(home) != 0)
        abort();
    scratch_remove(folder);
    return 0;
}
