// Adds the bands of an exact sum of floats, and rounds once.

#ifndef SEGFOLD_FUNCTIONS_FLOATSUM_H
#define SEGFOLD_FUNCTIONS_FLOATSUM_H

#include "Program/FloatParts.h"
#include "llvm/ADT/SmallVector.h"

namespace segfold {

class FloatSum {
public:
  /// Takes the sums of one band's limbs. The bands ascend.
  void add(int band, __int128 high, __int128 low);
  /// Returns the nearest `double`, or nothing if there was no band.
  std::optional<double> round() const;

private:
  struct Band {
    int number;
    __int128 high, low;
  };

  llvm::SmallVector<Band, 4> finite;
  /// The sum of the infinities and NaNs.
  std::optional<double> other;
};

} // namespace segfold

#endif // SEGFOLD_FUNCTIONS_FLOATSUM_H
