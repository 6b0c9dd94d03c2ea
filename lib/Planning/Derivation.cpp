// Works out how the groups of one plan's state give those of another plan.
//
// A fold of the query comes from one of the state's that folds the same values,
// and whose filter holds wherever its own does. The rest of its filter, and its
// keys, must be functions of the state's keys.

#include "Planning/Derivation.h"

#include "Dialect/PlanGraph.h"
#include "Planning/Describe.h"
#include "Planning/KeyFunctions.h"
#include "Planning/PlanModule.h"
#include "Support/Cache.h"
#include "Support/Names.h"
#include "Support/TextDigest.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

using Terms = SetVector<Value>;

/// Returns a digest of the table that a subplan gives.
static std::string digestResult(const DigestedSubplan &subplan) {
  Operation *result = subplan.body->getTerminator();
  std::string text;
  llvm::raw_string_ostream(text) << result->getPropertiesAsAttribute();
  text += subplan.digests.at(subplan.body->getArgument(0));
  for (Value operand : result->getOperands())
    text += subplan.digests.at(operand);
  for (GroupOp fold : subplan.grouping.folds)
    text += fold.getBy() ? subplan.digests.at(fold.getBy()) : "";
  return getDigest(text);
}

static std::vector<DigestedSubplan> digestSubplans(PlanOp plan,
                                                   StringRef fact) {
  SmallVector<NormalGrouping, 1> groupings = normalize(plan);
  std::vector<std::string> tables;
  for (StringRef name : plan.getNames().getAsValueRange<StringAttr>())
    tables.push_back(
        isSameTable(name, fact)
            ? "fact"
            : getDigest(isPathName(name) ? name.str() : name.lower()));
  std::vector<DigestedSubplan> subplans;
  PlanGraph graph(plan);
  for (auto [node, grouping] : llvm::zip_equal(graph.nodes, groupings)) {
    auto own = llvm::map_to_vector(
        node.tables, [&](unsigned table) { return tables[table]; });
    subplans.push_back({node.body, grouping,
                        digestValues(*node.body, /*withLiterals=*/true, own)});
    tables.push_back(digestResult(subplans.back()));
  }
  return subplans;
}

//===----------------------------------------------------------------------===//
// Filters
//===----------------------------------------------------------------------===//

/// Returns what a tree of `fold.and`, or of `fold.or`, combines.
template <typename Op>
static Terms splitTerms(Value mask) {
  Terms terms;
  terms.insert(mask);
  for (size_t i = 0; i < terms.size(); ++i)
    if (auto op = terms[i].getDefiningOp<Op>())
      terms.insert_range(op->getOperands());
  terms.remove_if([](Value term) { return term.getDefiningOp<Op>(); });
  return terms;
}

/// Returns the masks that are all true where a fold selects a row.
static Terms splitFilter(Value filter) {
  Terms terms = filter ? splitTerms<AndOp>(filter) : Terms();
  terms.remove_if([](Value term) { return isConstant(term, true); });
  return terms;
}

/// SQL gives a join that selects nothing the filter `matched OR NOT matched`.
static bool alwaysHolds(Value term) {
  auto either = term.getDefiningOp<OrOp>();
  auto negation = either ? either.getRhs().getDefiningOp<NotOp>() : nullptr;
  return negation && negation.getInput() == either.getLhs() &&
         either.getLhs().getDefiningOp<IsValidOp>();
}

/// Whether every value that passes one test with constants passes another.
static bool isNarrower(Operation *narrow, Operation *wide) {
  auto list = dyn_cast<CallOp>(narrow), longer = dyn_cast<CallOp>(wide);
  if (list && longer)
    return list.getCallee() == "in" && longer.getCallee() == "in" &&
           llvm::all_of(list.getLiterals(), [&](Attribute value) {
             return llvm::is_contained(longer.getLiterals(), value);
           });

  // From the least integer that passes to the greatest.
  auto getRange = [](Operation *op) -> std::optional<std::pair<APInt, APInt>> {
    auto compare = dyn_cast<CompareOp>(op);
    auto constant =
        compare ? compare.getRhs().getDefiningOp<ConstantOp>() : nullptr;
    auto bound =
        constant ? dyn_cast<IntegerAttr>(constant.getValue()) : nullptr;
    if (!bound || compare.getPredicate() == Predicate::Ne)
      return std::nullopt;
    constexpr unsigned kBits = 192;
    using enum Predicate;
    APInt value = bound.getAPSInt().extend(kBits);
    Predicate test = compare.getPredicate();
    return std::pair(test == Lt || test == Le ? APInt::getSignedMinValue(kBits)
                                              : value + (test == Gt),
                     test == Gt || test == Ge ? APInt::getSignedMaxValue(kBits)
                                              : value - (test == Lt));
  };
  auto inner = getRange(narrow), outer = getRange(wide);
  return inner && outer && outer->first.sle(inner->first) &&
         inner->second.sle(outer->second);
}

namespace {
/// Tries to serve one subplan of the query from one of the state's.
class Matcher {
public:
  Matcher(const DigestedSubplan &query, const DigestedSubplan &state,
          const DerivationOptions &options, PlanOp plan)
      : query(query), state(state),
        functions(query, state, options, *plan.getBody()), plan(plan) {}

  /// Finishes the plan, unless there are `lacks`.
  void match(Regrouping &regrouping);

  std::vector<std::string> lacks;

private:
  bool isSame(Value mine, Value theirs) const {
    return query.digests.at(mine) == state.digests.at(theirs);
  }
  bool implies(Value mine, Value theirs) const;
  std::string describeKeys() const;
  std::string findRest(GroupOp fold, GroupOp source, Terms &rest);
  std::pair<unsigned, Terms> matchFold(GroupOp fold);
  unsigned addOutput(Value column);
  Value joinTerms(const Terms &terms);

  const DigestedSubplan &query, &state;
  KeyFunctions functions;
  PlanOp plan;
  SmallVector<Value> outputs;
};
} // namespace

/// Each alternative of the query's term must lie within one of the state's.
bool Matcher::implies(Value mine, Value theirs) const {
  Terms wide = splitTerms<OrOp>(theirs);
  return isSame(mine, theirs) ||
         llvm::all_of(splitTerms<OrOp>(mine), [&](Value own) {
           return llvm::any_of(wide, [&](Value other) {
             Operation *a = own.getDefiningOp(), *b = other.getDefiningOp();
             return isSame(own, other) ||
                    (isNarrower(a, b) &&
                     isSame(a->getOperand(0), b->getOperand(0)));
           });
         });
}

std::string Matcher::describeKeys() const {
  ArrayRef<Value> keys = state.grouping.keys;
  if (keys.empty())
    return "and it has no keys";
  return "which does not follow from its keys: " +
         llvm::join(
             llvm::map_range(keys, [](Value key) { return describe(key); }),
             ", ");
}

/// Finds what the fold's filter adds to that of `source`. Returns why it cannot
/// come from there, or nothing.
std::string Matcher::findRest(GroupOp fold, GroupOp source, Terms &rest) {
  Terms own = splitFilter(fold.getWhere()),
        applied = splitFilter(source.getWhere());
  for (Value term : applied)
    if (!alwaysHolds(term) &&
        llvm::none_of(own, [&](Value mine) { return implies(mine, term); }))
      return llvm::formatv(
          "it has {0} only where {1}, and the query lacks that "
          "filter",
          describe(source), describe(term));
  for (Value term : own) {
    if (llvm::any_of(applied, [&](Value other) { return isSame(term, other); }))
      continue;
    if (!functions.derive(term))
      return llvm::formatv(
          "it lacks the filter {0}{1}, {2}", describe(term),
          term.getDefiningOp<IsValidOp>() ? " for " + describe(fold) : "",
          describeKeys());
    rest.insert(term);
  }
  return "";
}

/// Returns the state's slot, and the terms that select the groups.
std::pair<unsigned, Terms> Matcher::matchFold(GroupOp fold) {
  std::string lack;
  size_t fewestTerms = SIZE_MAX;
  for (auto [slot, candidate] : llvm::enumerate(state.grouping.folds)) {
    GroupOp source = candidate;
    if (source.getType() != fold.getType() ||
        !llvm::all_of_zip(fold.getValues(), source.getValues(),
                          std::bind_front(&Matcher::isSame, this)))
      continue;
    Terms rest;
    std::string own = findRest(fold, source, rest);
    if (own.empty())
      return {slot, rest};
    // The fold with the widest filter comes nearest.
    if (size_t terms = splitFilter(source.getWhere()).size();
        terms < fewestTerms)
      std::tie(fewestTerms, lack) = std::pair(terms, own);
  }
  lacks.push_back(lack.empty() ? "it lacks the fold " + describe(fold) : lack);
  return {};
}

unsigned Matcher::addOutput(Value column) {
  outputs.push_back(column);
  return outputs.size() - 1;
}

Value Matcher::joinTerms(const Terms &terms) {
  auto masks = llvm::map_to_vector(
      terms, [&](Value term) { return functions.derive(term); });
  // A balanced tree, since later steps recurse along it.
  for (size_t i = 0; i + 1 < masks.size(); i += 2)
    masks.push_back(functions.b.create<AndOp>(masks[i], masks[i + 1]));
  return masks.empty() ? nullptr : masks.back();
}

void Matcher::match(Regrouping &regrouping) {
  for (Value key : query.grouping.keys)
    if (addOutput(functions.derive(key)); !outputs.back())
      lacks.push_back("it lacks the key " + describe(key) + ", " +
                      describeKeys());
  auto folds = llvm::map_to_vector(
      query.grouping.folds, [&](GroupOp fold) { return matchFold(fold); });
  if (!lacks.empty())
    return;

  Terms shared = folds[0].second;
  for (const Terms &terms : llvm::make_second_range(folds))
    shared.remove_if([&](Value term) { return !terms.contains(term); });
  // No fold selects a row that the count of the groups does not.
  for (auto [fold, matched] : llvm::zip_equal(query.grouping.folds, folds))
    if (fold == query.grouping.count)
      shared = matched.second;
  for (auto &[slot, terms] : folds) {
    terms.set_subtract(shared);
    regrouping.slots.push_back({slot});
    if (!terms.empty())
      regrouping.slots.back().mask = addOutput(joinTerms(terms));
  }
  for (const auto &[times, grid] : functions.alignments)
    regrouping.alignments.push_back({addOutput(times), grid});
  ColumnBuilder &b = functions.b;
  if (outputs.empty())
    addOutput(b.mask(true));

  SmallVector<Attribute> names;
  for (size_t output = 0; output < outputs.size(); ++output)
    names.push_back(b.getStringAttr(Twine(output)));
  b.create<ResultOp>(outputs, b.getArrayAttr(names), /*groups=*/nullptr,
                     joinTerms(shared), /*order=*/ValueRange(),
                     /*descending=*/nullptr, /*nulls_first=*/nullptr,
                     /*limit=*/nullptr, /*offset=*/nullptr);
  eraseDeadOps(*plan.getBody());
}

//===----------------------------------------------------------------------===//
// Subplans
//===----------------------------------------------------------------------===//

namespace {
struct StateSubplan {
  size_t base;
  const DigestedSubplan *subplan;
};
} // namespace

static Regrouping regroup(PlanModule &module, const Subplan &subplan,
                          const DigestedSubplan &query,
                          ArrayRef<StateSubplan> sources,
                          const DerivationOptions &options) {
  Regrouping nearest;
  size_t fewestLacks = SIZE_MAX;
  for (auto [base, source] : sources) {
    OpBuilder builder(&module.getContext());
    OwningOpRef<PlanOp> plan =
        builder.create<PlanOp>(builder.getUnknownLoc(), "regroup");
    for (const std::string &name : subplan.tableNames)
      plan->addArgument(builder.getType<TableType>(), name);
    Regrouping regrouping{base};
    Matcher matcher(query, *source, options, *plan);
    matcher.match(regrouping);
    if (matcher.lacks.empty()) {
      regrouping.plan = AnalyzedPlan::parse(module.print(*plan), "regrouping");
      return regrouping;
    }
    if (matcher.lacks.size() < fewestLacks) {
      fewestLacks = matcher.lacks.size();
      nearest.lack = matcher.lacks[0];
    }
  }
  return nearest;
}

static Derivation deriveAnew(const AnalyzedPlan &query,
                             const AnalyzedPlan &state,
                             const DerivationOptions &options) {
  PlanModule module(query.text);
  std::vector<DigestedSubplan> wanted =
      digestSubplans(module.getPlan(), options.table);
  std::vector<DigestedSubplan> held =
      digestSubplans(module.addPlan(state.text), state.program.tables[0]);
  std::vector<StateSubplan> sources;
  for (unsigned base : state.program.getBaseSubplans())
    sources.push_back({sources.size(), &held[base]});
  // Fewer keys tend to make fewer groups.
  std::ranges::stable_sort(sources, {}, [](StateSubplan source) {
    return source.subplan->grouping.keys.size();
  });

  Derivation derivation;
  for (auto [number, subplan] : llvm::enumerate(query.program.subplans))
    if (subplan.grouping && subplan.tables[0] < query.program.tables.size() &&
        isSameTable(subplan.tableNames[0], options.table))
      derivation[number] =
          regroup(module, subplan, wanted[number], sources, options);
  return derivation;
}

std::shared_ptr<const Derivation>
segfold::derive(const AnalyzedPlan &query, const AnalyzedPlan &state,
                const DerivationOptions &options) {
  // It is never destroyed: other threads may still use it while one exits.
  static auto *cache = new Cache<const Derivation>(256);
  std::string key =
      getDigest(query.text) + getDigest(state.text) + getDigest(options.table);
  for (const std::string &column : options.constants)
    key += getDigest(column);
  return cache->get(key, [&] {
    return std::make_shared<const Derivation>(
        deriveAnew(query, state, options));
  });
}
