// Writes states as Arrow IPC files, and reads them back.

#include "API/Description.h"
#include "API/StateImpl.h"
#include "Columns/ArrowErrors.h"
#include "Columns/Digest.h"
#include "Columns/Types.h"
#include "State/SlotColumns.h"
#include "Support/FileSystem.h"

#include <arrow/api.h>
#include <arrow/io/api.h>
#include <arrow/ipc/api.h>

using namespace segfold;

namespace json = llvm::json;

constexpr int64_t kStateFormat = 1;
constexpr const char *kMetadataKey = "segfold";
/// In the order of `SourceIdentity::Kind`.
constexpr std::array<llvm::StringLiteral, 4> kSourceKinds = {
    "file", "memory", "segment", "partition"};

static std::string digestColumns(const arrow::RecordBatch &batch) {
  Digest digest;
  for (auto [field, column] :
       llvm::zip_equal(batch.schema()->fields(), batch.column_data())) {
    digest.add(field->name());
    digest.add(*column);
  }
  return digest.finish();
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

std::string State::serialize() const {
  const Program &program = impl->plan->program;
  arrow::MemoryPool *pool = arrow::default_memory_pool();

  arrow::FieldVector fields;
  arrow::ArrayDataVector columns;
  auto add = [&](const std::string &name, const Data &column) {
    fields.push_back(arrow::field(
        json::isUTF8(name) ? name : json::fixUTF8(name), column->type));
    columns.push_back(column);
  };
  for (auto [key, labels] : llvm::zip_equal(program.keys, impl->groups.labels))
    add(program.supplies[key].description, labels);
  for (const Slot &slot : program.slots)
    add(slot.description,
        exportSlot(slot, impl->groups, program.recordBytes, pool));
  auto batch = arrow::RecordBatch::Make(arrow::schema(fields),
                                        impl->groups.count, columns);

  json::Object contents{
      {"plan", *describePlan(*impl->plan)},
      {"sources", json::Array(llvm::map_range(impl->coverage.getSources(),
                                              describeSource))},
      {"joined", impl->joined},
      {"rows_scanned", impl->rowsScanned},
      {"refolded", json::Array(llvm::map_range(impl->refolded, toJson))},
      {"columns", digestColumns(*batch)}};
  batch = batch->ReplaceSchemaMetadata(arrow::key_value_metadata(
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

void State::save(const std::filesystem::path &path) const {
  FileSystem::getReal().replace(path, serialize());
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

static Groups readGroups(const arrow::RecordBatch &batch,
                         const RestoredPlan &restored, JsonReader root) {
  const Program &program = restored.plan->program;
  arrow::DataTypeVector types;
  for (unsigned key : restored.keys)
    types.push_back(getArrowType(program.supplies[program.keys[key]].type));
  for (unsigned slot : restored.slots)
    types.push_back(getSlotColumnType(program.slots[slot]));
  root.expect(std::ranges::equal(types, batch.schema()->fields(),
                                 [](auto &type, auto &field) {
                                   return type->Equals(*field->type());
                                 }) &&
                  (!program.keys.empty() || batch.num_rows() == 1),
              "a column for each key and fold");
  root.expect(digestColumns(batch) == root["columns"].getText(),
              "columns that match their checksum");

  Groups groups{batch.num_rows(), std::vector<Data>(program.keys.size()),
                allocateBytes(batch.num_rows() * program.recordBytes,
                              arrow::default_memory_pool())};
  int column = 0;
  for (unsigned key : restored.keys)
    groups.labels[key] = batch.column_data(column++);
  for (unsigned slot : restored.slots)
    importSlot(program.slots[slot], *batch.column_data(column++),
               groups.records->mutable_data(), program.recordBytes);
  return groups;
}

static State read(const std::shared_ptr<arrow::io::RandomAccessFile> &input,
                  const std::string &name) {
  initializeArrow();
  std::string subject = name + " is damaged, or is not a state";
  arrow::ipc::IpcReadOptions options;
  options.use_threads = false;
  options.ensure_alignment = arrow::ipc::Alignment::kDataTypeSpecificAlignment;
  auto reader = check(arrow::ipc::RecordBatchFileReader::Open(input, options),
                      subject, ErrorCode::Corrupt);
  const auto &metadata = reader->schema()->metadata();
  if (!metadata || !metadata->Contains(kMetadataKey))
    fail(ErrorCode::Corrupt, "{0}: it has no metadata of segfold's", subject);
  json::Value contents =
      unseal(check(metadata->Get(kMetadataKey)), kStateFormat, name);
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
  std::vector<std::string> joined = root["joined"].getTexts();
  root.expect(joined.size() + 1 == restored->plan->program.tables.size(),
              "a digest of each joined table");
  return State(std::make_shared<State::Impl>(State::Impl{
      restored->plan, readGroups(**batch, *restored, root),
      Coverage(llvm::to_vector_of<const Covered *>(
          llvm::make_pointer_range(sources))),
      joined, root["rows_scanned"].getCount(), root["refolded"].getTexts()}));
}

State State::deserialize(std::string_view bytes) {
  return read(arrow::io::BufferReader::FromString(std::string(bytes)),
              "the state");
}

State State::load(const std::filesystem::path &path) {
  std::string name = "'" + path.string() + "'";
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
    fail(ErrorCode::InvalidArgument, "expected a state, but {0} is a folder",
         name);
  return read(check(arrow::io::ReadableFile::Open(path), "cannot read " + name,
                    ErrorCode::Io),
              name);
}
