/* Runs a fuzz target on each file of a folder, so that targets and seeds keep working without libFuzzer. */
#include "support/scratch.h"
#include <glob.h>
#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int main(int argc, char **argv)
{
    struct buffer bytes = {0};
    glob_t seeds;
    buffer_printf(&bytes, "%s/*", argv[argc - 1]);
    buffer_append(&bytes, "", 1);
    const bool has_seeds = !bytes.failed && glob((const char *)bytes.data, 0, NULL, &seeds) == 0;
    for (size_t i = 0; has_seeds && i < seeds.gl_pathc; i++) {
        puts(seeds.gl_pathv[i]);
        scratch_read(seeds.gl_pathv[i], &bytes);
        LLVMFuzzerTestOneInput(bytes.data, bytes.size);
    }
    if (has_seeds)
        globfree(&seeds);
    else
        (void)fprintf(stderr, "no seeds in %s\n", argv[argc - 1]);
    buffer_free(&bytes);
    return !has_seeds;
}
