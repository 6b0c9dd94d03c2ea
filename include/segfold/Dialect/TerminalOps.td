// Declares addresses, the terminals that use them, and the ops on states.

//===----------------------------------------------------------------------===//
// Addresses
//===----------------------------------------------------------------------===//

def Fold_LaneOp : Fold_Op<"lane", [Pure, RawOnly]> {
  let summary = "The Lane address: a row's group is its key";
  let description = [{
    A row is dropped if its key is null, negative, or not below K. K is a
    constant or an argument of the plan, from 1 to 2^32.

    ```mlir
    %by = fold.lane %key groups 64 : !fold.lane<ui32>
    %any = fold.lane %key groups %k : !fold.lane<ui32>
    ```
  }];
  let arguments = (ins Fold_IntegerLane:$key, Optional<I64>:$dynamicGroups,
                       OptionalAttr<I64Attr>:$staticGroups);
  let results = (outs Fold_AddressType:$result);
  let assemblyFormat = [{
    $key `groups` ($dynamicGroups^):($staticGroups)? attr-dict
    `:` qualified(type($key))
  }];
  let hasVerifier = 1;
}

def Fold_ViaOp : Fold_Op<"via", [Pure]> {
  let summary = "The Via address: a row's group is that of a foreign row";
  let description = [{
    `foreign` is an address over another table, and gives K. In a raw plan its
    lanes are arguments, and a row is dropped if its foreign key lies outside
    them or if its foreign row is dropped. In a table plan a row with no match
    has the null label.

    ```mlir
    %by = fold.via %airline, %name : !fold.lane<ui32>
    ```
  }];
  let arguments = (ins Fold_IntegerLane:$index, Fold_AddressType:$foreign);
  let results = (outs Fold_AddressType:$result);
  let assemblyFormat = "$index `,` $foreign attr-dict `:` qualified(type($index))";
}

def Fold_PairOp : Fold_Op<"pair", [Pure]> {
  let summary = "The Pair address: a group for each two groups";
  let description = [{
    The group is `hi * stride + lo`, in 64 bits, where the stride is the K of
    `lo`. A row is dropped if either side drops it, or if the group is not
    below K. K is the product of the two sides' unless a raw plan gives it.

    ```mlir
    %route = fold.pair %origin, %dest
    %early = fold.pair %month, %day groups 59
    ```
  }];
  let arguments = (ins Fold_AddressType:$hi, Fold_AddressType:$lo,
                       Optional<I64>:$dynamicGroups,
                       OptionalAttr<I64Attr>:$staticGroups);
  let results = (outs Fold_AddressType:$result);
  let builders = [OpBuilder<(ins "::mlir::Value":$hi, "::mlir::Value":$lo),
      "build($_builder, $_state, hi, lo, ::mlir::Value(), ::mlir::IntegerAttr());">];
  let assemblyFormat = [{
    $hi `,` $lo `` custom<OptionalGroups>($dynamicGroups, $staticGroups) attr-dict
  }];
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Terminals
//===----------------------------------------------------------------------===//

def Fold_GroupOp : Fold_Op<"group", [Pure, AttrSizedOperandSegments,
                                     InferTypeOpAdaptor]> {
  let summary = "Folds the selected rows into a slot per group";
  let description = [{
    Without `by` all rows form one group. A row is skipped if `where` is not
    true, or if one of its values is null. Raw plans name the extent with
    `over`.

    `count` and `scatter` take no value; `any` and `all` take a mask; `arg_min`
    and `arg_max` take a payload and one or two lanes to order by; `power_sums`
    and `moments` take one or two lanes. The other
    [kinds](semantics.md#fold-kinds) take a lane. Only a raw plan has
    [`scatter` and `runs`](raw-plans.md#scatters-and-runs).

    ```mlir
    %s = fold.group sum_sym %value by %by where %keep over %rows : !fold.lane<si32>
    %n = fold.group count where %keep over %rows
    %seen = fold.group any %late over %rows : !fold.mask
    %hit = fold.group scatter by %by where %keep over %rows
    ```
  }];
  let arguments = (ins Fold_Kind:$kind, Variadic<Fold_FixedColumn>:$values,
                       Optional<Fold_AddressType>:$by,
                       Optional<Fold_MaskType>:$where,
                       Optional<Fold_ExtentType>:$over);
  let results = (outs Fold_StateType:$result);
  let assemblyFormat = [{
    $kind `` custom<Values>(ref($kind), $values)
    (`by` $by^)? (`where` $where^)? (`over` $over^)? attr-dict
    `` custom<ValueTypes>(ref($values), type($values))
  }];
}

class Fold_WritingOp<string mnemonic, Type input> : Fold_Op<mnemonic, [
    Pure, RawOnly,
    TypesMatchWith<"result is the written input", "input", "result",
                   "::segfold::fold::OutputType::get($_self.getContext(), $_self)">]> {
  let arguments = (ins input:$input, Fold_ExtentType:$over);
  let results = (outs Fold_OutputType:$result);
  let assemblyFormat = "$input `over` $over attr-dict `` custom<MaskOrType>(type($input))";
}

def Fold_KeepOp : Fold_WritingOp<"keep", Fold_MaskType> {
  let summary = "Writes a mask's bits inside the extent";
  let description = [{
    No other bit changes, even if another thread writes the rest of a word at
    the same time. Null is written as false.

    ```mlir
    %kept = fold.keep %late over %rows
    ```
  }];
}

def Fold_MapOp : Fold_WritingOp<"map", Fold_NumberLane> {
  let summary = "Writes a lane's values inside the extent";
  let description = [{
    No other value changes. Null is written as 0.

    ```mlir
    %written = fold.map %capped over %rows : !fold.lane<si64>
    ```
  }];
}

//===----------------------------------------------------------------------===//
// States
//===----------------------------------------------------------------------===//

def Fold_MergeOp : Fold_Op<"merge", [Pure, RawOnly, SameOperandsAndResultType]> {
  let summary = "Merges two raw states, slot by slot";
  let description = [{
    Both have the same kind and the same K. Finalized values are lanes, so they
    cannot be merged. An output that merges one state twice gets a warning.
    Merges may be reordered, so only the host merges `runs`.

    ```mlir
    %both = fold.merge %a, %b : !fold.state<sum_sym, si32>
    ```
  }];
  let arguments = (ins Fold_StateType:$lhs, Fold_StateType:$rhs);
  let results = (outs Fold_StateType:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` qualified(type($result))";
  let hasVerifier = 1;
}

def Fold_FinalizeOp : Fold_RowOp<"finalize"> {
  let summary = "Turns a raw state into a value per group";
  let description = [{
    Each [kind](semantics.md#fold-kinds) says what an empty group gives. A count
    is `si64`, and a scatter is a mask. An integer sum converts to any signed
    type of 64 bits or more, as by `fold.cast`; a decimal sum has precision 38;
    a float sum is `f64`. The rest have the type of their first value. A raw
    plan finalizes only its arguments, and leaves `runs` to the host.

    ```mlir
    %worst = fold.finalize %s : !fold.state<max, si64> -> !fold.lane<si64>
    ```
  }];
  let arguments = (ins Fold_StateType:$state);
  let results = (outs Fold_FixedColumn:$result);
  let assemblyFormat = "$state attr-dict `:` qualified(type($state)) `->` type($result)";
  let hasVerifier = 1;
  let range = Fold_AnyValue;
  let overflows = "isExactSum(getState().getType())";
  let cheap = "false";
  let needs = "Need::Range";
}
