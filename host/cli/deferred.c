#include "deferred.h"

#ifdef UPEND_DEFER
#include "console.h"
#include <archive.h>
#include <archive_entry.h>
#include <dlfcn.h>
#include <libstemmer.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unicode/uchar.h>
#include <unicode/ucnv.h>
#include <unicode/unorm2.h>
#include <unicode/uscript.h>
#include <unicode/ustring.h>
#include <unistd.h>

/* clang-format off */
#define ARCHIVE_FUNCTIONS(F, L)                                                                              \
    F(L, mode_t, archive_entry_filetype, (struct archive_entry *a), (a))                                     \
    F(L, const char *, archive_entry_hardlink, (struct archive_entry *a), (a))                               \
    F(L, const char *, archive_entry_pathname, (struct archive_entry *a), (a))                               \
    F(L, la_int64_t, archive_entry_size, (struct archive_entry *a), (a))                                     \
    F(L, int, archive_entry_sparse_count, (struct archive_entry *a), (a))                                    \
    F(L, const char *, archive_error_string, (struct archive *a), (a))                                       \
    F(L, la_int64_t, archive_filter_bytes, (struct archive *a, int b), (a, b))                               \
    F(L, int, archive_read_data_block,                                                                       \
      (struct archive *a, const void **b, size_t *c, la_int64_t *d), (a, b, c, d))                           \
    F(L, int, archive_read_free, (struct archive *a), (a))                                                   \
    F(L, la_int64_t, archive_read_header_position, (struct archive *a), (a))                                 \
    F(L, struct archive *, archive_read_new, (void), ())                                                     \
    F(L, int, archive_read_next_header, (struct archive *a, struct archive_entry **b), (a, b))               \
    F(L, int, archive_read_open2,                                                                            \
      (struct archive *a, void *b, archive_open_callback *c, archive_read_callback *d,                       \
       archive_skip_callback *e, archive_close_callback *f), (a, b, c, d, e, f))                             \
    F(L, int, archive_read_set_options, (struct archive *a, const char *b), (a, b))                          \
    F(L, int, archive_read_support_filter_compress, (struct archive *a), (a))                                \
    F(L, int, archive_read_support_format_empty, (struct archive *a), (a))                                   \
    F(L, int, archive_read_support_format_raw, (struct archive *a), (a))                                     \
    F(L, int, archive_read_support_format_tar, (struct archive *a), (a))                                     \
    F(L, int, archive_read_support_format_zip_streamable, (struct archive *a), (a))

#define ICU_FUNCTIONS(F, L)                                                                                  \
    F(L, void, u_charAge, (UChar32 a, UVersionInfo b), (a, b))                                               \
    F(L, int8_t, u_charType, (UChar32 a), (a))                                                               \
    F(L, const char *, u_errorName, (UErrorCode a), (a))                                                     \
    F(L, int32_t, u_getIntPropertyValue, (UChar32 a, UProperty b), (a, b))                                   \
    F(L, UBool, u_hasBinaryProperty, (UChar32 a, UProperty b), (a, b))                                       \
    F(L, UBool, u_isUWhiteSpace, (UChar32 a), (a))                                                           \
    F(L, UChar *, u_strFromUTF8,                                                                             \
      (UChar *a, int32_t b, int32_t *c, const char *d, int32_t e, UErrorCode *f), (a, b, c, d, e, f))        \
    F(L, char *, u_strToUTF8,                                                                                \
      (char *a, int32_t b, int32_t *c, const UChar *d, int32_t e, UErrorCode *f), (a, b, c, d, e, f))        \
    F(L, UChar32, u_tolower, (UChar32 a), (a))                                                               \
    F(L, const char *, ucnv_detectUnicodeSignature,                                                          \
      (const char *a, int32_t b, int32_t *c, UErrorCode *d), (a, b, c, d))                                   \
    F(L, const UNormalizer2 *, unorm2_getNFKCCasefoldInstance, (UErrorCode *a), (a))                         \
    F(L, int32_t, unorm2_normalize,                                                                          \
      (const UNormalizer2 *a, const UChar *b, int32_t c, UChar *d, int32_t e, UErrorCode *f),                \
      (a, b, c, d, e, f))                                                                                    \
    F(L, UScriptCode, uscript_getScript, (UChar32 a, UErrorCode *b), (a, b))

/* C++'s names for validate_utf8 and get_active_implementation. The rest of simdjson is in its header. */
#define SIMDJSON_FUNCTIONS(F, L)                                                                             \
    F(L, bool, _ZN8simdjson13validate_utf8EPKcm, (const char *a, size_t b), (a, b))                          \
    F(L, void *, _ZN8simdjson25get_active_implementationEv, (void), ())

#define STEMMER_FUNCTIONS(F, L)                                                                              \
    F(L, void, sb_stemmer_delete, (struct sb_stemmer *a), (a))                                               \
    F(L, int, sb_stemmer_length, (struct sb_stemmer *a), (a))                                                \
    F(L, const char **, sb_stemmer_list, (void), ())                                                         \
    F(L, struct sb_stemmer *, sb_stemmer_new, (const char *a, const char *b), (a, b))                        \
    F(L, const sb_symbol *, sb_stemmer_stem, (struct sb_stemmer *a, const sb_symbol *b, int c), (a, b, c))
/* clang-format on */

/* Takes a result of dlopen or dlsym. */
static void *require(void *found)
{
    if (!found) {
        console_error("cannot load a library: %s", dlerror());
        _exit(EXIT_FAILED);
    }
    return found;
}

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-reserved-identifier) */
#define DECLARE(library, type, name, parameters, arguments) static type(*real_##name) parameters;

#define QUOTE(name) #name /* After ICU's macros have added its version. */
#define FIND(library, type, name, parameters, arguments) real_##name = require(dlsym(handle, QUOTE(name)));

#define FORWARD(library, type, name, parameters, arguments)                                                  \
    type name parameters                                                                                     \
    {                                                                                                        \
        need_##library();                                                                                    \
        return real_##name arguments;                                                                        \
    }

#define DEFER(library, FUNCTIONS, soname)                                                                    \
    FUNCTIONS(DECLARE, library)                                                                              \
    static atomic_bool has_##library;                                                                        \
    static void load_##library(void)                                                                         \
    {                                                                                                        \
        void *handle = require(dlopen(soname, RTLD_LAZY | RTLD_LOCAL));                                      \
        FUNCTIONS(FIND, library)                                                                             \
        has_##library = true;                                                                                \
    }                                                                                                        \
    static void need_##library(void)                                                                         \
    {                                                                                                        \
        static pthread_once_t once = PTHREAD_ONCE_INIT;                                                      \
        if (!has_##library)                                                                                  \
            pthread_once(&once, load_##library);                                                             \
    }                                                                                                        \
    FUNCTIONS(FORWARD, library)

DEFER(archive, ARCHIVE_FUNCTIONS, ARCHIVE_SONAME)
DEFER(icu, ICU_FUNCTIONS, ICU_SONAME)
DEFER(simdjson, SIMDJSON_FUNCTIONS, SIMDJSON_SONAME)
DEFER(stemmer, STEMMER_FUNCTIONS, STEMMER_SONAME)
/* NOLINTEND(bugprone-macro-parentheses, bugprone-reserved-identifier) */

void deferred_load_all(void)
{
    need_archive();
    need_icu();
    need_simdjson();
    need_stemmer();
}
#else
void deferred_load_all(void)
{
}
#endif
