// Gives the SQL translator what it needs to know of the tables, and remembers
// its plans.

#include "API/Translator.h"

#include "API/PlanImpl.h"
#include "Columns/Structs.h"
#include "Columns/Types.h"
#include "Execution/KeyProbe.h"
#include "Functions/Functions.h"
#include "Functions/TimeZone.h"
#include "Planning/AnalyzedPlan.h"
#include "Support/Advice.h"
#include "Support/Cache.h"
#include "Support/Cancellation.h"
#include "Support/Names.h"
#include "Support/TextDigest.h"

#include <arrow/api.h>

using namespace segfold;

/// As in DuckDB, a repeated time is the later one, and a skipped time has the
/// offset from before the gap.
static int64_t getOffset(const std::string &zone, int64_t seconds) {
  return seconds -
         TimeZone(zone).getInstant(seconds, TimeZone::Skipped::OffsetBeforeGap);
}

static void importFields(const arrow::Schema &stored, bool areInStructs,
                         sql::Schema &schema) {
  llvm::append_range(schema.names, stored.field_names());
  for (const std::shared_ptr<arrow::Field> &field : stored.fields()) {
    std::optional<ColumnType> type = getColumnType(*field->type());
    schema.types.push_back(
        {type, type ? type->str() : field->type()->ToString()});
    schema.types.back().isFromFolder = isFromFolder(*field);
    schema.types.back().isField = areInStructs;
    if (field->type()->id() == arrow::Type::NA)
      schema.types.back().reason =
          "it has no values to tell its type; for CSV, pass " +
          adviseType(field->name(), "TYPE");
    else if (field->metadata())
      schema.types.back().reason = field->metadata()->Get(kWhyType).ValueOr("");
  }
}

Translator::Translator(const sql::Query &query, const Tables &given,
                       const RunOptions &options, const RunOptions &pinning)
    : query(query), options(options) {
  for (sql::StoredTable stored : query.getStoredTables()) {
    const sql::Token &name = stored.reference->name;
    std::optional<Table> table;
    try {
      table = findTable(given, name.text, pinning);
    } catch (const Error &error) {
      query.fail(error.code(), name.at, error.what());
    }
    if (!tables.contains(name.text))
      tables.emplace(name.text, Table::Impl::pin(*table, pinning));
    names[stored.reference->number] = name.text;
  }
}

bool Translator::isState(size_t table) const {
  return stateTable && isSameTable(*stateTable, names.at(table));
}

bool Translator::hasInferredTypes() const {
  return llvm::any_of(llvm::make_second_range(tables), [](const Table &table) {
    return llvm::any_of(Table::Impl::takeSnapshot(table).sources,
                        std::mem_fn(&Source::infersTypes));
  });
}

sql::Catalog Translator::readCatalog(bool mayGuess) const {
  std::vector<std::string> identifiers = query.getIdentifiers();
  auto checkCall = [](const FunctionCall &call) {
    bindFunction(call, arrow::default_memory_pool());
  };
  sql::Catalog catalog{
      .getOffset = getOffset, .check = checkCall, .evaluate = evaluateConstant};
  auto poll = [&] { Progress(options).add(0); };
  for (auto [reference, mayUseAnyColumn] : query.getStoredTables()) {
    Snapshot snapshot =
        Table::Impl::takeSnapshot(tables.at(reference->name.text));
    std::vector<std::string> wanted = identifiers;
    if (mayUseAnyColumn)
      for (const SourcePtr &source : snapshot.sources)
        llvm::append_range(wanted, source->getColumns(identifiers, poll));
    Source::SchemaRequest request{wanted, poll, &options, mayGuess};
    std::shared_ptr<arrow::Schema> stored = snapshot.getSchema(request);
    sql::Schema &schema = catalog.schemas[reference->number];
    schema.advise = std::bind_front(&Snapshot::adviseOnColumn, snapshot);
    importFields(*stored, /*areInStructs=*/false, schema);
    if (isState(reference->number))
      for (auto [type, field] : llvm::zip_equal(schema.types, stored->fields()))
        type.isLacking = field->type()->id() == arrow::Type::NA;
    if (!listStructFields(*stored).empty())
      importFields(*snapshot.getStructFields(request), /*areInStructs=*/true,
                   schema);
  }
  return catalog;
}

bool Translator::answer(const sql::Question &question, Probing probing) const {
  if (question.kind == sql::Question::Kind::HasFailed)
    return probing == Probing::Again;
  if (stateTable)
    return isState(question.table);
  auto look = [&](size_t number) {
    return Table::Impl::takeSnapshot(tables.at(names.at(number)));
  };
  Snapshot table = look(question.table);
  bool isQuick = probing == Probing::Quick;
  if (question.kind == sql::Question::Kind::IsLarger || isQuick) {
    bool isLarger = estimateRows(table) > estimateRows(look(question.fact));
    if (question.kind == sql::Question::Kind::IsLarger || !isLarger)
      return isLarger;
  }
  std::vector<ColumnRequest> columns;
  for (const auto &[name, type] : question.columns)
    columns.push_back({name, type});
  try {
    return repeatsKey(table, columns, isQuick ? kBatchRows : UINT64_MAX,
                      options);
  } catch (const Error &error) {
    // The call that folds the rows reports what is wrong with them.
    if (error.code() == ErrorCode::Cancelled)
      throw;
    return false;
  }
}

/// Returns a digest of all that a translation depends on, but for its
/// questions.
static std::string getKey(const sql::Query &query,
                          const sql::Catalog &catalog) {
  std::string parts;
  auto add = [&](std::string_view text) {
    parts.append(std::to_string(text.size()) + ":").append(text);
  };
  add(query.text);
  add(std::to_string(query.now.value_or(0)));
  for (const auto &[name, parameter] : query.parameters) {
    add(name);
    add(parameter.value);
    add(std::to_string(static_cast<int>(parameter.type)));
  }
  for (const auto &[number, schema] : catalog.schemas) {
    add(std::to_string(schema.names.size()));
    for (auto [name, type] : llvm::zip_equal(schema.names, schema.types)) {
      add(name);
      add(type.name);
      add(type.reason.empty() ? "" : "inferred");
      add(type.isFromFolder ? "folder" : type.isField ? "field" : "");
    }
  }
  return getDigest(parts);
}

namespace {
/// A plan, and the answers that led to it.
struct Translation {
  std::shared_ptr<const AnalyzedPlan> plan;
  std::vector<std::pair<sql::Question, bool>> answers;
};
} // namespace

Plan Translator::translate(Probing probing, bool mayGuess) const {
  // It is never destroyed: other threads may still use it while one exits.
  static auto *plans = new Cache<const Translation>(256);
  sql::Catalog catalog = readCatalog(mayGuess);
  std::vector<std::pair<sql::Question, bool>> known;
  auto ask = [&](const sql::Question &question) {
    for (const auto &[asked, answer] : known)
      if (asked == question)
        return answer;
    return known.emplace_back(question, answer(question, probing)).second;
  };
  auto make = [&] {
    auto made = std::make_shared<Translation>();
    catalog.ask = [&](const sql::Question &question) {
      return made->answers.emplace_back(question, ask(question)).second;
    };
    made->plan = AnalyzedPlan::parse(sql::translate(query, catalog), "plan");
    return made;
  };
  // The first answer that differs from a kept plan's leads to another.
  for (std::string key = getKey(query, catalog);;) {
    std::shared_ptr<const Translation> found = plans->get(key, make);
    auto differing = llvm::find_if(found->answers, [&](const auto &entry) {
      return ask(entry.first) != entry.second;
    });
    if (differing == found->answers.end())
      return Plan::Impl::wrap(found->plan);
    key += " " + std::to_string(differing - found->answers.begin());
  }
}
