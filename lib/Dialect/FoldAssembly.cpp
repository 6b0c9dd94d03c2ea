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

ParseResult fold::parseValues(OpAsmParser &parser, KindAttr kind,
                              SmallVectorImpl<Unresolved> &values) {
  // After a bare `fold.group count`, a name is the next op's result.
  if (getFoldKind(kind.getValue()).encoding == Encoding::Count)
    return success();
  return parser.parseOperandList(values);
}

void fold::printValues(OpAsmPrinter &printer, Operation *, KindAttr,
                       ValueRange values) {
  if (!values.empty())
    printer << ' ' << values;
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

//===----------------------------------------------------------------------===//
// Plans, stages and subplans
//===----------------------------------------------------------------------===//

/// Whether the printer is sure to keep `name` as it is.
static bool isPlainName(StringRef name) {
  return !name.empty() && llvm::isAlpha(name.front()) &&
         llvm::all_of(name,
                      [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

/// Parses a symbol, its named arguments and its body.
template <typename Op>
static ParseResult parseWithBody(OpAsmParser &parser, OperationState &result) {
  Builder &builder = parser.getBuilder();
  SmallVector<OpAsmParser::Argument> arguments;
  SmallVector<Attribute> names;
  auto parseArgument = [&]() -> ParseResult {
    if (parser.parseArgument(arguments.emplace_back(), /*allowType=*/true))
      return failure();
    std::string name = arguments.back().ssaName.name.drop_front().str();
    if (succeeded(parser.parseOptionalKeyword("as")) &&
        parser.parseString(&name))
      return failure();
    names.push_back(builder.getStringAttr(name));
    return success();
  };

  StringAttr name;
  if (parser.parseSymbolName(name, Op::getSymNameAttrName(result.name),
                             result.attributes) ||
      parser.parseCommaSeparatedList(OpAsmParser::Delimiter::Paren,
                                     parseArgument) ||
      parser.parseOptionalAttrDictWithKeyword(result.attributes))
    return failure();
  // An attribute of the wrong kind would be dropped on its way to a property.
  if (failed(Op::verifyInherentAttrs(result.name, result.attributes, [&] {
        return parser.emitError(parser.getNameLoc());
      })))
    return failure();
  result.attributes.set(Op::getNamesAttrName(result.name),
                        builder.getArrayAttr(names));
  return parser.parseRegion(*result.addRegion(), arguments);
}

template <typename Op>
static void printWithBody(OpAsmPrinter &printer, Op op) {
  printer << ' ';
  printer.printSymbolName(op.getSymName());
  printer << '(';
  llvm::interleaveComma(
      op.getBody()->getArguments(), printer, [&](BlockArgument argument) {
        printer << argument << ": " << argument.getType();
        std::string printed;
        llvm::raw_string_ostream stream(printed);
        printer.printOperand(argument, stream);
        auto name = cast<StringAttr>(op.getNames()[argument.getArgNumber()]);
        if (StringRef(printed).drop_front() != name.getValue())
          printer << " as " << name;
      });
  printer << ')';
  printer.printOptionalAttrDictWithKeyword(
      op->getAttrs(), {op.getSymNameAttrName(), op.getNamesAttrName()});
  printer << ' ';
  printer.printRegion(op.getBodyRegion(), /*printEntryBlockArgs=*/false);
}

static void nameArguments(Region &region, ArrayAttr names,
                          OpAsmSetValueNameFn setName) {
  for (auto [argument, name] :
       llvm::zip(region.getArguments(), names.getAsValueRange<StringAttr>()))
    if (isPlainName(name))
      setName(argument, name);
}

ParseResult PlanOp::parse(OpAsmParser &parser, OperationState &result) {
  return parseWithBody<PlanOp>(parser, result);
}

void PlanOp::print(OpAsmPrinter &printer) { printWithBody(printer, *this); }

void PlanOp::getAsmBlockArgumentNames(Region &region,
                                      OpAsmSetValueNameFn setName) {
  nameArguments(region, getNames(), setName);
}

ParseResult StageOp::parse(OpAsmParser &parser, OperationState &result) {
  return parseWithBody<StageOp>(parser, result);
}

void StageOp::print(OpAsmPrinter &printer) { printWithBody(printer, *this); }

void StageOp::getAsmBlockArgumentNames(Region &region,
                                       OpAsmSetValueNameFn setName) {
  nameArguments(region, getNames(), setName);
}

ParseResult SubplanOp::parse(OpAsmParser &parser, OperationState &result) {
  Type table = parser.getBuilder().getType<TableType>();
  SmallVector<OpAsmParser::Argument> arguments;
  SmallVector<Unresolved> tables;
  std::string name;
  if (parser.parseString(&name) ||
      parser.parseAssignmentList(arguments, tables) ||
      parser.resolveOperands(tables, table, result.operands) ||
      parser.parseOptionalAttrDictWithKeyword(result.attributes))
    return failure();
  result.attributes.set(getNameAttrName(result.name),
                        parser.getBuilder().getStringAttr(name));
  result.addTypes(table);
  for (OpAsmParser::Argument &argument : arguments)
    argument.type = table;
  return parser.parseRegion(*result.addRegion(), arguments);
}

void SubplanOp::print(OpAsmPrinter &printer) {
  printer << ' ' << getNameAttr() << '(';
  llvm::interleaveComma(
      getBody()->getArguments(), printer, [&](BlockArgument table) {
        printer << table << " = " << getTables()[table.getArgNumber()];
      });
  printer << ')';
  printer.printOptionalAttrDictWithKeyword((*this)->getAttrs(),
                                           {getNameAttrName()});
  printer << ' ';
  printer.printRegion(getBodyRegion(), /*printEntryBlockArgs=*/false);
}
