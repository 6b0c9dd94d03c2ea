// Takes URIs apart, and keeps their secrets out of messages.

#ifndef SEGFOLD_SUPPORT_URI_H
#define SEGFOLD_SUPPORT_URI_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace segfold {

/// The parts of `scheme://user:password@host/path?query`, as they are written.
/// A strict parser would not do: people paste keys and passwords unescaped, and
/// `?` and `[` are also wildcards.
struct Uri {
  /// Returns nothing for a plain path. The parts refer to `text`.
  static std::optional<Uri> parse(llvm::StringRef text);

  llvm::StringRef scheme, user, password, host, path, query;
};

/// Overwrites the passwords and tokens of any URIs in the text with asterisks.
/// All else stays in its place.
std::string hideSecrets(llvm::StringRef text);

/// Throws `Unsupported` for a URI. `what` names the things that the path is
/// for.
void requirePlainPath(llvm::StringRef path, llvm::StringRef what);

} // namespace segfold

#endif // SEGFOLD_SUPPORT_URI_H
