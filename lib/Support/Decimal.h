// Prints a decimal with all the digits of its scale.

#ifndef SEGFOLD_SUPPORT_DECIMAL_H
#define SEGFOLD_SUPPORT_DECIMAL_H

#include <string>

namespace segfold {

/// Puts the point into an integer's text, which may start with a minus.
inline std::string placePoint(std::string integer, size_t scale) {
  if (!scale)
    return integer;
  size_t sign = integer.starts_with('-'), digits = integer.size() - sign;
  integer.insert(sign, std::max(digits, scale + 1) - digits, '0');
  return integer.insert(integer.size() - scale, ".");
}

} // namespace segfold

#endif // SEGFOLD_SUPPORT_DECIMAL_H
