#include "engine/run.h"

#include <stdlib.h>

void run_free_portions(struct run *run)
{
    for (size_t i = 0; i < run->portion_count; i++) {
        notes_free(&run->portions[i]->notes);
        buffer_free(&run->portions[i]->rows);
        buffer_free(&run->portions[i]->ids);
        buffer_free(&run->portions[i]->text_blocks);
    }
    for (unsigned i = 0; i < run->arena_count; i++)
        arena_free(&run->arenas[i].arena);
    free(run->portions);
    free(run->arenas);
    *run = (struct run){.dictionary = run->dictionary, .is_last = run->is_last};
}

void run_free(struct run *run)
{
    run_free_portions(run);
    dictionary_destroy(run->dictionary);
    *run = (struct run){0};
}
