// Adds, drops and updates the views of a store.

#ifndef SEGFOLD_API_VIEWS_H
#define SEGFOLD_API_VIEWS_H

#include "Store/Directory.h"

namespace segfold {

void addView(const Directory &store, const std::string &name,
             const std::string &query);
void dropView(const Directory &store, const std::string &name);

/// Is an `UpdateViews`. A view that fails gets a notice, and stays as it was.
void updateViews(const Directory &store, Contents contents,
                 const Scratch &scratch, uint64_t memory);

} // namespace segfold

#endif // SEGFOLD_API_VIEWS_H
