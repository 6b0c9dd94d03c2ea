// Writes states as Arrow IPC files, and reads them back.

#include "Columns/ArrowErrors.h"
#include "Columns/Digest.h"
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

static std::shared_ptr<arrow::RecordBatch> exportGroups(const Subplan &subplan,
                                                        const Groups &groups) {
  const Grouping &grouping = *subplan.grouping;
  arrow::FieldVector fields;
  arrow::ArrayDataVector columns = groups.labels;
  for (unsigned key : grouping.keys)
    fields.push_back(arrow::field(subplan.columns[key].description,
                                  columns[fields.size()]->type));
  for (const Slot &slot : grouping.slots) {
    columns.push_back(exportSlot(slot, groups, grouping.recordBytes,
                                 arrow::default_memory_pool()));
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

std::string segfold::writeState(const State::Impl &state) {
  const Program &program = state.plan->program;
  arrow::RecordBatchVector parts;
  json::Array joined;
  for (auto [base, place] : listStoredGroupings(program)) {
    parts.push_back(exportGroups(program.subplans[base], state.groups[place]));
    joined.push_back(state.joined[place]);
  }
  llvm::append_range(parts, state.lookups);
  for (std::shared_ptr<arrow::RecordBatch> &part : parts)
    part = withPortableNames(*part);

  json::Object contents{
      {"plan", *storePlan(*state.plan)},
      {"sources", json::Array(llvm::map_range(state.coverage.getSources(),
                                              describeSource))},
      {"joined", std::move(joined)},
      {"rows_scanned", state.rowsScanned},
      {"refolded", json::Array(llvm::map_range(state.refolded, toJson))},
      {"columns", digestColumns(parts)}};
  auto batch =
      packParts(parts)->ReplaceSchemaMetadata(arrow::key_value_metadata(
          {kMetadataKey}, {seal(kStateFormat, std::move(contents))}));

  auto stream = check(arrow::io::BufferOutputStream::Create());
  arrow::ipc::IpcWriteOptions options;
  options.use_threads = false;
  auto writer =
      check(arrow::ipc::MakeFileWriter(stream, batch->schema(), options));
  check(writer->WriteRecordBatch(*batch));
  check(writer->Close());
  return check(stream->Finish())->ToString();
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

static Groups importGroups(const arrow::RecordBatch &part,
                           const Subplan &subplan,
                           const RestoredPlan::Places &places,
                           JsonReader root) {
  const Grouping &grouping = *subplan.grouping;
  arrow::DataTypeVector types;
  for (unsigned key : places.keys)
    types.push_back(getArrowType(subplan.columns[grouping.keys[key]].type));
  for (unsigned slot : places.slots)
    types.push_back(getSlotColumnType(grouping.slots[slot]));
  root.expect(hasTypes(part, types) &&
                  (!grouping.keys.empty() || part.num_rows() == 1),
              "a column for each key and fold");

  Groups groups{part.num_rows(), std::vector<Data>(grouping.keys.size()),
                allocateBytes(part.num_rows() * grouping.recordBytes,
                              arrow::default_memory_pool())};
  int column = 0;
  for (unsigned key : places.keys)
    groups.labels[key] = part.column_data(column++);
  for (unsigned slot : places.slots)
    importSlot(grouping.slots[slot], *part.column_data(column++),
               groups.records->mutable_data(), grouping.recordBytes);
  return groups;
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

static void importParts(const std::shared_ptr<arrow::RecordBatch> &batch,
                        const RestoredPlan &restored, JsonReader root,
                        int64_t format, State::Impl &state) {
  const Program &program = restored.plan->program;
  std::vector<std::pair<unsigned, size_t>> stored =
      listStoredGroupings(program);
  std::vector<Program::Lookup> lookups = program.getLookups();
  arrow::RecordBatchVector parts =
      unpackParts(batch, stored.size() + lookups.size());
  root.expect(!parts.empty(), "a part for each grouping and joined table");

  state.groups.resize(stored.size());
  state.joined.resize(stored.size());
  for (auto [index, grouping] : llvm::enumerate(stored)) {
    auto [base, place] = grouping;
    const Subplan &subplan = program.subplans[base];
    state.groups[place] =
        importGroups(*parts[index], subplan, restored.places[base], root);
    // Format 1 has one grouping, and one list.
    state.joined[place] =
        (format == 1 ? root["joined"] : root["joined"].at(index)).getTexts();
    root.expect(state.joined[place].size() + 1 == subplan.tables.size(),
                "a digest of each joined table");
  }
  for (auto [lookup, part] :
       llvm::zip_equal(lookups, llvm::drop_begin(parts, stored.size())))
    state.lookups.push_back(importLookup(
        *part, program.subplans[lookup.subplan], lookup.columns, root));
  // The digest takes only the types that have now been checked.
  root.expect(digestColumns(parts) == root["columns"].getText(),
              "columns that match their checksum");
}

State::Impl
segfold::readState(const std::shared_ptr<arrow::io::RandomAccessFile> &file,
                   const std::string &name) {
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
  root.expect(reader->num_record_batches() == 1, "one record batch");
  // A damaged length can look like a lack of memory.
  auto batch = reader->ReadRecordBatch(0);
  if (arrow::Status status =
          batch.ok() ? (*batch)->ValidateFull() : batch.status();
      !status.ok())
    fail(ErrorCode::Corrupt, "{0}: {1}", subject, status.message());

  std::shared_ptr<const RestoredPlan> restored =
      restorePlan(root["plan"].getValue(), name);
  std::vector<Covered> sources;
  for (JsonReader entry : root["sources"].getArray())
    sources.push_back(readSource(entry));
  State::Impl state{.plan = restored->plan,
                    .coverage = Coverage(llvm::to_vector_of<const Covered *>(
                        llvm::make_pointer_range(sources))),
                    .rowsScanned = root["rows_scanned"].getCount(),
                    .refolded = root["refolded"].getTexts()};
  importParts(*batch, *restored, root, format, state);
  return state;
}
