// Reads a state's file, and checks it.

#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"
#include "Planning/StoredPlan.h"
#include "State/SlotColumns.h"
#include "State/StateFile.h"
#include "State/StateImpl.h"
#include "State/StateParts.h"

#include <arrow/api.h>
#include <arrow/ipc/api.h>

using namespace segfold;

namespace json = llvm::json;

static Covered readSource(JsonReader entry) {
  const auto *kind = llvm::find(kSourceKinds, entry["kind"].getText());
  entry.expect(kind != kSourceKinds.end(), "a known kind of source");
  Covered covered{
      {static_cast<SourceIdentity::Kind>(kind - kSourceKinds.begin()),
       entry["id"].getText(), entry["version"].getText(),
       entry["name"].getText()},
      entry["rows"].getCount()};
  for (JsonReader segment : entry["segments"].getArray())
    covered.source.segments.emplace_back(segment.at(0).getText(),
                                         segment.at(1).getCount());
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
                         const RestoredPlan::Places &places, JsonReader root,
                         llvm::function_ref<void(Chunk)> consume) {
  const Grouping &grouping = *subplan.grouping;
  arrow::DataTypeVector types;
  for (unsigned key : places.keys)
    types.push_back(getArrowType(subplan.columns[grouping.keys[key]].type));
  for (unsigned slot : places.slots)
    types.push_back(getSlotColumnType(grouping.slots[slot]));
  root.expect(hasTypes(part, types), "a column for each key and fold");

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
             llvm::ArrayRef<unsigned> columns, JsonReader root) {
  std::vector<std::string> names;
  arrow::DataTypeVector types;
  for (unsigned column : columns) {
    names.push_back(subplan.columns[column].name);
    types.push_back(getArrowType(subplan.columns[column].type));
  }
  root.expect(hasTypes(part, types), "the used columns of each joined table");
  return check(part.RenameColumns(names));
}

/// Reads the groups and the joined tables.
static void importBatches(arrow::ipc::RecordBatchFileReader &reader,
                          const RestoredPlan &restored, JsonReader root,
                          const std::string &subject, State::Impl &state,
                          Workspace &workspace) {
  const Program &program = restored.plan->program;
  std::vector<std::pair<unsigned, size_t>> stored =
      listStoredGroupings(program);
  std::vector<Program::Lookup> lookups = program.getLookups();
  std::deque<ChunkList> groups;
  while (groups.size() < stored.size())
    groups.emplace_back(workspace);
  std::vector<std::string> digests(reader.num_record_batches());
  std::mutex reading;
  workspace.forEach(digests.size(), [&](size_t number) {
    std::unique_lock lock(reading);
    auto batch = reader.ReadRecordBatch(static_cast<int>(number));
    lock.unlock();
    // A damaged length can look like a lack of memory.
    if (arrow::Status status =
            batch.ok() ? (*batch)->ValidateFull() : batch.status();
        !status.ok())
      fail(ErrorCode::Corrupt, "{0}: {1}", subject, status.message());
    arrow::RecordBatchVector parts =
        unpackParts(*batch, stored.size() + lookups.size());
    root.expect(!parts.empty(), "a part for each grouping and joined table");
    for (auto [grouping, part] : llvm::zip(stored, parts)) {
      auto [base, place] = grouping;
      importGroups(
          *part, program.subplans[base], restored.places[base], root,
          [&](Chunk chunk) { groups[place].add(number, std::move(chunk)); });
    }
    for (auto [lookup, part] :
         llvm::zip_equal(lookups, llvm::drop_begin(parts, stored.size())))
      if (auto rows = importLookup(*part, program.subplans[lookup.subplan],
                                   lookup.columns, root);
          !number)
        state.lookups.push_back(rows);
    // The digest takes only the types that have now been checked.
    digests[number] = digestColumns(parts);
  });
  for (auto [base, chunks] :
       llvm::zip_equal(program.getBaseSubplans(), groups)) {
    uint64_t count = countRows(state.groups.emplace_back(chunks.take()));
    root.expect(!program.subplans[base].grouping->keys.empty() || count == 1,
                "one group where there is no key");
  }
  root.expect(joinDigests(digests) == root["columns"].getText(),
              "columns that match their checksum");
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

State::Impl
segfold::readState(const std::shared_ptr<arrow::io::RandomAccessFile> &file,
                   const std::string &name, Workspace &workspace) {
  initializeArrow();
  std::string subject = name + " is damaged, or is not a state";
  arrow::ipc::IpcReadOptions options;
  options.use_threads = false;
  options.ensure_alignment = arrow::ipc::Alignment::kDataTypeSpecificAlignment;
  auto reader = check(arrow::ipc::RecordBatchFileReader::Open(file, options),
                      subject, ErrorCode::Corrupt);
  const auto &metadata = reader->schema()->metadata();
  if (!metadata || !metadata->Contains(kStateMetadataKey))
    fail(ErrorCode::Corrupt, "{0}: it has no metadata of segfold's", subject);
  int64_t format = 0;
  json::Value contents = unseal(check(metadata->Get(kStateMetadataKey)),
                                kStateFormat, name, &format);
  JsonReader root(contents, name);
  root.expect(reader->num_record_batches() > 0, "a record batch");

  std::shared_ptr<const RestoredPlan> restored =
      restorePlan(root["plan"].getValue(), name);
  std::vector<Covered> sources;
  for (JsonReader entry : root["sources"].getArray())
    sources.push_back(readSource(entry));
  State::Impl state{
      .plan = restored->plan,
      .coverage = Coverage(llvm::to_vector_of<const Covered *>(
          llvm::make_pointer_range(sources))),
      .joined = readJoinedDigests(restored->plan->program, root, format),
      .rowsScanned = root["rows_scanned"].getCount(),
      .refolded = root["refolded"].getTexts()};
  importBatches(*reader, *restored, root, subject, state, workspace);
  return state;
}
