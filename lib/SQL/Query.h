// A parsed query.

#ifndef SEGFOLD_SQL_QUERY_H
#define SEGFOLD_SQL_QUERY_H

#include "Program/FoldKinds.h"
#include "Program/ScalarFunctions.h"
#include "Program/Statistics.h"
#include "segfold/Error.h"
#include "segfold/Parameters.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"

#include <deque>
#include <optional>
#include <set>
#include <vector>

namespace segfold::sql {

constexpr size_t kMaxQueryBytes = size_t{4} << 20;
/// Everything that walks an expression recurses, so this bounds the stack.
constexpr unsigned kMaxNesting = 300;
constexpr size_t kMaxListItems = 100'000;
constexpr size_t kMaxColumns = 4'000;
constexpr size_t kMaxAggregates = 1'000;
constexpr size_t kMaxKeys = 256;
constexpr size_t kMaxJoins = 64;
constexpr size_t kMaxSelects = 100;
constexpr size_t kMaxTables = 256;
constexpr unsigned kMaxSubqueryDepth = 16;

/// A word, a literal or a symbol without its quotes, and the byte it starts at.
struct Token {
  std::string text;
  size_t at = 0;
};

/// What a call stands for, whichever of its names the query uses.
enum class Function {
  /// An aggregate that is one kind of fold.
  Fold,
  Avg,
  CountIf,
  AnyValue,
  First,
  Last,
  /// One from the table of statistics.
  Statistic,
  Fsum,
  ApproxCountDistinct,
  ApproxQuantile,
  Median,
  QuantileCont,
  QuantileDisc,
  Mode,
  /// These are no aggregates.
  Grouping,
  /// One from the table of scalar functions.
  Scalar,
};

struct Expr;
struct Select;

struct Ordering {
  /// Null for `ORDER BY ALL`.
  Expr *value = nullptr;
  /// Nothing where the query does not say.
  std::optional<bool> isDescending, hasNullsFirst;
};

struct Expr {
  enum class Kind {
    /// `detail` is what stands before the first point, if there is one.
    Column,
    Number,
    String,
    Bool,
    Null,
    /// `text` is the amount or the whole interval, and `detail` the unit. The
    /// amount may be an operand instead.
    Interval,
    /// `text` is the operator.
    Sign,
    Arithmetic,
    Concat,
    Compare,
    Logic,
    Not,
    IsNull,
    IsDistinct,
    Between,
    In,
    /// `text` is `like` or `ilike`. A third operand is the escape.
    Like,
    /// These have a `select`, and `text` is their whole spelling.
    Subquery,
    InSubquery,
    Exists,
    /// Conditions and their results in turn, and last the default.
    Case,
    /// `text` is the type, and `detail` its parameters.
    Cast,
    /// `text` is the name in lower case, and `detail` an operator that spells
    /// it.
    Call,
    Tuple,
    /// All columns, of the table `detail` if that is given.
    Star,
    /// These stand only in GROUP BY, as does an empty tuple.
    Rollup,
    Cube,
    GroupingSets,
  };

  bool isAggregate() const {
    return kind == Kind::Call && function < Function::Grouping;
  }
  bool folds(Encoding encoding) const {
    return fold && fold->encoding == encoding;
  }
  /// Whether it is an aggregate that takes a fraction.
  bool isQuantile() const {
    return function == Function::ApproxQuantile ||
           function == Function::QuantileCont ||
           function == Function::QuantileDisc;
  }
  /// Whether it is an aggregate that gives 0 for no rows.
  bool isCount() const {
    return folds(Encoding::Count) || function == Function::ApproxCountDistinct;
  }

  Kind kind;
  size_t at = 0;
  std::string text, detail;
  std::vector<Expr *> operands;
  Function function = Function::Scalar;
  /// For `Function::Fold`.
  const FoldKind *fold = nullptr;
  /// For `Function::Statistic`.
  const Statistic *statistic = nullptr;
  /// For `Function::Scalar`.
  const ScalarFunction *scalar = nullptr;
  Expr *filter = nullptr;
  /// The `ORDER BY` within an aggregate.
  std::vector<Ordering> order;
  const Select *select = nullptr;
  /// Set for `IS NOT`, `NOT IN` and `NOT LIKE`.
  bool isNegated = false;
  /// Set for `DISTINCT` within an aggregate.
  bool isDistinct = false;
  /// Set for `TRY_CAST`.
  bool isTry = false;
  unsigned depth = 1;
  /// For the value of a parameter: its name, as the query spells it.
  std::string parameter;
  /// Set for a number or a Boolean that is text where it meets text.
  bool isUntyped = false;
};

struct Output {
  Expr *value = nullptr;
  std::optional<std::string> alias;
};

constexpr const char *kUnnamedSubquery = "unnamed_subquery";

enum class JoinKind { Comma, Inner, Left, Right };

struct TableRef {
  Token name;
  std::string alias;
  /// A subquery, or the query that WITH gave this name. Null for a stored
  /// table.
  const Select *select = nullptr;
  /// New names for the first columns of that.
  std::vector<std::string> columns;
  /// Counts the query's stored tables.
  size_t number = 0;
  JoinKind join = JoinKind::Comma;
  Expr *on = nullptr;
  std::vector<Expr *> usingColumns;
};

struct Select {
  /// The tables that its WITH names.
  std::vector<TableRef> named;
  std::vector<Output> outputs;
  std::vector<TableRef> tables;
  Expr *where = nullptr, *having = nullptr, *limit = nullptr, *offset = nullptr;
  std::vector<Expr *> keys;
  bool groupsByAll = false, isDistinct = false;
  std::vector<Ordering> order;
  /// If it is not 0, only the first row with each value of so many last outputs
  /// stays.
  size_t firstPerKeys = 0;
  bool hasAggregates = false;
  /// Those in its expressions.
  std::vector<const Expr *> subqueries;
  /// The most levels of operators, and of such subqueries, within it.
  unsigned depth = 0, subqueryDepth = 0;
};

/// A stored table that the query reads.
struct StoredTable {
  const TableRef *reference;
  /// Whether a `*` may reach columns that the query never names.
  bool mayUseAnyColumn;
};

class Query {
public:
  /// Parses `text`, which must outlive the query.
  explicit Query(llvm::StringRef text, Parameters parameters = {});
  Query(const Query &) = delete;

  /// Throws an error that shows the line around the byte `at`.
  [[noreturn]] void fail(ErrorCode code, size_t at,
                         const llvm::Twine &message) const;
  [[noreturn]] void refuse(size_t at, const llvm::Twine &what) const;
  void checkLimit(size_t count, size_t most, size_t at,
                  llvm::StringRef what) const;

  /// Returns each name that may stand for a column, once.
  std::vector<std::string> getIdentifiers() const;

  /// Leaves out those of a WITH that nothing reads.
  std::vector<StoredTable> getStoredTables() const;
  const Select &getMain() const { return selects.front(); }

  /// These build the tree for the grammar.
  void beginSelect(size_t at);
  Select &getCurrent() { return *open.back(); }
  const Select *endSelect();
  bool isInSubquery() const { return open.size() > 1; }
  void addNamedTable(TableRef table);
  /// Returns the table of a name without quotes, which a WITH may have given.
  TableRef findTable(Token name) const;
  Expr *make(Expr::Kind kind, Token token, std::vector<Expr *> operands = {});
  Expr *makeParameter(const Token &name);
  Expr *makeCall(const Token &name);
  /// Makes the call that an operator spells.
  Expr *makeOperator(llvm::StringRef function, const Token &symbol,
                     std::vector<Expr *> arguments);
  /// Completes `extract`, `substring` or `trim` from its form with FROM. `side`
  /// is for `trim`, and `first` and `length` may be null.
  Expr *addFromArguments(Expr *call, llvm::StringRef side, Expr *first,
                         Expr *from, Expr *length);
  Expr *addOrder(Expr *call, std::vector<Ordering> order);
  Expr *addWithinGroup(Expr *call, std::vector<Ordering> order);
  Expr *addDistinct(Expr *call);
  /// One that is spelt as an earlier one of its SELECT shares that one's
  /// `select`.
  Expr *makeSubquery(Expr::Kind kind, const Token &first, const Select *select,
                     const Token &last);
  Expr *makeColumn(const std::vector<Token> &path);
  /// Returns the table at a path, which a table function may read.
  TableRef findPath(Token path) const;
  void checkTableFunction(const Token &name) const;
  void checkTableOption(const Token &name, const Expr &value) const;
  Expr *makeSign(Token sign, Expr *operand);
  Expr *makeLogic(Token word, Expr *lhs, Expr *rhs);
  Expr *makeCase(Token word, Expr *subject, std::vector<Expr *> arms,
                 Expr *otherwise);
  Expr *append(Expr *parent, Expr *operand);
  Expr *addFilter(Expr *call, Expr *filter);
  void addTable(TableRef table);

  llvm::StringRef text;
  const Parameters parameters;
  /// Where its EXPLAIN stands, if it has one.
  std::optional<size_t> explainAt;
  /// Likewise for DESCRIBE, and whether that is of a stored table.
  std::optional<size_t> describeAt;
  bool describesTable = false;
  /// The microseconds since 1970 at which it was parsed, if it may ask for
  /// them.
  std::optional<int64_t> now;

private:
  void checkParameters() const;
  void readClock();
  /// Counts an expression towards the depth of another, of which it is no
  /// operand.
  void nest(Expr *parent, unsigned depth);
  const Parameter &findParameter(const Token &name);

  /// Flat owners, so that freeing a tree does not recurse.
  std::deque<Expr> nodes;
  std::deque<Select> selects;
  /// The SELECTs that the parser is inside, from the outermost.
  llvm::SmallVector<Select *> open;
  size_t storedTables = 0;
  /// The parameters' names, those that are used, and the bytes of all uses.
  std::vector<std::string> parameterNames;
  std::set<size_t> usedParameters;
  size_t parameterBytes = 0;
};

/// Whether a name that is no column stands for `now()` or `today()`.
bool namesClock(const Expr &name);

/// Returns the terms of an AND, or else the test itself. It may be null.
llvm::SmallVector<Expr *> getConjuncts(Expr *test);

/// Returns the name that DuckDB gives to an output without an alias.
std::string getDefaultName(const Expr &expr);

/// Whether DuckDB has such a keyword, in any letter case.
bool isKeyword(llvm::StringRef word);

} // namespace segfold::sql

#endif // SEGFOLD_SQL_QUERY_H
