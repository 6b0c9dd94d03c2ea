// Prepares what the workers of one call share.

#include "Execution/Execution.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Digest.h"
#include "Execution/Evaluator.h"
#include "Support/Cancellation.h"
#include "Tables/Concatenate.h"

#include <arrow/memory_pool.h>

using namespace segfold;

Execution::Execution(const Program &program, CompileStage compile,
                     const RunOptions &options)
    : program(program), compile(std::move(compile)), options(options),
      pool(getPool(options)), prepared(program.supplies.size()) {
  initializeArrow();
  for (auto [supply, ready] : llvm::zip_equal(program.supplies, prepared))
    if (supply.kind == Supply::Kind::Match)
      ready.matcher.emplace(supply, program.supplies[supply.operands[0]].type,
                            pool);
}

std::pair<std::vector<ColumnRequest>, std::vector<unsigned>>
Execution::getRequests(unsigned table) const {
  std::vector<bool> wantsCodes(program.supplies.size());
  for (unsigned key : program.keys)
    wantsCodes[key] = true;
  for (const Supply &supply : program.supplies)
    if (!supply.operands.empty())
      wantsCodes[supply.operands[0]] = true;

  std::vector<ColumnRequest> requests;
  std::vector<unsigned> supplies;
  for (auto [index, supply] : llvm::enumerate(program.supplies))
    if (supply.kind == Supply::Kind::Column && supply.domain == table) {
      requests.push_back({supply.name, supply.type, wantsCodes[index]});
      supplies.push_back(index);
    }
  return {requests, supplies};
}

Batch Execution::loadTable(const Snapshot &table, unsigned domain) const {
  std::vector<ColumnRequest> requests = getRequests(domain).first;
  std::vector<std::vector<Column>> parts(requests.size());
  Batch whole;
  for (auto [index, source] : llvm::enumerate(table.sources)) {
    std::unique_ptr<Reader> reader = table.open(index, requests, pool);
    for (size_t piece = 0; piece < reader->countPieces(); ++piece)
      reader->read(piece, [&](Batch batch) {
        checkCancelled(options.cancellation);
        if (options.progress)
          options.progress(0);
        whole.rows += batch.rows;
        for (auto [column, loaded] : llvm::zip_equal(parts, batch.columns))
          column.push_back(std::move(loaded));
      });
    source->checkUnchanged();
  }
  for (auto [request, batches] : llvm::zip_equal(requests, parts)) {
    KeptColumns *kept = table.getKept();
    auto join = [&] {
      return concatenate(batches, request.type,
                         kept ? arrow::default_memory_pool() : pool);
    };
    std::string name = llvm::formatv("column {0} {1} {2}", request.wantsCodes,
                                     request.type.str(), request.name);
    whole.columns.push_back(
        kept ? *kept->get<Column>(name, KeptColumns::kWhole, join) : join());
    batches.clear();
  }
  return whole;
}

void Execution::prepareLink(unsigned link, llvm::ArrayRef<Snapshot> tables) {
  const std::vector<unsigned> &operands = program.supplies[link].operands;
  const Supply &key = program.supplies[operands[0]];
  const Supply &target = program.supplies[operands[1]];
  const Snapshot &table = tables[target.domain];
  KeptColumns *kept =
      target.kind == Supply::Kind::Column ? table.getKept() : nullptr;
  auto build = [&] {
    return LinkIndex(prepared[operands[1]].column, target.type, key.type,
                     llvm::formatv("column '{0}' of the table '{1}'",
                                   target.description,
                                   program.tables[target.domain])
                         .str(),
                     kept ? arrow::default_memory_pool() : pool);
  };
  if (!kept) {
    prepared[link].index = std::make_shared<LinkIndex>(build());
    return;
  }
  std::string name = llvm::formatv("index {0} {1} {2}", key.type.str(),
                                   target.type.str(), target.name);
  prepared[link].index = kept->get<LinkIndex>(name, KeptColumns::kWhole, build);
  prepared[link].indexId = table.keptId + name;
}

void Execution::loadJoinedTables(llvm::ArrayRef<Snapshot> tables) {
  // Links lead only to later tables, so those come first.
  for (auto domain = static_cast<unsigned>(tables.size()); domain--;) {
    std::vector<unsigned> own;
    for (auto [index, supply] : llvm::enumerate(program.supplies))
      if (supply.domain == domain)
        own.push_back(index);
    for (unsigned supply : own)
      if (program.supplies[supply].kind == Supply::Kind::Link)
        prepareLink(supply, tables);
    if (!domain || own.empty())
      continue;
    Evaluator evaluator(*this, domain);
    evaluator.setBatch(loadTable(tables[domain], domain));
    for (unsigned supply : own)
      prepared[supply].column = evaluator.get(supply);
  }
}

std::vector<std::string> Execution::digestJoinedTables() const {
  std::vector<std::string> digests;
  for (unsigned table = 1; table < program.tables.size(); ++table) {
    std::vector<unsigned> columns = getRequests(table).second;
    std::ranges::sort(columns, {}, [&](unsigned column) {
      return std::pair(program.supplies[column].name,
                       program.supplies[column].type.str());
    });
    Digest digest;
    for (unsigned column : columns)
      digest.add(*flatten(prepared[column].column, pool));
    digests.push_back(digest.finish());
  }
  return digests;
}
