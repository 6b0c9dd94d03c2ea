// Reads and writes the states of a store's views.

#ifndef SEGFOLD_STATE_VIEWFILES_H
#define SEGFOLD_STATE_VIEWFILES_H

#include "State/ReadState.h"
#include "Tables/StoreSource.h"

namespace segfold {

/// A view's name, and its query.
using View = std::pair<const std::string, std::string>;

/// Throws `NotFound` if it has no state.
StateReader openView(const Directory &store, const View &view);

/// Returns why a view's state cannot be extended to the store's rows without
/// reading the partition, or nothing. Sets the sources that it covers.
std::string findStaleness(const Coverage &coverage,
                          llvm::ArrayRef<SourcePtr> sources,
                          std::vector<SourcePtr> &covered);

/// Gives a view the state of all the store's rows. It reads only those that the
/// old state lacks, unless that is stale or damaged. `plan` takes the store.
void updateView(const std::shared_ptr<const OpenStore> &store, const View &view,
                const std::shared_ptr<const AnalyzedPlan> &plan,
                const Scratch &scratch, Workspace &workspace);

/// Deletes the states of all but the schema's views.
void removeOtherViews(const Directory &store, const StoreSchema &schema);

} // namespace segfold

#endif // SEGFOLD_STATE_VIEWFILES_H
