// Translates a query's clauses: joins, filter, keys, and what follows grouping.

#include "SQL/Translate.h"

#include "SQL/Operators.h"
#include "SQL/Scope.h"
#include "Support/Memory.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

namespace {
class Translator {
public:
  Translator(const Query &query, const Catalog &catalog, PlanOp plan)
      : query(query), scope(query, catalog), b(query, catalog, plan) {}

  void translate();

private:
  /// Rows are those of the fact table, to which every other is gathered.
  enum Domain { Rows, Groups };

  Term evaluate(const Expr &expr, Domain domain);
  Term compute(const Expr &expr, Domain domain);
  Term evaluateRows(const Expr &expr, StringRef clause);
  Term read(const Expr &name, Field field);
  Term aggregate(const Expr &call);
  std::optional<Term> findLabel(const Expr &expr);

  void addJoin(size_t table);
  void addFilter();
  void addKey(const Expr &expr);
  void addKeys();
  ResultOp addResult();
  IntegerAttr getLimit();

  const Query &query;
  Scope scope;
  TermBuilder b;
  std::array<DenseMap<const Expr *, Term>, 2> terms;
  /// For each table, its row for each fact row. The fact table has none.
  SmallVector<Value> links{Value()};
  /// For each key's column, its address.
  llvm::MapVector<Value, Value> keys;
  Value where, by;
};
} // namespace

//===----------------------------------------------------------------------===//
// Expressions
//===----------------------------------------------------------------------===//

/// Returns a column over the rows of its own table.
Term Translator::read(const Expr &name, Field field) {
  const Schema &schema = b.catalog.schemas[field.table];
  const std::string &column = schema.names[field.column];
  const Schema::Type &type = schema.types[field.column];
  if (!type.usable)
    query.refuse(name.at,
                 type.reason.empty()
                     ? "the type " + type.name + " of the column '" + column +
                           "'"
                     : "a column of such values (" + type.reason + ")");
  Term term = Term::of(
      *type.usable,
      b.create<ColumnOp>(b.getColumn(*type.usable),
                         b.plan.getBody()->getArgument(field.table), column));
  term.source = &name;
  term.reason = type.reason;
  return term;
}

Term Translator::evaluateRows(const Expr &expr, StringRef clause) {
  if (const Expr *call = scope.get(expr).aggregate)
    query.fail(ErrorCode::InvalidPlan, call->at,
               "expected no aggregate in " + clause + ", got " + call->text);
  return evaluate(expr, Rows);
}

Term Translator::aggregate(const Expr &call) {
  bool hasOrder = call.folds(Encoding::Packed);
  std::vector<Term> arguments;
  for (const Expr *operand : call.operands) {
    bool isPair =
        hasOrder && !arguments.empty() && operand->kind == Expr::Kind::Tuple;
    if (isPair)
      for (const Expr *part : operand->operands)
        arguments.push_back(evaluateRows(*part, "another"));
    else
      arguments.push_back(evaluateRows(*operand, "another"));
  }
  // With `where` on the left, the passes see that a filter only narrows it.
  Value selected = where;
  if (call.filter) {
    Value filter = b.emitCondition(evaluateRows(*call.filter, "FILTER"));
    selected = where ? b.create<AndOp>(where, filter) : filter;
  }
  b.at = call.at;
  return buildAggregate(b, call, arguments, by, selected);
}

/// Equal expressions have equal values, which is how a key is recognized.
std::optional<Term> Translator::findLabel(const Expr &expr) {
  const Binding &binding = scope.get(expr);
  if (keys.empty() || binding.aggregate || binding.tables.none())
    return std::nullopt;
  Term rows;
  try {
    rows = evaluate(expr, Rows);
  } catch (const segfold::Error &error) {
    // It is no key, but may make sense with an alias in place of a column.
    if (error.code() == ErrorCode::Limit)
      throw;
  }
  Value key = rows.column ? keys.lookup(rows.column) : Value();
  if (!key)
    return std::nullopt;
  return Term::of(rows.type, b.create<LabelOp>(rows.column.getType(), key));
}

Term Translator::compute(const Expr &expr, Domain domain) {
  if (domain == Groups)
    if (std::optional<Term> label = findLabel(expr))
      return *label;
  if (expr.isAggregate())
    return aggregate(expr);
  if (expr.kind != Expr::Kind::Column) {
    std::vector<Term> operands;
    for (const Expr *operand : expr.operands)
      operands.push_back(evaluate(*operand, domain));
    b.at = expr.at;
    return buildExpression(b, expr, operands);
  }

  const Binding &binding = scope.get(expr);
  if (binding.field && domain == Rows) {
    Term term = read(expr, *binding.field);
    if (Value link = links[binding.field->table])
      term.column = b.create<GatherOp>(term.column, link);
    return term;
  }
  if (!binding.aliased)
    query.fail(ErrorCode::InvalidPlan, expr.at,
               "expected the column '" + expr.text +
                   "' in GROUP BY, or inside an aggregate");
  return evaluate(*binding.aliased, domain);
}

Term Translator::evaluate(const Expr &expr, Domain domain) {
  if (auto found = terms[domain].find(&expr); found != terms[domain].end())
    return found->second;
  b.at = expr.at;
  Term term = compute(expr, domain);
  // An alias of a literal stays that literal.
  if (expr.kind != Expr::Kind::Column || term.form == Term::Form::Column)
    term.source = &expr;
  if (!expr.operands.empty() || expr.kind == Expr::Kind::Column)
    terms[domain].try_emplace(&expr, term);
  return term;
}

//===----------------------------------------------------------------------===//
// Clauses
//===----------------------------------------------------------------------===//

void Translator::addJoin(size_t table) {
  const Expr &on = *query.tables[table].on;
  if (on.kind != Expr::Kind::Compare || on.text.front() != '=')
    query.refuse(on.at, "a join on anything but one equality");
  const Expr *near = on.operands[0], *far = on.operands[1];
  if (scope.get(*near).tables[table])
    std::swap(near, far);
  std::optional<Field> field = scope.get(*far).field;
  if (!field || field->table != table || scope.get(*near).tables[table] ||
      scope.get(*near).tables.none())
    query.refuse(on.at, "a join that does not compare a column of '" +
                            query.tables[table].alias +
                            "' with the tables before it");

  Term key = evaluateRows(*near, "ON"), target = read(*far, *field);
  b.at = on.at;
  if (!key.isInteger() || !target.isInteger()) {
    ColumnType common = b.unify({key, target});
    key = b.convert(key, common);
    target = b.convert(target, common);
  }
  links.push_back(b.create<LinkOp>(b.emit(key), target.column));
}

void Translator::addFilter() {
  SmallVector<Value> masks;
  for (size_t table = 1; table < links.size(); ++table) {
    bool isLeft = query.tables[table].isLeft;
    if (isLeft && scope.isUsed(table))
      continue;
    Value matched = b.create<IsValidOp>(links[table]);
    // A repeated key would repeat rows, so even an unused join must look.
    masks.push_back(isLeft ? b.create<OrOp>(matched, b.create<NotOp>(matched))
                           : matched);
  }
  if (query.where)
    masks.push_back(b.emitCondition(evaluateRows(*query.where, "WHERE")));
  if (!masks.empty())
    where = b.combine<AndOp>(masks);
}

void Translator::addKey(const Expr &expr) {
  // In DuckDB, `GROUP BY (a, b)` is `GROUP BY a, b`.
  if (expr.kind == Expr::Kind::Tuple) {
    for (const Expr *part : expr.operands)
      addKey(scope.findOutput(*part, /*byName=*/false));
    return;
  }
  Value column = b.emit(evaluateRows(expr, "GROUP BY"));
  if (keys.contains(column))
    return;
  Value key = keys[column] = b.create<KeyOp>(column);
  query.checkLimit(keys.size(), kMaxKeys, expr.at, "keys");
  by = by ? b.create<PairOp>(by, key) : key;
}

void Translator::addKeys() {
  for (const Expr *key : query.keys)
    addKey(scope.findOutput(*key, /*byName=*/false));
  for (const Output &output : query.outputs)
    if (const Binding &binding = scope.get(*output.value);
        query.groupsByAll && !binding.aggregate && binding.tables.any())
      addKey(*output.value);
  if (!by && !scope.getAggregateCount())
    query.refuse(query.outputs.front().value->at,
                 "a SELECT with no aggregate and no GROUP BY");
}

IntegerAttr Translator::getLimit() {
  const Expr *limit = query.limit;
  if (!limit)
    return {};
  int64_t rows = 0;
  if (limit->kind != Expr::Kind::Number ||
      limit->text.find_first_of(".e") != std::string::npos)
    query.refuse(limit->at, "a LIMIT that is not a whole number");
  if (StringRef(limit->text).getAsInteger(10, rows) || rows < 0)
    query.fail(ErrorCode::InvalidPlan, limit->at,
               "expected a LIMIT from 0 to 2^63 - 1, got " + limit->text);
  return b.ops.getI64IntegerAttr(rows);
}

ResultOp Translator::addResult() {
  SmallVector<Value> columns, order;
  SmallVector<Attribute> names;
  for (const Output &output : query.outputs) {
    columns.push_back(b.emit(evaluate(*output.value, Groups)));
    names.push_back(b.ops.getStringAttr(scope.getName(output)));
  }
  Value having;
  if (query.having)
    having = b.emitCondition(evaluate(*query.having, Groups));

  SmallVector<bool> descending, nullsFirst;
  for (const Ordering &ordering : query.order) {
    if (ordering.value)
      order.push_back(b.emit(evaluate(
          scope.findOutput(*ordering.value, /*byName=*/true), Groups)));
    else
      order = columns;
    descending.resize(order.size(), ordering.isDescending);
    nullsFirst.resize(order.size(), ordering.hasNullsFirst);
  }
  auto getFlags = [&](ArrayRef<bool> flags) {
    return flags.empty() ? nullptr : b.ops.getDenseBoolArrayAttr(flags);
  };
  Value groups =
      b.create<GroupOp>(Kind::Count, ValueRange(), by, where, nullptr);
  return b.ops.create<ResultOp>(
      b.plan.getLoc(), columns, b.ops.getArrayAttr(names), groups, having,
      order, getFlags(descending), getFlags(nullsFirst), getLimit());
}

static void eraseUnused(PlanOp plan) {
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(*plan.getBody())))
    if (op.use_empty() && !isa<ResultOp>(op))
      op.erase();
}

void Translator::translate() {
  for (const TableRef &table : query.tables)
    b.plan.addArgument(b.ops.getType<TableType>(), table.name.text);
  for (size_t table = 1; table < query.tables.size(); ++table)
    addJoin(table);
  addFilter();
  addKeys();
  ResultOp result = addResult();
  eraseUnused(b.plan);
  // Without keys the one group always exists, but a plan needs some fold.
  if (!by && !b.plan.getOps<FinalizeOp>().empty()) {
    result.getGroupsMutable().clear();
    eraseUnused(b.plan);
  }
  if (findExcess(b.plan))
    query.checkLimit(kMaxDepth + 1, kMaxDepth, query.outputs.front().value->at,
                     "operations in a chain");
}

std::string sql::translate(const Query &query, const Catalog &catalog) {
  requireRoomToCompile(getParsingBytes(query.text));
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<FoldDialect>();
  OpBuilder builder(&context);
  OwningOpRef<PlanOp> plan =
      builder.create<PlanOp>(builder.getUnknownLoc(), "query");
  Translator(query, catalog, *plan).translate();

  std::string text;
  llvm::raw_string_ostream stream(text);
  (*plan)->print(stream, OpPrintingFlags().assumeVerified().useLocalScope());
  return text + '\n';
}
