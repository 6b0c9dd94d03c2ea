/* The C API's errors, and the conventions of all its headers.
 *
 * Errors. A function that can fail returns NULL, or an error that the caller
 * frees. After an error its results are unwritten. No function prints, exits,
 * aborts or throws.
 *
 * Ownership. The caller frees each handle once, with its own `_free` function,
 * which accepts NULL. Handles may be freed in any order. Every other pointer is
 * borrowed for the call, unless its comment says otherwise.
 *
 * Threads. Any number of threads may use one handle at once, until it is freed.
 *
 * Options. Start a struct of options as `{0}`, which gives the defaults, as
 * does a NULL in its place. Later releases add fields at the end.
 *
 * Text is UTF-8, and ends with a zero byte. */

#ifndef SEGFOLD_C_ERROR_H
#define SEGFOLD_C_ERROR_H

#include "segfold/Export.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The same numbers as `segfold::ErrorCode`. */
typedef enum segfold_code {
  SEGFOLD_OK,
  SEGFOLD_INVALID_PLAN,
  SEGFOLD_INVALID_ARGUMENT,
  SEGFOLD_UNSUPPORTED,
  SEGFOLD_NOT_FOUND,
  SEGFOLD_TYPE_MISMATCH,
  SEGFOLD_SCHEMA_MISMATCH,
  SEGFOLD_EXTENT_OUT_OF_RANGE,
  SEGFOLD_EXTENT_UNSUPPORTED,
  SEGFOLD_LENGTH_MISMATCH,
  SEGFOLD_ROW_BOUND,
  SEGFOLD_OVERFLOW,
  SEGFOLD_DUPLICATE_KEY,
  SEGFOLD_PLAN_MISMATCH,
  SEGFOLD_VERSION_MISMATCH,
  SEGFOLD_OVERLAP,
  SEGFOLD_CORRUPT,
  SEGFOLD_BUSY,
  SEGFOLD_LIMIT,
  SEGFOLD_IO,
  SEGFOLD_CANCELLED
} segfold_code;

typedef struct segfold_error segfold_error;

/* Gives `SEGFOLD_OK` for NULL. */
SEGFOLD_EXPORT segfold_code segfold_error_code(const segfold_error *error);

/* Gives the code's name, such as "NotFound", in static storage. */
SEGFOLD_EXPORT const char *segfold_error_name(const segfold_error *error);

/* Names what is at fault, and what was expected. It lives as long as `error`.
 */
SEGFOLD_EXPORT const char *segfold_error_message(const segfold_error *error);

SEGFOLD_EXPORT void segfold_error_free(segfold_error *error);

#ifdef __cplusplus
}
#endif

#endif /* SEGFOLD_C_ERROR_H */
