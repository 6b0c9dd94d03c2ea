// Declares plans and subplans, and the ops that end them.

def Fold_PlanOp : Fold_Op<"plan", [
    IsolatedFromAbove, Symbol, SingleBlock, HasParent<"::mlir::ModuleOp">,
    DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmBlockArgumentNames"]>]> {
  let summary = "A raw plan or a table plan";
  let description = [{
    A raw plan takes lanes, masks, states, `i64` and `f64` numbers and at most
    one extent, and ends in `fold.return`. A lane with a `stride`, as in
    `%price: !fold.lane<f32> stride 24`, has so many bytes from each value to
    the next. It is a field of an array of records.

    A table plan takes only tables, the fact table first. It has one grouping
    and ends in `fold.result`, or it is a graph of `fold.subplan`s and ends in
    `fold.yield`.

    Arguments keep their names: tables are bound by them, and messages use them.
    `as` gives a name that is not an identifier.

    Two attributes belong to the passes. `shape` picks one stage of a table
    plan, and specializes it.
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
                       OptionalAttr<DenseI64ArrayAttr>:$strides,
                       OptionalAttr<Fold_ShapeAttr>:$shape,
                       OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative]>>:$record);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let hasCustomAssemblyFormat = 1;
  let hasRegionVerifier = 1;
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name)>];
  let extraClassDeclaration = [{
    bool isTablePlan();
    /// Whether `--fold-stage` has run on it.
    bool isStaged();
    ::llvm::StringRef getArgumentName(unsigned index);
    /// Returns the `stride` that an argument declares.
    std::optional<uint64_t> getArgumentStride(unsigned index);
    ::mlir::Value addArgument(::mlir::Type type, const ::llvm::Twine &name);
  }];
}

def Fold_SubplanOp : Fold_Op<"subplan", [
    IsolatedFromAbove, SingleBlock, RecursiveMemoryEffects, TableOnly,
    HasParent<"PlanOp">]> {
  let summary = "One grouping of a graph, whose result is a table";
  let description = [{
    The body is that of a table plan. It folds the rows of its first table, and
    links to the others. Messages call its result by the name.

    A subplan whose first table is the plan's fact table is a *base* subplan.
    All of those share one traversal, and a state holds exactly their groups.
    Other subplans need no folds. If one without folds reads the fact table, the
    plan has no base subplans and no state, and can only be run.

    The fact table can only be a subplan's first. A table that comes from it
    can be joined only to another such table. To join the fact rows to a
    summary of themselves, give the plan that table a second time.

    ```mlir
    %days = fold.subplan "days"(%t = %trades) {
      %day = fold.column %t["day"] : !fold.lane<!fold.date>
      %by = fold.key %day : !fold.lane<!fold.date>
      %count = fold.group count by %by
      %n = fold.finalize %count : !fold.state<count> -> !fold.lane<si64>
      fold.result "n" = %n : !fold.lane<si64>
    }
    ```
  }];
  let arguments = (ins StrAttr:$name, Variadic<Fold_TableType>:$tables);
  let results = (outs Fold_TableType:$result);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name)>];
  let extraClassDeclaration = [{
    /// Returns the body's argument for the table.
    ::mlir::Value addTable(::mlir::Value table);
  }];
}

def Fold_YieldOp : Fold_Op<"yield", [Pure, Terminator, TableOnly,
                                     ParentOneOf<["PlanOp", "StageOp"]>]> {
  let summary = "Ends a graph of subplans, or a stage";
  let description = [{
    A graph yields its last subplan, which must come from the fact table.

    ```mlir
    fold.yield %busiest : !fold.table
    ```
  }];
  let arguments = (ins Variadic<AnyTypeOf<[Fold_TableType, Fold_StateType,
                                           Fold_FixedColumn]>>:$outputs);
  let assemblyFormat = "attr-dict ($outputs^ `:` type($outputs))?";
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
    AttrSizedOperandSegments, ParentOneOf<["PlanOp", "SubplanOp"]>]> {
  let summary = "Describes the result of a table plan, or of a subplan";
  let description = [{
    The result has a row per group. With keys, only the groups that the count
    `groups` has seen exist; by default, those that any fold in use selects a
    row of. A subplan with no folds has a row for each of its first table's.
    `having` then filters, `order` sorts, with nulls last unless `nulls_first`,
    and `distinct` keeps only the first row with each value of the order's first
    column. Last, `offset` drops the first rows, and `limit` cuts the rest.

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
    OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative]>>:$limit,
    OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative]>>:$offset,
    UnitAttr:$distinct);
  let assemblyFormat = [{
    custom<NamedColumns>($columns, type($columns), $names)
    (`groups` $groups^ `:` qualified(type($groups)))? (`having` $having^)?
    `` custom<Order>($order, type($order), $descending, $nulls_first)
    (`distinct` $distinct^)? (`limit` $limit^)? (`offset` $offset^)? attr-dict
  }];
  let hasVerifier = 1;
}
