#include "device/environment.h"

#include "base/machine.h"
#include "base/numbers.h"
#include "device/device.h"
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* PoCL's paths hold 1,024 bytes, and it adds up to about 200 to the folder's. */
enum { FOLDER_BYTES = 768 };

static char cache_folder[FOLDER_BYTES];

static void make_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        (void)mkdir(path, 0700);
        *slash = '/';
    }
    (void)mkdir(path, 0700);
}

/* Creates the folder if need be. PoCL loads shared libraries from it, so it must allow that. */
static bool find_folder(char path[FOLDER_BYTES], const char *parent, const char *rest)
{
    if (!parent || !*parent || snprintf(path, FOLDER_BYTES, "%s%s", parent, rest) >= FOLDER_BYTES)
        return false;
    if (access(path, F_OK) != 0)
        make_folders(path);
    struct stat info;
    struct statvfs volume;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode) && access(path, R_OK | W_OK | X_OK) == 0 &&
           statvfs(path, &volume) == 0 && !(volume.f_flag & ST_NOEXEC);
}

/* Anyone may create a name under /tmp, and code is loaded from this one. */
static bool find_private_folder(char path[FOLDER_BYTES], const char *parent)
{
    char rest[32];
    (void)snprintf(rest, sizeof rest, "/upend-cache-%u", (unsigned)geteuid());
    struct stat info;
    return find_folder(path, parent, rest) && lstat(path, &info) == 0 && S_ISDIR(info.st_mode) &&
           info.st_uid == geteuid() && !(info.st_mode & (S_IWGRP | S_IWOTH));
}

static bool find_cache_folder(char path[FOLDER_BYTES])
{
    return find_folder(path, getenv("POCL_CACHE_DIR"), "") ||
           find_folder(path, getenv("XDG_CACHE_HOME"), "/upend") ||
           find_folder(path, getenv("HOME"), "/.cache/upend") ||
           find_private_folder(path, getenv("TMPDIR")) || find_private_folder(path, "/tmp") ||
           find_private_folder(path, "/var/tmp") || find_private_folder(path, "/dev/shm");
}

void environment_prepare(void)
{
    static bool prepared;
    if (prepared)
        return;
    prepared = true;
    (void)setenv("POCL_SIGFPE_HANDLER", "0", true);

    /* PoCL lists no device if it cannot create its folder, and aborts if the name is empty. */
    if (find_cache_folder(cache_folder)) {
        (void)setenv("POCL_CACHE_DIR", cache_folder, true);
    } else {
        cache_folder[0] = '\0';
        (void)unsetenv("POCL_CACHE_DIR");
    }
}

const char *environment_cache_folder(void)
{
    return *cache_folder ? cache_folder : NULL;
}

void device_prepare(unsigned threads)
{
    environment_prepare();
    /* PoCL ignores CPU affinity, and wakes all its threads for each command. It renamed this variable in
     * version 4. */
    char count[16];
    (void)snprintf(count, sizeof count, "%u", (unsigned)clamp_u64(threads, 1, machine_cores()));
    (void)setenv("POCL_MAX_PTHREAD_COUNT", count, true);
    (void)setenv("POCL_CPU_MAX_CU_COUNT", count, true);
}

void signals_save(struct signal_state *state)
{
    memset(state, 0, sizeof *state);
    for (int number = 1; number < (int)COUNT_OF(state->actions); number++)
        (void)sigaction(number, NULL, &state->actions[number]);
    (void)sigaltstack(NULL, &state->stack);
}

void signals_restore(const struct signal_state *state)
{
    for (int number = 1; number < (int)COUNT_OF(state->actions); number++) {
        struct sigaction now;
        if (sigaction(number, NULL, &now) == 0 && now.sa_handler != state->actions[number].sa_handler)
            (void)sigaction(number, &state->actions[number], NULL);
    }
    (void)sigaltstack(&state->stack, NULL);
}
