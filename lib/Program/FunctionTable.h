// The parts of the table of scalar functions.

#ifndef SEGFOLD_PROGRAM_FUNCTIONTABLE_H
#define SEGFOLD_PROGRAM_FUNCTIONTABLE_H

#include "Program/ScalarFunctions.h"

namespace segfold {

inline const ColumnType kBool{ColumnType::Kind::Bool};
inline const ColumnType kInt64{ColumnType::Kind::Int, 64};
inline const ColumnType kFloat64{ColumnType::Kind::Float, 64};
inline const ColumnType kDate{ColumnType::Kind::Date};
inline const ColumnType kText{ColumnType::Kind::Text};

std::vector<ScalarFunction> listNumberFunctions();
std::vector<ScalarFunction> listTextFunctions();
std::vector<ScalarFunction> listPatternFunctions();
std::vector<ScalarFunction> listTimeFunctions();
std::vector<ScalarFunction> listChoiceFunctions();
std::vector<ScalarFunction> listSketchFunctions();

} // namespace segfold

#endif // SEGFOLD_PROGRAM_FUNCTIONTABLE_H
