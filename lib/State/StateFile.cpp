// Writes states as Arrow IPC files, and reads them back.

#include "Columns/ArrowErrors.h"
#include "Columns/Digest.h"
#include "Columns/OutputAdapter.h"
#include "Columns/Types.h"
#include "Planning/StoredPlan.h"
#include "State/SlotColumns.h"
#include "State/StateImpl.h"
#include "State/StateParts.h"
#include "llvm/ADT/StringSet.h"

#include <arrow/api.h>
#include <arrow/io/api.h>
#include <arrow/ipc/api.h>

using namespace segfold;

namespace json = llvm::json;

constexpr int64_t kStateFormat = 2;
constexpr const char *kMetadataKey = "segfold";
/// In the order of `SourceIdentity::Kind`.
constexpr std::array<llvm::StringLiteral, 4> kSourceKinds = {
    "file", "memory", "segment", "partition"};

static std::string digestColumns(const arrow::RecordBatchVector &parts) {
  Digest digest;
  for (const std::shared_ptr<arrow::RecordBatch> &part : parts)
    for (auto [field, column] :
         llvm::zip_equal(part->schema()->fields(), part->column_data())) {
      digest.add(field->name());
      digest.add(*column);
    }
  return digest.finish();
}

/// A file of one batch has that batch's digest.
static std::string joinDigests(llvm::ArrayRef<std::string> batches) {
  Digest digest;
  for (const std::string &batch : batches)
    digest.add(batch);
  return batches.size() == 1 ? batches[0] : digest.finish();
}

/// A file has the base subplans in the plan's order, which no release changes.
/// Returns each one's number, and its place in a state.
static std::vector<std::pair<unsigned, size_t>>
listStoredGroupings(const Program &program) {
  std::vector<std::pair<unsigned, size_t>> stored;
  for (unsigned base : program.getBaseSubplans())
    stored.emplace_back(base, stored.size());
  llvm::sort(stored);
  return stored;
}

//===----------------------------------------------------------------------===//
// Writing
//===----------------------------------------------------------------------===//

static json::Value describeSource(const Covered &covered) {
  const SourceIdentity &source = covered.source;
  json::Array extents, segments;
  for (auto [lo, hi] : covered.extents)
    extents.push_back(json::Array{lo, hi});
  for (const auto &[id, rows] : source.segments)
    segments.push_back(json::Array{id, rows});
  return json::Object{{"kind", kSourceKinds[static_cast<size_t>(source.kind)]},
                      {"id", toJson(source.id)},
                      {"version", toJson(source.version)},
                      {"name", toJson(source.name)},
                      {"segments", std::move(segments)},
                      {"rows", covered.rows},
                      {"extents", std::move(extents)}};
}

/// Without a chunk it returns no rows.
static std::shared_ptr<arrow::RecordBatch> exportGroups(const Subplan &subplan,
                                                        const HeldChunk *held) {
  const Grouping &grouping = *subplan.grouping;
  arrow::MemoryPool *pool = arrow::default_memory_pool();
  Groups groups = held ? Groups::view(held->read(pool), pool)
                       : Groups{.records = allocateBytes(0, pool)};
  arrow::FieldVector fields;
  arrow::ArrayDataVector columns;
  for (auto [index, key] : llvm::enumerate(grouping.keys)) {
    const RuntimeColumn &column = subplan.columns[key];
    fields.push_back(
        arrow::field(column.description, getArrowType(column.type)));
    columns.push_back(
        held ? groups.labels[index].values->data
             : check(arrow::MakeEmptyArray(fields.back()->type()))->data());
  }
  for (const Slot &slot : grouping.slots) {
    columns.push_back(exportSlot(slot, groups, grouping.recordBytes, pool));
    fields.push_back(arrow::field(slot.description, columns.back()->type));
  }
  return arrow::RecordBatch::Make(arrow::schema(fields), groups.count, columns);
}

/// Other tools want names that are UTF-8, and that differ.
static std::shared_ptr<arrow::RecordBatch>
withPortableNames(const arrow::RecordBatch &part) {
  llvm::StringSet<> taken;
  std::vector<std::string> names = part.schema()->field_names();
  for (auto [index, name] : llvm::enumerate(names)) {
    if (!json::isUTF8(name))
      name = json::fixUTF8(name);
    while (!taken.insert(name).second)
      name += " #" + std::to_string(index);
  }
  return check(part.RenameColumns(names));
}

/// A batch of the file has one chunk of each grouping that has so many. The
/// first also has the joined tables.
static arrow::RecordBatchVector exportParts(const State::Impl &state,
                                            size_t batch) {
  const Program &program = state.plan->program;
  arrow::RecordBatchVector parts;
  for (auto [base, place] : listStoredGroupings(program)) {
    const HeldChunks &chunks = state.groups[place];
    parts.push_back(exportGroups(program.subplans[base], batch < chunks.size()
                                                             ? &chunks[batch]
                                                             : nullptr));
  }
  for (const std::shared_ptr<arrow::RecordBatch> &rows : state.lookups)
    parts.push_back(batch ? rows->Slice(0, 0) : rows);
  for (std::shared_ptr<arrow::RecordBatch> &part : parts)
    part = withPortableNames(*part);
  return parts;
}

void segfold::writeState(const State::Impl &state, llvm::raw_ostream &stream,
                         Workspace &workspace) {
  json::Array joined;
  size_t batches = 1;
  for (auto [base, place] : listStoredGroupings(state.plan->program)) {
    joined.push_back(state.joined[place]);
    batches = std::max(batches, state.groups[place].size());
  }
  // The digest stands before the rows, so they are exported twice.
  std::vector<std::string> digests(batches);
  workspace.forEach(batches, [&](size_t batch) {
    digests[batch] = digestColumns(exportParts(state, batch));
  });

  json::Object contents{
      {"plan", *storePlan(*state.plan)},
      {"sources", json::Array(llvm::map_range(state.coverage.getSources(),
                                              describeSource))},
      {"joined", std::move(joined)},
      {"rows_scanned", state.rowsScanned},
      {"refolded", json::Array(llvm::map_range(state.refolded, toJson))},
      {"columns", joinDigests(digests)}};
  auto first = packParts(exportParts(state, 0));
  auto schema = first->schema()->WithMetadata(arrow::key_value_metadata(
      {kMetadataKey}, {seal(kStateFormat, std::move(contents))}));

  OutputAdapter output(stream);
  arrow::ipc::IpcWriteOptions options;
  options.use_threads = false;
  auto writer = check(arrow::ipc::MakeFileWriter(&output, schema, options));
  check(writer->WriteRecordBatch(*first));
  for (size_t batch = 1; batch < batches; ++batch)
    check(writer->WriteRecordBatch(*packParts(exportParts(state, batch))));
  check(writer->Close());
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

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
  if (!metadata || !metadata->Contains(kMetadataKey))
    fail(ErrorCode::Corrupt, "{0}: it has no metadata of segfold's", subject);
  int64_t format = 0;
  json::Value contents =
      unseal(check(metadata->Get(kMetadataKey)), kStateFormat, name, &format);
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
