#include "chinese/tables.h"

__asm__(".pushsection .rodata\n"
        ".balign 64\n"
        "compiled_tables:\n"
        ".incbin \"" TABLES_FILE "\"\n"
        ".popsection");

extern const struct tables compiled_tables __attribute__((visibility("hidden")));

const struct tables *chinese_tables(void)
{
    return &compiled_tables;
}
