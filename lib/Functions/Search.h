// Finds a text within others, in linear time.

#ifndef SEGFOLD_FUNCTIONS_SEARCH_H
#define SEGFOLD_FUNCTIONS_SEARCH_H

#include "Functions/Arguments.h"

namespace segfold {

/// Returns the offset of `part`, or `npos`.
size_t findText(std::string_view text, std::string_view part);

/// Sets the bit of each row whose text holds `part`. It searches texts that lie
/// end to end as one.
void markRowsWith(const Operand &texts, int64_t rows, std::string_view part,
                  uint8_t *bits);

} // namespace segfold

#endif // SEGFOLD_FUNCTIONS_SEARCH_H
