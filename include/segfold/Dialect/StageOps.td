// Declares the ops into which `--fold-stage` divides a table plan.

def Fold_StageOp : Fold_Op<"stage", [
    Lowered, IsolatedFromAbove, Symbol, SingleBlock, HasParent<"::mlir::ModuleOp">,
    DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmBlockArgumentNames"]>]> {
  let summary = "Lowered: the part of a table plan that one kernel computes";
  let description = [{
    Its arguments are the columns that the runtime provides, after a grouping's
    states if it runs over the groups, and before its literals. Types and
    arithmetic are still a table plan's. It yields columns, or it is a *scan* and yields its folds. Those
    have no address: the runtime numbers the groups of as many `keys`.

    ```mlir
    fold.stage @worst.stage.0(%delay: !fold.lane<si32>) attributes {keys = 1} {
      %worst = fold.group max %delay : !fold.lane<si32>
      fold.yield %worst : !fold.state<max, si32>
    }
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, StrArrayAttr:$names,
      OptionalAttr<Fold_ShapeAttr>:$shape,
      DefaultValuedOptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative, IntMaxValue<1000>]>, "0">:$keys);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let hasCustomAssemblyFormat = 1;
  let hasRegionVerifier = 1;
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name)>];
  let extraClassDeclaration = [{
    StageSignature getSignature();
    /// Returns the arguments that are columns.
    ::llvm::ArrayRef<::mlir::BlockArgument> getInputs();
    /// Returns the arguments of its `fold.literal`s.
    ::llvm::ArrayRef<::mlir::BlockArgument> getLiterals();
  }];
}

def Fold_LiteralOp : Fold_RowOp<"literal", [Lowered]> {
  let summary = "Lowered: a plan's constant, which the kernel takes as an argument";
  let description = [{
    The argument is the stored integer, or the bits of an `f64`.

    ```mlir
    %limit = fold.literal %literal : !fold.lane<si32>
    ```
  }];
  let arguments = (ins I64:$value);
  let results = (outs Fold_FixedLane:$result);
  let assemblyFormat = "$value attr-dict `:` qualified(type($result))";
  let range = Fold_AnyValue;
  let overflows = "false";
  let cheap = "true";
  let needs = "Need::Range";
}

def Fold_CheckOp : Fold_Op<"check", [Lowered, HasParent<"StageOp">]> {
  let summary = "Lowered: raises `Overflow` if a selected row overflows";
  let description = [{
    Of a `filter` it matters only whether it is true, so a row that one term of
    a conjunction rejects cannot overflow in another.

    ```mlir
    fold.check %total where %late : !fold.lane<si64>
    ```
  }];
  let arguments = (ins Fold_Column:$input, Optional<Fold_MaskType>:$where,
                       UnitAttr:$filter);
  let assemblyFormat = [{
    (`filter` $filter^)? $input (`where` $where^)? attr-dict
    `` custom<MaskOrType>(type($input))
  }];
}

def Fold_RunOp : Fold_Op<"run", [Lowered, TableOnly, AttrSizedOperandSegments,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Lowered: runs a stage over a table's rows, or over the groups";
  let description = [{
    A scan has the folds' address, and the grouping's `identity`. Only the rows
    of `where` need groups. `ranked` is the position of a key, if the result only
    takes quantiles of it. `literals` has a number for each of the stage's.

    ```mlir
    %worst = fold.run @worst.stage.0(%delay) over %flights by %origin
        : (!fold.lane<si32>) -> !fold.state<max, si32>
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$stage,
      Variadic<AnyTypeOf<[Fold_Column, Fold_StateType]>>:$inputs,
      Optional<Fold_TableType>:$over, Optional<Fold_AddressType>:$by,
      Optional<Fold_MaskType>:$where, OptionalAttr<StrAttr>:$identity,
      OptionalAttr<I32Attr>:$ranked, OptionalAttr<ArrayAttr>:$literals);
  let results = (outs Variadic<AnyTypeOf<[Fold_FixedColumn, Fold_StateType]>>:$outputs);
  let assemblyFormat = [{
    $stage `(` $inputs `)` (`over` $over^)? (`by` $by^)? (`where` $where^)?
    attr-dict `:` functional-type($inputs, $outputs)
  }];
  let extraClassDeclaration = [{
    ::llvm::ArrayRef<::mlir::Attribute> getLiteralValues() {
      return getLiterals() ? getLiterals()->getValue() : ::llvm::ArrayRef<::mlir::Attribute>();
    }
    bool isScan() {
      return getNumResults() && ::llvm::isa<StateType>(getResult(0).getType());
    }
  }];
}

def Fold_BroadcastOp : Fold_Op<"broadcast", [Lowered, Pure, TableOnly]> {
  let summary = "Lowered: a constant that the runtime gives a table's rows, or the groups";
  let description = [{
    ```mlir
    %word = fold.broadcast over %flights "late"
    ```
  }];
  let arguments = (ins Optional<Fold_TableType>:$over, TypedAttrInterface:$value);
  let results = (outs Fold_Column:$result);
  let assemblyFormat = [{
    (`over` $over^)? attr-dict $value `` custom<ConstantType>(ref($value), type($result))
  }];
  let hasVerifier = 1;
}

def Fold_MeanOp : Fold_Op<"mean", [Lowered, Pure, TableOnly]> {
  let summary = "Lowered: an exact sum over a count, rounded once";
  let description = [{
    ```mlir
    %mean = fold.mean %sum, %count
        : !fold.state<sum_sym, si32>, !fold.state<count> -> !fold.lane<f64>
    ```
  }];
  let arguments = (ins Fold_StateType:$sum, Fold_StateType:$count);
  let results = (outs Fold_NumberLane:$result);
  let assemblyFormat = [{
    $sum `,` $count attr-dict
    `:` qualified(type($sum)) `,` qualified(type($count)) `->` qualified(type($result))
  }];
}
