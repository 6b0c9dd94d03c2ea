// Parses and prints what the declarative assembly formats cannot.

#include "Dialect/FoldAssembly.h"

#include "Dialect/FoldStates.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

ParseResult fold::parseMaskOrType(OpAsmParser &parser, Type &type) {
  type = parser.getBuilder().getType<MaskType>();
  return parser.parseOptionalColon() ? success() : parser.parseType(type);
}

void fold::printMaskOrType(OpAsmPrinter &printer, Operation *, Type type) {
  if (!isa<MaskType>(type))
    printer << " : " << type;
}

static Type getDefaultElement(TypedAttr value) {
  return isa<StringAttr>(value) && isa<NoneType>(value.getType())
             ? TextType::get(value.getContext())
             : value.getType();
}

ParseResult fold::parseConstantType(OpAsmParser &parser, TypedAttr value,
                                    Type &type) {
  Type element = getDefaultElement(value);
  if (succeeded(parser.parseOptionalKeyword("as")) && parser.parseType(element))
    return failure();
  if (!element.isSignlessInteger(1) && !isFixedWidth(element) &&
      !isBytes(element))
    return parser.emitError(
               parser.getNameLoc(),
               "expected true, false, a string, or a number with a type "
               "such as si64 or f64, got ")
           << element;
  type = getColumnType(element);
  return success();
}

void fold::printConstantType(OpAsmPrinter &printer, Operation *,
                             TypedAttr value, Type type) {
  if (getElementType(type) != getDefaultElement(value))
    printer << " as " << getElementType(type);
}

ParseResult fold::parseProductTypes(OpAsmParser &parser, Type &lhs, Type &rhs,
                                    Type &result) {
  if (parser.parseType(lhs))
    return failure();
  result = rhs = lhs;
  if (parser.parseOptionalComma())
    return success();
  return failure(parser.parseType(rhs) || parser.parseArrow() ||
                 parser.parseType(result));
}

void fold::printProductTypes(OpAsmPrinter &printer, Operation *, Type lhs,
                             Type rhs, Type result) {
  printer << lhs;
  if (lhs != rhs || lhs != result)
    printer << ", " << rhs << " -> " << result;
}

ParseResult fold::parseSameTypes(OpAsmParser &parser,
                                 SmallVectorImpl<Type> &first,
                                 SmallVectorImpl<Type> &second) {
  if (parser.parseTypeList(first))
    return failure();
  second = first;
  return success();
}

void fold::printSameTypes(OpAsmPrinter &printer, Operation *, TypeRange first,
                          TypeRange) {
  llvm::interleaveComma(first, printer);
}

//===----------------------------------------------------------------------===//
// Clauses
//===----------------------------------------------------------------------===//

/// Whether the text goes on with a value's name that starts no other op. The
/// parser cannot look past a name, so this reads the text, which ends in a
/// zero.
static bool isAtOperand(OpAsmParser &parser) {
  const char *next = parser.getCurrentLocation().getPointer();
  if (*next != '%')
    return false;
  while (*next == '%') {
    while (llvm::isAlnum(*next) || StringRef("%_$.-:").contains(*next))
      ++next;
    while (llvm::isSpace(*next) || *next == ',')
      ++next;
  }
  return *next == ':' ? !llvm::isDigit(next[1]) : *next != '=' && *next != '/';
}

ParseResult fold::parseValues(OpAsmParser &parser, KindAttr kind,
                              SmallVectorImpl<Unresolved> &values) {
  const FoldKind &info = getFoldKind(kind.getValue());
  if (!info.takesNoValue())
    return parser.parseOperandList(values);
  // After a bare `fold.group count`, a name may be the next op's result.
  if (!isAtOperand(parser))
    return success();
  return parser.emitError(parser.getCurrentLocation(),
                          "expected no value for '")
         << info.name << "'; to take only some rows, use 'where'";
}

void fold::printValues(OpAsmPrinter &printer, Operation *, KindAttr,
                       ValueRange values) {
  if (!values.empty())
    printer << ' ' << values;
}

ParseResult fold::parseValueTypes(OpAsmParser &parser,
                                  ArrayRef<Unresolved> values,
                                  SmallVectorImpl<Type> &types) {
  SMLoc start = parser.getCurrentLocation();
  if (StringRef clause;
      succeeded(parser.parseOptionalKeyword(&clause, {"by", "where", "over"})))
    return parser.emitError(start, "expected the clauses in the order 'by', "
                                   "'where', 'over', and each once; got '")
           << clause << "' here";
  if (parser.parseOptionalColonTypeList(types))
    return failure();
  if (types.size() == values.size())
    return success();
  if (values.empty())
    return parser.emitError(start,
                            "expected no type, since no value is folded");
  // `start` is on the next line if the types are missing.
  return parser.emitError(values.front().location,
                          "expected ':' and a type for each of ")
         << values.size() << " folded values, got " << types.size() << " types";
}

void fold::printValueTypes(OpAsmPrinter &printer, Operation *, ValueRange,
                           TypeRange types) {
  if (!types.empty())
    printer << " : " << types;
}

/// The parser tells an operand's type only by refusing any other.
ParseResult fold::parseNumber(OpAsmParser &parser, Unresolved &number,
                              Type &type) {
  if (parser.parseOperand(number))
    return failure();
  ScopedDiagnosticHandler quiet(parser.getContext(), [](Diagnostic &) {});
  SmallVector<Value, 1> resolved;
  Builder &builder = parser.getBuilder();
  type = builder.getI64Type();
  if (parser.resolveOperand(number, type, resolved) &&
      succeeded(parser.resolveOperand(number, builder.getF64Type(), resolved)))
    type = builder.getF64Type();
  return success();
}

void fold::printNumber(OpAsmPrinter &printer, Operation *, Value number, Type) {
  printer << number;
}

ParseResult fold::parseOptionalGroups(OpAsmParser &parser,
                                      std::optional<Unresolved> &dynamic,
                                      IntegerAttr &constant) {
  if (parser.parseOptionalKeyword("groups"))
    return success();
  Unresolved operand;
  if (OptionalParseResult parsed = parser.parseOptionalOperand(operand);
      parsed.has_value()) {
    dynamic = operand;
    return *parsed;
  }
  return parser.parseAttribute(constant, parser.getBuilder().getI64Type());
}

void fold::printOptionalGroups(OpAsmPrinter &printer, Operation *,
                               Value dynamic, IntegerAttr constant) {
  if (dynamic)
    printer << " groups " << dynamic;
  else if (constant)
    printer << " groups " << constant.getInt();
}

ParseResult fold::parseNamedColumns(OpAsmParser &parser,
                                    SmallVectorImpl<Unresolved> &columns,
                                    SmallVectorImpl<Type> &types,
                                    ArrayAttr &names) {
  SmallVector<Attribute> parsed;
  if (parser.parseCommaSeparatedList([&] {
        std::string name;
        if (parser.parseString(&name))
          return failure();
        parsed.push_back(parser.getBuilder().getStringAttr(name));
        return failure(parser.parseEqual() ||
                       parser.parseOperand(columns.emplace_back()) ||
                       parser.parseColonType(types.emplace_back()));
      }))
    return failure();
  names = parser.getBuilder().getArrayAttr(parsed);
  return success();
}

void fold::printNamedColumns(OpAsmPrinter &printer, Operation *,
                             ValueRange columns, TypeRange, ArrayAttr names) {
  llvm::interleave(
      llvm::zip_equal(names, columns),
      [&](auto named) {
        auto [name, column] = named;
        printer << name << " = " << column << " : " << column.getType();
      },
      [&] {
        printer << ',';
        printer.printNewline();
        printer << "  ";
      });
}

ParseResult fold::parseOrder(OpAsmParser &parser,
                             SmallVectorImpl<Unresolved> &columns,
                             SmallVectorImpl<Type> &types,
                             DenseBoolArrayAttr &descending,
                             DenseBoolArrayAttr &nullsFirst) {
  if (parser.parseOptionalKeyword("order"))
    return success();
  SmallVector<bool> down, first;
  if (parser.parseLParen() || parser.parseCommaSeparatedList([&] {
        if (parser.parseOperand(columns.emplace_back()) ||
            parser.parseColonType(types.emplace_back()))
          return failure();
        down.push_back(succeeded(parser.parseOptionalKeyword("desc")));
        first.push_back(succeeded(parser.parseOptionalKeyword("nulls_first")));
        return success();
      }) ||
      parser.parseRParen())
    return failure();
  descending = parser.getBuilder().getDenseBoolArrayAttr(down);
  nullsFirst = parser.getBuilder().getDenseBoolArrayAttr(first);
  return success();
}

void fold::printOrder(OpAsmPrinter &printer, Operation *, ValueRange columns,
                      TypeRange, DenseBoolArrayAttr descending,
                      DenseBoolArrayAttr nullsFirst) {
  if (columns.empty())
    return;
  printer << " order(";
  llvm::interleaveComma(llvm::seq(columns.size()), printer, [&](size_t i) {
    printer << columns[i] << " : " << columns[i].getType()
            << (descending[i] ? " desc" : "")
            << (nullsFirst[i] ? " nulls_first" : "");
  });
  printer << ')';
}
