// Writes a state as an Arrow IPC file, one batch at a time.

#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"
#include "Planning/StoredPlan.h"
#include "State/SlotColumns.h"
#include "State/StateFile.h"
#include "State/StateImpl.h"
#include "State/StateParts.h"
#include "llvm/ADT/StringSet.h"

#include <arrow/api.h>
#include <arrow/ipc/api.h>

using namespace segfold;

namespace json = llvm::json;

static json::Value describeSource(const Covered &covered) {
  const SourceIdentity &source = covered.source;
  json::Array extents;
  for (auto [lo, hi] : covered.extents)
    extents.push_back(json::Array{lo, hi});
  json::Object entry{
      {"kind", kSourceKinds[static_cast<size_t>(source.kind)]},
      {"id", toJson(source.id)},
      {"version", toJson(source.version)},
      {"name", toJson(source.name)},
      {"segments", json::Array(llvm::map_range(
                       source.segments, std::mem_fn(&SegmentSpan::store)))},
      {"rows", covered.rows},
      {"extents", std::move(extents)}};
  if (!source.store.empty())
    entry["store"] = toJson(source.store);
  if (const auto &[bytes, digest] = covered.fingerprint; !digest.empty())
    entry["fingerprint"] = json::Array{bytes, digest};
  if (!covered.folderValues.empty())
    entry["folder_values"] = toJson(covered.folderValues);
  if (covered.hasVanished)
    entry["vanished"] = true;
  return entry;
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

void segfold::writeState(const State::Impl &state,
                         arrow::io::OutputStream &output,
                         Workspace &workspace) {
  json::Array joined;
  size_t batches = 1;
  for (auto [base, place] : listStoredGroupings(state.plan->program)) {
    joined.push_back(state.joined[place]);
    batches = std::max(batches, state.groups[place].size());
  }
  // The digest stands before the rows, so they are exported twice.
  PartDigests digests(state.groups.size() + state.lookups.size(), batches);
  workspace.forEach(batches, [&](size_t batch) {
    digests.add(batch, exportParts(state, batch));
  });

  json::Object contents{
      {"plan", *storePlan(*state.plan)},
      {"sources", json::Array(llvm::map_range(state.coverage.getSources(),
                                              describeSource))},
      {"joined", std::move(joined)},
      {"rows_scanned", state.rowsScanned},
      {"refolded", json::Array(llvm::map_range(state.refolded, toJson))},
      {"column_names", json::Array(llvm::map_range(state.columnNames, toJson))},
      {"parts", digests.finish()}};
  auto first = packParts(exportParts(state, 0));
  auto schema = first->schema()->WithMetadata(arrow::key_value_metadata(
      {kStateMetadataKey}, {seal(kStateFormat, std::move(contents))}));

  arrow::ipc::IpcWriteOptions options;
  options.use_threads = false;
  auto writer = check(arrow::ipc::MakeFileWriter(&output, schema, options));
  check(writer->WriteRecordBatch(*first));
  for (size_t batch = 1; batch < batches; ++batch)
    check(writer->WriteRecordBatch(*packParts(exportParts(state, batch))));
  check(writer->Close());
}
