// A parsed query.

#ifndef SEGFOLD_SQL_QUERY_H
#define SEGFOLD_SQL_QUERY_H

#include "Program/FoldKinds.h"
#include "Program/ScalarFunctions.h"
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
  Grouping,
  Coalesce,
  DateTrunc,
  DatePart,
  TimeBucket,
  /// One from the table of scalar functions.
  Scalar,
};

struct Expr {
  enum class Kind {
    /// `text` is the name, and `detail` its table, if any.
    Column,
    Number,
    String,
    Bool,
    Null,
    /// `text` is the amount or the whole interval, and `detail` the unit.
    Interval,
    /// `text` is the operator.
    Sign,
    Arithmetic,
    Compare,
    Logic,
    Not,
    IsNull,
    Between,
    In,
    Like,
    /// Conditions and their results in turn, and last the default.
    Case,
    /// `text` is the type, and `detail` its parameters.
    Cast,
    /// `text` is the name in lower case.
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
    return kind == Kind::Call && function <= Function::Avg;
  }
  bool folds(Encoding encoding) const {
    return fold && fold->encoding == encoding;
  }

  Kind kind;
  size_t at = 0;
  std::string text, detail;
  std::vector<Expr *> operands;
  Function function = Function::Coalesce;
  /// For `Function::Fold`.
  const FoldKind *fold = nullptr;
  /// For `Function::Scalar`.
  const ScalarFunction *scalar = nullptr;
  Expr *filter = nullptr;
  /// Set for `IS NOT NULL`, `NOT IN` and `NOT LIKE`.
  bool isNegated = false;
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

struct Select;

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
  /// Null for the first table of a FROM.
  Expr *on = nullptr;
  bool isLeft = false;
};

struct Ordering {
  /// Null for `ORDER BY ALL`.
  Expr *value = nullptr;
  bool isDescending = false, hasNullsFirst = false;
};

struct Select {
  /// The tables that its WITH names.
  std::vector<TableRef> named;
  std::vector<Output> outputs;
  std::vector<TableRef> tables;
  Expr *where = nullptr, *having = nullptr, *limit = nullptr;
  std::vector<Expr *> keys;
  bool groupsByAll = false;
  std::vector<Ordering> order;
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
  const Select *endSelect() { return open.pop_back_val(); }
  bool isInSubquery() const { return open.size() > 1; }
  void addNamedTable(TableRef table);
  /// Returns the table of a name without quotes, which a WITH may have given.
  TableRef findTable(Token name) const;
  Expr *make(Expr::Kind kind, Token token, std::vector<Expr *> operands = {});
  Expr *makeParameter(const Token &name);
  Expr *makeCall(const Token &name);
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

private:
  void checkParameters() const;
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

/// Returns the name that DuckDB gives to an output without an alias.
std::string getDefaultName(const Expr &expr);

/// Whether DuckDB has such a keyword, in any letter case.
bool isKeyword(llvm::StringRef word);

} // namespace segfold::sql

#endif // SEGFOLD_SQL_QUERY_H
