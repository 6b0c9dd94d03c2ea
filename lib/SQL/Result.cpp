// Translates what follows a SELECT's grouping: HAVING, DISTINCT, the order and
// the cut.

#include "SQL/GraphBuilder.h"
#include "SQL/Operators.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

static IntegerAttr readRowCount(TermBuilder &b, const Expr *count,
                                StringRef clause) {
  if (!count)
    return {};
  int64_t rows = 0;
  if (count->kind != Expr::Kind::Number ||
      count->text.find_first_of(".e") != std::string::npos)
    b.query.refuse(count->at, clause + " that is not a whole number");
  if (StringRef(count->text).getAsInteger(10, rows) || rows < 0)
    b.query.fail(ErrorCode::InvalidPlan, count->at,
                 "expected " + clause + " from 0 to 2^63 - 1, got " +
                     count->text);
  return b.ops.getI64IntegerAttr(rows);
}

/// Groups the last subplan's rows by all the outputs, and gives their labels.
void SelectBuilder::makeRowsDistinct(std::vector<Term> &outputs,
                                     std::vector<Term> &order) {
  SubplanBuilder &last = getLastSubplan();
  SubplanBuilder::Result &result = last.result;
  result.where = std::exchange(result.having, nullptr);
  DenseMap<Value, Term> labels;
  for (Term &output : outputs) {
    Value column = last.b.emit(output);
    auto [label, isNew] = labels.try_emplace(column);
    if (isNew) {
      Value key = last.b.create<KeyOp>(column);
      result.by = result.by ? last.b.create<PairOp>(result.by, key) : key;
      label->second =
          Term::of(output.type, last.b.create<LabelOp>(column.getType(), key));
    }
    output = label->second;
  }
  query.checkLimit(labels.size(), kMaxKeys, select.outputs[0].value->at,
                   "keys");
  for (Term &term : order) {
    auto label = labels.find(last.b.emit(term));
    if (label == labels.end())
      query.refuse(term.source->at,
                   "ordering a SELECT DISTINCT by what it does not select");
    term = label->second;
  }
}

void SelectBuilder::addResult() {
  size_t width = scope.getOutputs().size();
  Term having = Term::mask(where);
  if (scope.groups()) {
    having.column = nullptr;
    owner.result.by = by;
    owner.result.where = where;
    if (select.isDistinct)
      getLate();
  }
  if (select.having)
    having = evaluate(*select.having, Groups);
  std::vector<Term> order, outputs;
  std::vector<const Ordering *> ways;
  for (const Ordering &ordering : select.order) {
    if (ordering.value)
      order.push_back(
          evaluateOutput(scope.findOutput(*ordering.value, /*byName=*/true)));
    for (size_t output = 0; !ordering.value && output < width; ++output)
      order.push_back(getOutput(output));
    ways.resize(order.size(), &ordering);
  }

  // All that can need a later subplan has been seen.
  SubplanBuilder &last = getLastSubplan();
  if (SubplanBuilder &host = isLate(having) ? last : owner;
      select.having || having.column)
    host.result.having = host.b.emitCondition(having);
  for (Term &term : order)
    term = last.b.settle(bringToLast(term));
  auto getLastOutput = [this](size_t output) {
    return b.settle(bringToLast(getOutput(output)));
  };
  for (size_t output = 0;
       (select.isDistinct || select.firstPerKeys) && output < width; ++output)
    outputs.push_back(getLastOutput(output));
  if (select.isDistinct)
    makeRowsDistinct(outputs, order);
  for (auto [output, name] :
       llvm::enumerate(makeDistinct(getOutputNames(scope))))
    if (outputs.empty())
      last.addColumn(name, std::bind_front(getLastOutput, output));
    else
      last.addColumn(name, outputs[output]);

  if (select.firstPerKeys) {
    last.result.addOrder(
        last.b.call("tuple", ArrayRef(outputs).take_back(select.firstPerKeys))
            .column);
    last.result.isDistinct = true;
  }
  for (auto [term, way] : llvm::zip_equal(order, ways))
    last.result.addOrder(last.b.emit(term), way->isDescending.value_or(false),
                         way->hasNullsFirst.value_or(false));
  last.result.limit = readRowCount(b, select.limit, "a LIMIT");
  last.result.offset = readRowCount(b, select.offset, "an OFFSET");
  graph.close(owner);
  graph.close(last);
}
