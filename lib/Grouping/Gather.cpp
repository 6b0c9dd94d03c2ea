// Merges arrays record by record where they can share a layout, and other
// groups by partition.

#include "Grouping/Gather.h"

#include "Grouping/TableReader.h"
#include "llvm/Support/MathExtras.h"

using namespace segfold;

/// So few groups do not repay a thread, nor partitioning.
constexpr uint64_t kFewGroups = 2 * kRowsPerTask;

/// Gives arrays one layout, unless that would take more than they have now.
static bool widenAlike(llvm::ArrayRef<GroupTable *> tables, uint64_t records,
                       Workspace &workspace) {
  std::vector<Codebook::Seen> all;
  for (GroupTable *table : tables) {
    std::optional<std::vector<Codebook::Seen>> own = table->getSeen();
    if (!own)
      return false;
    all.resize(own->size());
    for (auto [key, seen] : llvm::zip_equal(all, *own))
      key = key.join(seen);
  }
  __int128 needed = static_cast<__int128>(tables.size());
  for (const Codebook::Seen &key : all)
    if (needed *= std::max<__int128>(key.range.getSpan() + key.hasNull, 1);
        needed > records + records / 2)
      return false;
  workspace.forEach(tables.size(),
                    [&](size_t table) { tables[table]->layOut(all); });
  return true;
}

/// Returns whether the tables that it leaves in the list have one layout.
static bool alignTables(std::vector<GroupTable *> &tables,
                        Workspace &workspace) {
  if (llvm::all_of(llvm::drop_begin(tables), [&](const GroupTable *table) {
        return table->hasSameLayout(*tables[0]);
      }))
    return true;
  uint64_t records = 0;
  for (const GroupTable *table : tables)
    records += table->getCapacity();
  if (records > kFewGroups)
    return widenAlike(tables, records, workspace);
  for (const GroupTable *table : llvm::drop_begin(tables))
    tables[0]->merge(TableReader(*table).copyAll());
  tables.resize(1);
  return true;
}

GroupParts
segfold::gatherGroups(std::vector<std::unique_ptr<Collector>> collectors,
                      const RecordType &record, Workspace &workspace) {
  std::vector<GroupTable *> tables;
  for (const std::unique_ptr<Collector> &collector : collectors)
    tables.push_back(collector->getWholeTable());
  if (!llvm::is_contained(tables, nullptr) && alignTables(tables, workspace)) {
    TableReader reader(*tables[0], {tables.begin() + 1, tables.end()});
    auto owners = std::make_shared<decltype(collectors)>(std::move(collectors));
    return {reader.countSlices(), reader.countRecords(),
            [owners, reader](size_t slice, GroupParts::Consume consume) {
              if (Groups groups = reader.read(slice); groups.count)
                consume(groups);
            }};
  }

  std::vector<Partitions> all;
  std::vector<std::optional<Partitions>> taken(collectors.size());
  workspace.forEach(collectors.size(), [&](size_t index) {
    taken[index].emplace(collectors[index]->takePartitions());
  });
  for (std::optional<Partitions> &partitions : taken)
    all.push_back(std::move(*partitions));
  return mergePartitions(std::move(all), record, workspace);
}

GroupParts segfold::mergeGroups(llvm::ArrayRef<GroupParts> inputs,
                                const std::vector<ColumnType> &keys,
                                const RecordType &record,
                                Workspace &workspace) {
  std::vector<std::pair<const GroupParts *, size_t>> tasks;
  uint64_t groups = 0;
  for (const GroupParts &input : inputs) {
    groups += input.mostGroups;
    for (size_t part = 0; part < input.count; ++part)
      tasks.emplace_back(&input, part);
  }
  unsigned workers =
      workspace.countWorkers(std::min(tasks.size(), groups / kFewGroups));
  std::vector<std::unique_ptr<Collector>> collectors(workers);
  workspace.forEach(tasks.size(), workers, [&](size_t task, unsigned worker) {
    if (!collectors[worker])
      collectors[worker] = std::make_unique<Collector>(keys, record, workspace);
    auto [input, part] = tasks[task];
    input->read(part, [&](const Groups &some) {
      collectors[worker]->merge(
          some, static_cast<double>(tasks.size() - task - 1) / workers);
    });
  });
  llvm::erase(collectors, nullptr);
  if (collectors.empty())
    collectors.push_back(std::make_unique<Collector>(keys, record, workspace));
  return gatherGroups(std::move(collectors), record, workspace);
}
