// Prints tables as text.

#ifndef SEGFOLD_TOOLS_TEXTFORMATS_H
#define SEGFOLD_TOOLS_TEXTFORMATS_H

#include "Columns/HeldTable.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/raw_ostream.h"

namespace segfold::cli {

/// Spells out control characters and bytes that are not UTF-8, so that a
/// terminal shows them and obeys none.
std::string escapeForTerminal(llvm::StringRef text);

/// Adds `name` to `taken` and returns it, with a suffix such as `_1` if it is
/// there already.
std::string takeUniqueName(const std::string &name, llvm::StringSet<> &taken);

void printAligned(const HeldTable &table, llvm::raw_ostream &stream);
/// Null is an empty field, and empty text is a pair of quotes.
void printCsv(const HeldTable &table, llvm::raw_ostream &stream,
              bool isTerminal);
/// Prints an array with an object for each row.
void printJson(const HeldTable &table, llvm::raw_ostream &stream);

} // namespace segfold::cli

#endif // SEGFOLD_TOOLS_TEXTFORMATS_H
