#include "engine/run.h"

#include <stdlib.h>

void portion_free(struct portion *portion)
{
    notes_free(&portion->notes);
    buffer_free(&portion->rows);
    buffer_free(&portion->ids);
    buffer_free(&portion->text_blocks);
}

void run_free_portions(struct run *run)
{
    for (size_t i = 0; i < run_portion_count(run); i++)
        portion_free(run_portion(run, i));
    buffer_free(&run->portions);
    for (; run->arena_count; run->arena_count--)
        arena_free(&run->arenas[run->arena_count - 1].arena);
}

void run_free(struct run *run)
{
    run_free_portions(run);
    free(run->arenas);
    buffer_free(&run->passages);
    vocabulary_free(&run->vocabulary);
    dictionary_destroy(run->dictionary);
    *run = (struct run){0};
}
