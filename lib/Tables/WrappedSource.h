// A source that is another one, but for what a subclass overrides.

#ifndef SEGFOLD_TABLES_WRAPPEDSOURCE_H
#define SEGFOLD_TABLES_WRAPPEDSOURCE_H

#include "Formats/Source.h"

namespace segfold {

class WrappedSource : public Source {
public:
  WrappedSource(SourcePtr inner, SourceIdentity identity)
      : Source(std::move(identity)), inner(std::move(inner)) {}
  explicit WrappedSource(const SourcePtr &inner)
      : WrappedSource(inner, inner->identity) {}

  std::shared_ptr<arrow::Schema>
  getSchema(const SchemaRequest &request) override {
    return inner->getSchema(request);
  }
  std::vector<std::string> getColumns(llvm::ArrayRef<std::string> names,
                                      Poll poll) override {
    return inner->getColumns(names, poll);
  }
  std::vector<std::string> findColumns(llvm::ArrayRef<std::string> names,
                                       Poll poll) override {
    return inner->findColumns(names, poll);
  }
  std::vector<std::string> getFolderColumns(llvm::ArrayRef<std::string> names,
                                            Poll poll) override {
    return inner->getFolderColumns(names, poll);
  }
  std::vector<std::string> getDeclaredColumns() const override {
    return inner->getDeclaredColumns();
  }
  const Location *getLocation() const override { return inner->getLocation(); }
  uint64_t countBytes() const override { return inner->countBytes(); }
  bool infersTypes() const override { return inner->infersTypes(); }
  bool mayOmitColumns() const override { return inner->mayOmitColumns(); }
  void checkUnchanged() const override { inner->checkUnchanged(); }
  Fingerprint takeFingerprint(Poll poll) override {
    return inner->takeFingerprint(poll);
  }
  std::optional<TextPosition> findGrowth(const Fingerprint &earlier,
                                         llvm::ArrayRef<std::string> names,
                                         Poll poll) override {
    return inner->findGrowth(earlier, names, poll);
  }
  void confirmGuess() override { inner->confirmGuess(); }
  std::shared_ptr<const OpenStore> getStore() const override {
    return inner->getStore();
  }
  ValuesPtr getFolderValue(const ColumnRequest &column,
                           arrow::MemoryPool *pool) override {
    return inner->getFolderValue(column, pool);
  }

protected:
  const SourcePtr inner;
};

} // namespace segfold

#endif // SEGFOLD_TABLES_WRAPPEDSOURCE_H
