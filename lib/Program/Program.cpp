// Answers questions about a program's graph.

#include "Program/Program.h"

#include "llvm/ADT/STLExtras.h"

#include <cstring>

using namespace segfold;

void Grouping::seed(void *records, uint64_t count) const {
  // Each word repeats one that is near enough to be in the first-level cache,
  // and far enough for vectors.
  constexpr uint64_t kFirstRecords = 64;
  for (uint64_t i = 0; i < std::min(count, kFirstRecords); ++i)
    for (const Slot &slot : slots)
      std::memcpy(static_cast<char *>(records) + i * recordBytes + slot.offset,
                  slot.layout.seed.getRawData(), slot.layout.bytes);
  auto *words = static_cast<uint64_t *>(records);
  uint64_t period = kFirstRecords * recordBytes / 8;
  for (uint64_t i = period, end = count * recordBytes / 8; i < end; ++i)
    words[i] = words[i - period];
}

std::vector<unsigned> Subplan::getStoredColumns(unsigned domain) const {
  std::vector<unsigned> stored;
  for (auto [index, column] : llvm::enumerate(columns))
    if (column.kind == RuntimeColumn::Kind::Stored && column.domain == domain)
      stored.push_back(index);
  // Files hold columns, and digests of them, in this order.
  std::ranges::sort(stored, {}, [&](unsigned column) {
    return std::pair(columns[column].name, columns[column].type.str());
  });
  return stored;
}

std::vector<ColumnType> Subplan::getKeyTypes() const {
  std::vector<ColumnType> types;
  for (unsigned key : grouping->keys)
    types.push_back(columns[key].type);
  return types;
}

std::vector<const RuntimeColumn *> Subplan::getSummaries() const {
  std::vector<const RuntimeColumn *> summaries;
  for (const Output &output : outputs)
    if (columns[output.column].summary)
      summaries.push_back(&columns[output.column]);
  return summaries;
}

std::vector<unsigned> Program::getBaseSubplans() const {
  std::vector<unsigned> base;
  for (auto [index, subplan] : llvm::enumerate(subplans))
    if (subplan.phase == Phase::Base)
      base.push_back(index);
  llvm::stable_sort(base, [&](unsigned a, unsigned b) {
    return subplans[a].grouping->identity < subplans[b].grouping->identity;
  });
  return base;
}

unsigned Program::getFirstBaseSubplan() const {
  return std::ranges::find(subplans, Phase::Base, &Subplan::phase) -
         subplans.begin();
}

std::vector<Program::Lookup> Program::getLookups() const {
  std::vector<Lookup> lookups;
  for (unsigned index = 0; index < subplans.size(); ++index) {
    const Subplan &subplan = subplans[index];
    if (subplan.phase != Phase::Later)
      continue;
    for (unsigned domain = 1; domain < subplan.tables.size(); ++domain) {
      unsigned table = subplan.tables[domain];
      if (table >= tables.size() &&
          subplans[table - tables.size()].phase != Phase::Joined)
        continue;
      std::vector<unsigned> columns = subplan.getStoredColumns(domain);
      auto haveOneName = [&](unsigned a, unsigned b) {
        return subplan.columns[a].name == subplan.columns[b].name;
      };
      columns.erase(llvm::unique(columns, haveOneName), columns.end());
      if (!columns.empty())
        lookups.push_back({index, domain, columns});
    }
  }
  return lookups;
}

std::vector<std::string> Program::getFactColumns() const {
  std::vector<std::string> names;
  for (unsigned base : getBaseSubplans())
    for (unsigned column : subplans[base].getStoredColumns(0))
      names.push_back(subplans[base].columns[column].name);
  llvm::sort(names);
  names.erase(llvm::unique(names), names.end());
  return names;
}
