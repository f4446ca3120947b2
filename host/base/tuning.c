#include "base/tuning.h"

#include <stdlib.h>
#include <string.h>

uint64_t tuning_get(const char *name, uint64_t fallback)
{
    const size_t name_bytes = strlen(name);
    for (const char *at = getenv("UPEND_TUNING"); at && *at; at += strcspn(at, ",")) {
        at += *at == ',';
        if (strncmp(at, name, name_bytes) == 0 && at[name_bytes] == '=')
            return strtoull(at + name_bytes + 1, NULL, 10);
    }
    return fallback;
}
