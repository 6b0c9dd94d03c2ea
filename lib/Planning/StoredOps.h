// The names of ops in a stored plan. They are in users' files, so none may
// change.

#ifndef SEGFOLD_PLANNING_STOREDOPS_H
#define SEGFOLD_PLANNING_STOREDOPS_H

#include "Dialect/FoldOps.h"

namespace segfold::fold {

/// Each op's name in a stored plan, and in the dialect.
constexpr std::array<std::pair<llvm::StringLiteral, llvm::StringLiteral>, 26>
    kStoredOps = {{
        {"column", ColumnOp::getOperationName()},
        {"link", LinkOp::getOperationName()},
        {"gather", GatherOp::getOperationName()},
        {"call", CallOp::getOperationName()},
        {"match", MatchOp::getOperationName()},
        {"calendar", CalendarOp::getOperationName()},
        {"constant", ConstantOp::getOperationName()},
        {"add", AddOp::getOperationName()},
        {"subtract", SubOp::getOperationName()},
        {"multiply", MulOp::getOperationName()},
        {"divide", DivOp::getOperationName()},
        {"remainder", RemOp::getOperationName()},
        {"and", AndOp::getOperationName()},
        {"or", OrOp::getOperationName()},
        {"xor", XorOp::getOperationName()},
        {"not", NotOp::getOperationName()},
        {"compare", CompareOp::getOperationName()},
        {"select", SelectOp::getOperationName()},
        {"cast", CastOp::getOperationName()},
        {"is_valid", IsValidOp::getOperationName()},
        {"null_if", NullIfOp::getOperationName()},
        {"fold", GroupOp::getOperationName()},
        {"finalize", FinalizeOp::getOperationName()},
        {"label", LabelOp::getOperationName()},
        {"statistic", StatisticOp::getOperationName()},
        {"summary", SummaryOp::getOperationName()},
    }};

} // namespace segfold::fold

#endif // SEGFOLD_PLANNING_STOREDOPS_H
