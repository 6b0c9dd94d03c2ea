// Emits a mask's 64 bits for one word of rows.

#ifndef SEGFOLD_CONVERSION_WORDEVALUATOR_H
#define SEGFOLD_CONVERSION_WORDEVALUATOR_H

#include "Conversion/RowEvaluator.h"
#include "Emit/Bundle.h"

namespace segfold::fold {

/// Cheap comparisons take all 64 rows as a vector, and logic takes a word at a
/// time. Costly ones are tested row by row, where the cheap ones leave a doubt.
class WordEvaluator {
public:
  /// `clip` has the word's rows that lie inside the extent.
  WordEvaluator(Emitter &e, mlir::Value word, mlir::Value clip,
                bool readsStates);

  /// Returns the clipped bits of `mask`. A null mask is true.
  mlir::Value operator()(mlir::Value mask);

private:
  /// The bits outside `needed` are left unspecified.
  mlir::Value evaluate(mlir::Value mask, mlir::Value needed);
  mlir::Value evaluateConjunction(AndOp op, mlir::Value needed);
  mlir::Value evaluateByRow(mlir::Value mask, mlir::Value needed);
  mlir::Value dispatch(mlir::Value mask, mlir::Value needed);

  Emitter &e;
  mlir::Value firstRow;
  mlir::Value clip;
  bool readsStates;
  RowEvaluator vectors;
  VectorCosts costs;
  /// The masks that are known for all of `clip`.
  llvm::DenseMap<mlir::Value, mlir::Value> words;
};

} // namespace segfold::fold

#endif // SEGFOLD_CONVERSION_WORDEVALUATOR_H
