// The facade of stores.

#include "segfold/Store.h"

#include "API/Views.h"
#include "Store/Compact.h"
#include "Tables/AppendTable.h"

using namespace segfold;

std::vector<Segment> Store::append(const Table &rows,
                                   const AppendOptions &options,
                                   const RunOptions &run) const {
  Appended appended = appendTable(path, rows, options, run);
  if (appended.isRepeat && run.log)
    run.log("the append '" + *options.id +
            "' was made before, so nothing was added");
  return appended.segments;
}

CompactReport Store::compact(const CompactOptions &options,
                             const RunOptions &run) const {
  return compactStore(Directory(FileSystem::getReal(), path, run), options,
                      updateViews);
}

void Store::addView(const std::string &name, const std::string &query,
                    const RunOptions &run) const {
  segfold::addView(Directory(FileSystem::getReal(), path, run), name, query);
}

void Store::dropView(const std::string &name, const RunOptions &run) const {
  segfold::dropView(Directory(FileSystem::getReal(), path, run), name);
}

StoreSummary Store::inspect(const RunOptions &run) const {
  Directory store(FileSystem::getReal(), path, run);
  Contents contents = store.read();
  StoreSummary summary{.views = contents.schema.views};
  for (auto [name, type] :
       llvm::zip_equal(contents.schema.names, contents.schema.types))
    summary.columns.emplace_back(name, type.str());
  if (contents.partition) {
    summary.partedBy = contents.partition->footer.partedBy;
    summary.partitionRows = contents.partition->footer.rows;
  }
  for (const SegmentName &name : contents.pending) {
    Footer footer;
    try {
      footer = store.openSegment(name, contents.schema).footer;
    } catch (const Error &error) {
      store.log(error.what());
    }
    summary.pending.push_back({name.path, footer.rows, footer.bytes});
  }
  return summary;
}
