/* What upend uses of simdjson, behind a C interface. */
#ifndef UPEND_INPUT_SIMDJSON_BRIDGE_H
#define UPEND_INPUT_SIMDJSON_BRIDGE_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

bool simdjson_is_utf8(const uint8_t *text, size_t size);

/* One per thread. NULL when memory is short. */
struct simdjson_parser *simdjson_parser_create(void);

/* Accepts NULL. */
void simdjson_parser_destroy(struct simdjson_parser *parser);

/* `key` points after the key's opening quote. `value` is the value as written, perhaps with white
 * space after it; of an array or object, only the bracket. */
typedef void simdjson_member_fn(void *context, const uint8_t *key, const uint8_t *value, size_t value_bytes);

enum simdjson_outcome { SIMDJSON_DONE, SIMDJSON_NOT_UTF8, SIMDJSON_MALFORMED, SIMDJSON_NO_MEMORY };

/* Visits the members of the one object in padded `text`. Numbers and escapes are left unread, so
 * that NaN, a huge integer or a lone surrogate spoils nothing. SIMDJSON_MALFORMED sets *cause. */
enum simdjson_outcome simdjson_visit_object(struct simdjson_parser *parser, const uint8_t *text, size_t size,
                                            simdjson_member_fn *visit, void *context, const char **cause);

#ifdef __cplusplus
}
#endif
#endif
