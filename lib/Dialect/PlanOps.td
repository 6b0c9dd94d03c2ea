// Declares plans, and the two ops that end them.

def Fold_PlanOp : Fold_Op<"plan", [
    IsolatedFromAbove, Symbol, SingleBlock, HasParent<"::mlir::ModuleOp">,
    DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmBlockArgumentNames"]>]> {
  let summary = "A raw plan or a table plan";
  let description = [{
    A raw plan takes lanes, masks, states, `i64` numbers and at most one extent,
    and ends in `fold.return`. A table plan takes only tables, the fact table
    first, and ends in `fold.result`.

    Arguments keep their names: tables are bound by them, and messages use them.
    `as` gives a name that is not an identifier.

    Two attributes belong to the passes. `shape` specializes a table plan.
    `record` marks a raw plan as a stage of a table plan, and counts its leading
    states, taken or returned, whose slots lie side by side in one buffer.

    ```mlir
    fold.plan @rows(%trades: !fold.table as "trades 2024") {
      %n = fold.group count
      %rows = fold.finalize %n : !fold.state<count> -> !fold.lane<si64>
      fold.result "rows" = %rows : !fold.lane<si64>
    }
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, StrArrayAttr:$names,
                       OptionalAttr<Fold_ShapeAttr>:$shape,
                       OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative]>>:$record);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let hasCustomAssemblyFormat = 1;
  let hasRegionVerifier = 1;
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name)>];
  let extraClassDeclaration = [{
    bool isTablePlan();
    ::llvm::StringRef getArgumentName(unsigned index);
    ::mlir::Value addArgument(::mlir::Type type, const ::llvm::Twine &name);
  }];
}

def Fold_ReturnOp : Fold_Op<"return", [Pure, Terminator, RawOnly,
                                       HasParent<"PlanOp">]> {
  let summary = "Lists a raw plan's outputs";
  let description = [{
    The host passes one buffer for each, in this order.

    ```mlir
    fold.return %sums, %kept : !fold.state<sum, si32>, !fold.output<!fold.mask>
    ```
  }];
  let arguments = (ins
    Variadic<AnyTypeOf<[Fold_StateType, Fold_OutputType]>>:$outputs);
  let assemblyFormat = "$outputs attr-dict `:` type($outputs)";
  let hasVerifier = 1;
}

def Fold_ResultOp : Fold_Op<"result", [Pure, Terminator, TableOnly,
    AttrSizedOperandSegments, HasParent<"PlanOp">]> {
  let summary = "Describes a table plan's result";
  let description = [{
    The result has a row per group. With keys, only the groups that the count
    `groups` has seen exist; by default, those that any fold in use selects a
    row of.
    `having` then filters, `order` sorts, with nulls last unless `nulls_first`,
    and `limit` cuts.

    ```mlir
    fold.result "origin" = %origin : !fold.lane<!fold.text>,
                "worst" = %worst : !fold.lane<si64>
                having %late order(%worst : !fold.lane<si64> desc) limit 3
    ```
  }];
  let arguments = (ins
    Variadic<Fold_Column>:$columns, StrArrayAttr:$names,
    Optional<Fold_StateType>:$groups, Optional<Fold_MaskType>:$having,
    Variadic<Fold_Column>:$order,
    OptionalAttr<DenseBoolArrayAttr>:$descending,
    OptionalAttr<DenseBoolArrayAttr>:$nulls_first,
    OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative]>>:$limit);
  let assemblyFormat = [{
    custom<NamedColumns>($columns, type($columns), $names)
    (`groups` $groups^ `:` qualified(type($groups)))? (`having` $having^)?
    `` custom<Order>($order, type($order), $descending, $nulls_first)
    (`limit` $limit^)? attr-dict
  }];
  let hasVerifier = 1;
}
