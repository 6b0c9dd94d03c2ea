// Parses and prints plans, stages and subplans.

#include "Dialect/FoldAssembly.h"
#include "Support/Names.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

/// `(stride bytes)?`, where 0 stands for none.
static ParseResult parseStride(OpAsmParser &parser, int64_t &stride) {
  if (parser.parseOptionalKeyword("stride"))
    return success();
  SMLoc start = parser.getCurrentLocation();
  if (parser.parseInteger(stride))
    return failure();
  if (!stride)
    return parser.emitError(start, "expected a stride in bytes, got 0");
  return success();
}

/// Parses a symbol, its named arguments and its body.
template <typename Op>
static ParseResult parseWithBody(OpAsmParser &parser, OperationState &result) {
  Builder &builder = parser.getBuilder();
  SmallVector<OpAsmParser::Argument> arguments;
  SmallVector<Attribute> names;
  SmallVector<int64_t> strides;
  auto parseArgument = [&]() -> ParseResult {
    if (parser.parseArgument(arguments.emplace_back(), /*allowType=*/true) ||
        (std::is_same_v<Op, PlanOp> &&
         parseStride(parser, strides.emplace_back())))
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
  if (llvm::any_of(strides, std::identity()))
    result.attributes.set(PlanOp::getStridesAttrName(result.name),
                          builder.getDenseI64ArrayAttr(strides));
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
        if (auto plan = dyn_cast<PlanOp>(*op))
          if (auto stride = plan.getArgumentStride(argument.getArgNumber()))
            printer << " stride " << *stride;
        std::string printed;
        llvm::raw_string_ostream stream(printed);
        printer.printOperand(argument, stream);
        auto name = cast<StringAttr>(op.getNames()[argument.getArgNumber()]);
        if (StringRef(printed).drop_front() != name.getValue())
          printer << " as " << name;
      });
  printer << ')';
  printer.printOptionalAttrDictWithKeyword(
      op->getAttrs(),
      {op.getSymNameAttrName(), op.getNamesAttrName(), "strides"});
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

/// The body is not yet verified, and may be past any limit.
static void warnOfRepeatedStates(Block &body) {
  if (body.empty() || !isa<ReturnOp>(body.back()))
    return;
  DenseSet<Operation *> warned;
  for (Value output : body.back().getOperands().take_front(
           std::min(body.back().getNumOperands(), kMaxArguments))) {
    SetVector<Value> parts;
    parts.insert(output);
    for (size_t i = 0; i < std::min<size_t>(parts.size(), kMaxDepth); ++i)
      if (auto merge = parts[i].getDefiningOp<MergeOp>())
        for (Value part : merge->getOperands())
          if (!parts.insert(part) && warned.insert(merge).second)
            emitWarning(merge.getLoc(), "a state is merged into one output "
                                        "twice, so its rows count twice");
  }
}

/// The warning is given here, since a verifier would repeat it after each pass.
ParseResult PlanOp::parse(OpAsmParser &parser, OperationState &result) {
  if (parseWithBody<PlanOp>(parser, result))
    return failure();
  for (Block &body : *result.regions.front())
    warnOfRepeatedStates(body);
  return success();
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
