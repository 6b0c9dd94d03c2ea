// Reads a state's file, and checks it.

#include "State/ReadState.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"
#include "State/SlotColumns.h"
#include "State/StateFile.h"
#include "State/StateParts.h"
#include "llvm/ADT/Sequence.h"

#include <arrow/api.h>
#include <arrow/ipc/api.h>

using namespace segfold;

namespace json = llvm::json;

/// Throws `Corrupt` unless something holds.
using Expect = llvm::function_ref<void(bool holds, llvm::StringRef what)>;

/// Format 1 has a store's path only within a source's name. That quotes either
/// the path, after some words, or a segment's.
static std::string findStore(llvm::StringRef name) {
  auto [words, quoted] = name.split('\'');
  quoted.consume_back("'");
  std::filesystem::path path = quoted.str();
  return words.empty() ? path.parent_path().parent_path().parent_path() : path;
}

static Covered readSource(JsonReader entry) {
  const auto *kind = llvm::find(kSourceKinds, entry["kind"].getText());
  entry.expect(kind != kSourceKinds.end(), "a known kind of source");
  Covered covered{
      {static_cast<SourceIdentity::Kind>(kind - kSourceKinds.begin()),
       entry["id"].getText(), entry["version"].getText(),
       entry["name"].getText()},
      entry["rows"].getCount()};
  SourceIdentity &source = covered.source;
  for (JsonReader span : entry["segments"].getArray())
    source.segments.push_back(SegmentSpan::parse(span));
  if (source.kind == SourceIdentity::Kind::Segment && source.segments.empty())
    source.segments = {SegmentSpan::ofLoneSegment(source.id)};
  llvm::sort(source.segments);
  if (source.kind >= SourceIdentity::Kind::Segment) {
    source.store =
        entry.has("store") ? entry["store"].getText() : findStore(source.name);
    entry.expect(!source.store.empty(), "a store's path");
  }
  if (entry.has("fingerprint"))
    covered.fingerprint = {entry["fingerprint"].at(0).getCount(),
                           entry["fingerprint"].at(1).getText()};
  if (entry.has("folder_values"))
    covered.folderValues = entry["folder_values"].getText();
  covered.hasVanished = entry.has("vanished");
  for (JsonReader extent : entry["extents"].getArray()) {
    uint64_t hi = extent.at(1).getCount(covered.rows + 1);
    covered.extents.push_back({extent.at(0).getCount(hi + 1), hi});
  }
  return covered;
}

static bool hasTypes(const arrow::RecordBatch &part,
                     const arrow::DataTypeVector &types) {
  return std::ranges::equal(
      types, part.schema()->fields(),
      [](auto &type, auto &field) { return type->Equals(*field->type()); });
}

/// Gives the groups in chunks that borrow nothing from the file.
static void importGroups(const arrow::RecordBatch &part, const Subplan &subplan,
                         const RestoredPlan::Places &places, Expect expect,
                         llvm::function_ref<void(Chunk)> consume) {
  const Grouping &grouping = *subplan.grouping;
  arrow::DataTypeVector types;
  for (unsigned key : places.keys)
    types.push_back(getArrowType(subplan.columns[grouping.keys[key]].type));
  for (unsigned slot : places.slots)
    types.push_back(getSlotColumnType(grouping.slots[slot]));
  expect(hasTypes(part, types), "a column for each key and fold");

  arrow::MemoryPool *pool = arrow::default_memory_pool();
  for (int64_t first = 0; first < part.num_rows(); first += kBatchRows) {
    std::shared_ptr<arrow::RecordBatch> rows = part.Slice(first, kBatchRows);
    Groups groups{rows->num_rows(), std::vector<Column>(grouping.keys.size()),
                  allocateBytes(rows->num_rows() * grouping.recordBytes, pool)};
    int column = 0;
    for (unsigned key : places.keys)
      groups.labels[key] = {
          std::make_shared<Values>(rows->column_data(column++), pool)};
    for (unsigned slot : places.slots)
      importSlot(grouping.slots[slot], *rows->column_data(column++),
                 groups.records->mutable_data(), grouping.recordBytes);
    consume(groups.copy(grouping.recordBytes, pool));
  }
}

static std::shared_ptr<arrow::RecordBatch>
importLookup(const arrow::RecordBatch &part, const Subplan &subplan,
             llvm::ArrayRef<unsigned> columns, Expect expect) {
  std::vector<std::string> names;
  arrow::DataTypeVector types;
  for (unsigned column : columns) {
    names.push_back(subplan.columns[column].name);
    types.push_back(getArrowType(subplan.columns[column].type));
  }
  expect(hasTypes(part, types), "the used columns of each joined table");
  return check(part.RenameColumns(names));
}

static JoinedDigests readJoinedDigests(const Program &program, JsonReader root,
                                       int64_t format) {
  std::vector<std::pair<unsigned, size_t>> stored =
      listStoredGroupings(program);
  JoinedDigests joined(stored.size());
  for (auto [index, grouping] : llvm::enumerate(stored)) {
    auto [base, place] = grouping;
    // Format 1 has one grouping, and one list.
    joined[place] =
        (format == 1 ? root["joined"] : root["joined"].at(index)).getTexts();
    root.expect(joined[place].size() + 1 ==
                    program.subplans[base].tables.size(),
                "a digest of each joined table");
  }
  return joined;
}

static std::string describeDamage(const std::string &name) {
  return name + " is damaged, or is not a state";
}

/// With `fields` it reads only those columns.
static std::shared_ptr<arrow::ipc::RecordBatchFileReader>
openIpc(const std::shared_ptr<arrow::io::RandomAccessFile> &file,
        const std::string &name, std::vector<int> fields = {}) {
  initializeArrow();
  arrow::ipc::IpcReadOptions options;
  options.use_threads = false;
  options.ensure_alignment = arrow::ipc::Alignment::kDataTypeSpecificAlignment;
  options.included_fields = std::move(fields);
  return check(arrow::ipc::RecordBatchFileReader::Open(file, options),
               describeDamage(name), ErrorCode::Corrupt);
}

StateReader::StateReader(std::shared_ptr<arrow::io::RandomAccessFile> opened,
                         std::string given)
    : file(std::move(opened)), name(std::move(given)) {
  auto reader = openIpc(file, name);
  const auto &metadata = reader->schema()->metadata();
  if (!metadata || !metadata->Contains(kStateMetadataKey))
    fail(ErrorCode::Corrupt, "{0}: it has no metadata of segfold's",
         describeDamage(name));
  int64_t format = 0;
  json::Value contents = unseal(check(metadata->Get(kStateMetadataKey)),
                                kStateFormat, name, &format);
  JsonReader root(contents, name);
  root.expect(reader->num_record_batches() > 0, "a record batch");

  restored = restorePlan(root["plan"].getValue(), name);
  std::vector<Covered> sources;
  for (JsonReader entry : root["sources"].getArray())
    sources.push_back(readSource(entry));
  header = {.plan = restored->plan,
            .coverage = Coverage(sources),
            .joined = readJoinedDigests(restored->plan->program, root, format),
            .rowsScanned = root["rows_scanned"].getCount(),
            .refolded = root["refolded"].getTexts()};
  if (root.has("column_names"))
    header.columnNames = root["column_names"].getTexts();
  // Format 1 has one part.
  digests = format == 1 ? std::vector{root["columns"].getText()}
                        : root["parts"].getTexts();
  root.expect(digests.size() == countParts(), "a digest of each part");
}

uint64_t StateReader::countBytes() const {
  return check(file->GetSize(), "cannot read " + name, ErrorCode::Io);
}

size_t StateReader::countParts() const {
  const Program &program = header.plan->program;
  return program.getBaseSubplans().size() + program.getLookups().size();
}

State::Impl StateReader::readParts(const std::vector<int> &wanted,
                                   Workspace &workspace) const {
  auto expect = [&](bool holds, llvm::StringRef what) {
    if (!holds)
      fail(ErrorCode::Corrupt, "{0} is damaged: expected {1}", name, what);
  };
  const Program &program = header.plan->program;
  std::vector<std::pair<unsigned, size_t>> stored =
      listStoredGroupings(program);
  std::vector<Program::Lookup> lookups = program.getLookups();
  bool isPacked = countParts() > 1;
  auto reader = openIpc(
      file, name, wanted.size() < countParts() ? wanted : std::vector<int>());

  State::Impl state = header;
  std::deque<ChunkList> groups;
  while (groups.size() < stored.size())
    groups.emplace_back(workspace);
  PartDigests found(wanted.size(), reader->num_record_batches());
  std::mutex reading;
  workspace.forEach(reader->num_record_batches(), [&](size_t number) {
    std::unique_lock lock(reading);
    auto batch = reader->ReadRecordBatch(static_cast<int>(number));
    lock.unlock();
    // A damaged length can look like a lack of memory.
    if (arrow::Status status =
            batch.ok() ? (*batch)->ValidateFull() : batch.status();
        !status.ok())
      fail(ErrorCode::Corrupt, "{0}: {1}", describeDamage(name),
           status.message());
    arrow::RecordBatchVector parts =
        isPacked ? unpackParts(**batch) : arrow::RecordBatchVector{*batch};
    expect(parts.size() == wanted.size(),
           "a part for each grouping and joined table");
    for (auto [index, part] : llvm::zip_equal(wanted, parts))
      if (std::cmp_less(index, stored.size())) {
        auto [base, place] = stored[index];
        importGroups(
            *part, program.subplans[base], restored->places[base], expect,
            [&](Chunk chunk) { groups[place].add(number, std::move(chunk)); });
      } else {
        const Program::Lookup &lookup = lookups[index - stored.size()];
        auto rows = importLookup(*part, program.subplans[lookup.subplan],
                                 lookup.columns, expect);
        if (!number)
          state.lookups.push_back(rows);
      }
    // The digest takes only the types that have now been checked.
    found.add(number, parts);
  });

  for (ChunkList &chunks : groups)
    state.groups.push_back(chunks.take());
  for (auto [index, digest] : llvm::zip_equal(wanted, found.finish())) {
    expect(digest == digests[index], "columns that match their checksum");
    if (std::cmp_less(index, stored.size()))
      expect(!program.subplans[stored[index].first].grouping->keys.empty() ||
                 countRows(state.groups[stored[index].second]) == 1,
             "one group where there is no key");
  }
  return state;
}

State::Impl StateReader::read(Workspace &workspace) const {
  auto all = llvm::seq(static_cast<int>(countParts()));
  return readParts({all.begin(), all.end()}, workspace);
}

std::vector<HeldChunks> StateReader::readGroups(llvm::ArrayRef<size_t> wanted,
                                                Workspace &workspace) const {
  std::vector<int> parts;
  for (auto [part, stored] :
       llvm::enumerate(listStoredGroupings(header.plan->program)))
    if (llvm::is_contained(wanted, stored.second))
      parts.push_back(static_cast<int>(part));
  return readParts(parts, workspace).groups;
}
