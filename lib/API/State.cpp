// The facade of states.

#include "API/Calls.h"
#include "Columns/ArrowErrors.h"
#include "Columns/OutputAdapter.h"
#include "Formats/Storage/Volume.h"
#include "State/ReadState.h"

#include <arrow/io/api.h>

using namespace segfold;

State segfold::mergeStates(std::span<const State> states,
                           Workspace &workspace) {
  if (states.empty())
    fail(ErrorCode::InvalidArgument, "expected at least one state to merge");
  std::vector<const State::Impl *> parts;
  for (const State &state : states)
    parts.push_back(&State::Impl::of(state));
  State merged(std::make_shared<State::Impl>(
      mergeStates(llvm::ArrayRef(parts), workspace)));
  workspace.addProgress(merged.getRows());
  workspace.poll();
  return merged;
}

State State::merge(std::span<const State> states, const RunOptions &options) {
  Workspace workspace(options);
  return mergeStates(states, workspace);
}

HeldTable segfold::finalizeState(const State &state, Workspace &workspace) {
  const State::Impl &impl = State::Impl::of(state);
  std::vector<GroupParts> groups;
  for (const HeldChunks &chunks : impl.groups)
    groups.push_back(GroupParts::view(chunks, getPool(workspace.options)));
  return Call(*impl.plan, workspace).finalize(std::move(groups), &impl.lookups);
}

std::shared_ptr<arrow::Table> State::finalize(const RunOptions &options) const {
  Workspace workspace(options);
  return finalizeState(*this, workspace).loadWhole(workspace);
}

std::shared_ptr<arrow::Table> State::sql(std::string_view query,
                                         const Tables &tables,
                                         const RunOptions &options,
                                         const Parameters &parameters) const {
  Workspace workspace(options);
  return askState(*this, query, tables, workspace, parameters)
      .loadWhole(workspace);
}

uint64_t State::getRows() const { return impl->coverage.countRows(); }

uint64_t State::getRowsScanned() const { return impl->rowsScanned; }

const std::vector<std::string> &State::getRefolded() const {
  return impl->refolded;
}

std::vector<std::string> State::describe() const {
  return summarizeState(*impl);
}

/// A call that takes no options starts no thread.
template <typename Work>
static auto runOnThisThread(Work work) {
  RunOptions options{.threads = 1};
  Workspace workspace(options);
  return work(workspace);
}

std::string State::serialize() const {
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  OutputAdapter output(stream);
  runOnThisThread([&](Workspace &own) { writeState(*impl, output, own); });
  return bytes;
}

State State::deserialize(std::string_view bytes) {
  return State(std::make_shared<Impl>(runOnThisThread([&](Workspace &own) {
    return StateReader(arrow::io::BufferReader::FromString(std::string(bytes)),
                       "the state")
        .read(own);
  })));
}

void segfold::saveState(const State &state, const std::filesystem::path &path,
                        Workspace &workspace) {
  Location file = locate(path);
  file.volume->replace(file.path, [&](llvm::raw_ostream &stream) {
    OutputAdapter output(stream);
    writeState(State::Impl::of(state), output, workspace);
  });
}

void State::save(const std::filesystem::path &path) const {
  runOnThisThread([&](Workspace &own) { saveState(*this, path, own); });
}

State segfold::loadState(const std::filesystem::path &path,
                         Workspace &workspace) {
  Location file = locate(path);
  std::string name = file.getName();
  if (file.volume->isFolder(file.path))
    fail(ErrorCode::InvalidArgument, "expected a state, but {0} is a folder",
         name);
  FilePtr opened =
      file.volume->open(file.path, name, arrow::default_memory_pool());
  try {
    return State(std::make_shared<State::Impl>(
        StateReader(opened, name).read(workspace)));
  } catch (const Error &) {
    file.volume->checkReads(file.path, opened, name);
    throw;
  }
}

State State::load(const std::filesystem::path &path) {
  return runOnThisThread([&](Workspace &own) { return loadState(path, own); });
}
