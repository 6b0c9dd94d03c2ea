// The facade of states.

#include "Columns/ArrowErrors.h"
#include "State/StateImpl.h"
#include "Support/FileSystem.h"

#include <arrow/io/api.h>

using namespace segfold;

State State::merge(std::span<const State> states, const RunOptions &options) {
  if (states.empty())
    fail(ErrorCode::InvalidArgument, "expected at least one state to merge");
  std::vector<const Impl *> parts;
  for (const State &state : states)
    parts.push_back(state.impl.get());
  return State(std::make_shared<Impl>(mergeStates(parts, options)));
}

std::shared_ptr<arrow::Table> State::finalize(const RunOptions &options) const {
  return Call(*impl->plan, options).finalize(impl->groups, &impl->lookups);
}

uint64_t State::getRows() const { return impl->coverage.countRows(); }

uint64_t State::getRowsScanned() const { return impl->rowsScanned; }

const std::vector<std::string> &State::getRefolded() const {
  return impl->refolded;
}

std::vector<std::string> State::describe() const {
  return summarizeState(*impl);
}

std::string State::serialize() const { return writeState(*impl); }

void State::save(const std::filesystem::path &path) const {
  FileSystem::getReal().replace(path, serialize());
}

State State::deserialize(std::string_view bytes) {
  return State(std::make_shared<Impl>(readState(
      arrow::io::BufferReader::FromString(std::string(bytes)), "the state")));
}

State State::load(const std::filesystem::path &path) {
  std::string name = "'" + path.string() + "'";
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
    fail(ErrorCode::InvalidArgument, "expected a state, but {0} is a folder",
         name);
  return State(std::make_shared<Impl>(
      readState(check(arrow::io::ReadableFile::Open(path),
                      "cannot read " + name, ErrorCode::Io),
                name)));
}
