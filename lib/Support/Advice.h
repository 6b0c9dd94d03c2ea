// Lets a message name an option as its reader would write it.

#ifndef SEGFOLD_SUPPORT_ADVICE_H
#define SEGFOLD_SUPPORT_ADVICE_H

#include <string>

namespace segfold {

/// Returns the wording with the command's flags, or the one with Python's
/// arguments.
const char *advise(const char *withFlags, const char *forPython);
/// Returns the option that gives a column of a text file its type.
std::string adviseType(const std::string &column, const std::string &type);
inline const char *adviseUnion() {
  return advise("--union-by-name", "Table(.., union_by_name=True)");
}

/// The Python package calls this when it is imported. Its copy of the library
/// serves no other host.
void adviseForPython();

} // namespace segfold

#endif // SEGFOLD_SUPPORT_ADVICE_H
