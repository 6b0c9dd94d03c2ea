// Declares the ops that passes make on the way to vector code.

class Fold_LoweredOp<string mnemonic, list<Trait> traits = []>
    : Fold_Op<mnemonic, !listconcat([Lowered, RawOnly], traits)>;

def Fold_Sink : AnyTypeOf<[Fold_StateType, Fold_OutputType]>;

//===----------------------------------------------------------------------===//
// Columns
//===----------------------------------------------------------------------===//

def Fold_OverflowIfOp : Fold_MarkOp<"overflow_if", Fold_Column, [Lowered]> {
  let summary = "Lowered: marks the rows whose value is not exact";
  let description = [{
    The mark travels like a null, to where `fold.overflowed` reads it.

    ```mlir
    %checked = fold.overflow_if %sum, %too_big : !fold.lane<si64>
    ```
  }];
  let overflows = "true";
  let needs = "result";
}

def Fold_OverflowedOp : Fold_RowOp<"overflowed", [Lowered]> {
  let summary = "Lowered: true where a column depends on a marked value";
  let description = [{
    ```mlir
    %bad = fold.overflowed %checked : !fold.lane<si64>
    ```
  }];
  let arguments = (ins Fold_Column:$input);
  let results = (outs Fold_MaskType:$result);
  let assemblyFormat = "$input attr-dict `` custom<MaskOrType>(type($input))";
  let range = Fold_AnyValue;
  let overflows = "false";
  let cheap = "true";
  let needs = "getNeedOfOverflow(getInput())";
}

def Fold_FloatPartOp : Fold_RowOp<"float_part", [Lowered]> {
  let summary = "Lowered: an integer that the bits of an `f64` give";
  let description = [{
    It computes the functions `float_band`, `float_high`, `float_low` and
    `float_bucket`.

    ```mlir
    %band = fold.float_part band %price
    ```
  }];
  let arguments = (ins Fold_Part:$part, Fold_F64Lane:$input);
  let results = (outs Fold_SI64Lane:$result);
  let assemblyFormat = "$part $input attr-dict";
  let range = "getRangeOf(getPart())";
  let overflows = "false";
  let cheap = "true";
  let needs = "std::max(result, Need::Values)";
}

def Fold_LengthOp : Fold_RowOp<"length", [Lowered, RawOnly]> {
  let summary = "Lowered: a foreign lane's length, in every row";
  let description = [{
    ```mlir
    %n = fold.length %foreign : !fold.lane<ui32>
    ```
  }];
  let arguments = (ins Fold_FixedColumn:$source);
  let results = (outs Fold_UI64Lane:$result);
  let assemblyFormat = "$source attr-dict `:` type($source)";
  let range = Fold_AnyValue;
  let overflows = "false";
  let cheap = "true";
  let needs = "Need::Range";
}

def Fold_DecodeOp : Fold_RowOp<"decode", [Lowered, RawOnly]> {
  let summary = "Lowered: a state's values and its non-empty groups";
  let description = [{
    This is `fold.finalize` with its nulls made explicit.

    ```mlir
    %v, %valid = fold.decode %s : !fold.state<max, si64> -> !fold.lane<si64>
    ```
  }];
  let arguments = (ins Fold_StateType:$state);
  let results = (outs Fold_FixedColumn:$result, Fold_MaskType:$valid);
  let assemblyFormat = "$state attr-dict `:` qualified(type($state)) `->` type($result)";
  let hasVerifier = 1;
  let range = Fold_AnyValue;
  let overflows = "false";
  let cheap = "false";
  let needs = "Need::Range";
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

def Fold_SinkOp : Fold_LoweredOp<"sink"> {
  let summary = "Lowered: the host's buffer for one of a plan's outputs";
  let description = [{
    ```mlir
    %sums = fold.sink : !fold.state<sum, si32>
    ```
  }];
  let results = (outs Fold_Sink:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def Fold_BufferOp : Fold_LoweredOp<"buffer", [Pure]> {
  let summary = "Lowered: a column or a sink at an address";
  let description = [{
    A lane or a state has a `stride`, in bytes, if its values or its slots are
    fields of records.

    ```mlir
    %key = fold.buffer %data, %length : !fold.lane<ui32>
    ```
  }];
  let arguments = (ins Fold_Pointer:$data, I64:$length,
                       OptionalAttr<I64Attr>:$stride);
  let results = (outs AnyTypeOf<[Fold_FixedColumn, Fold_Sink]>:$result);
  let assemblyFormat = "$data `,` $length (`stride` $stride^)? attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Fold_RangeOp : Fold_LoweredOp<"range", [Pure]> {
  let summary = "Lowered: an extent from its two ends";
  let description = [{
    ```mlir
    %rows = fold.range %lo to %hi
    ```
  }];
  let arguments = (ins I64:$lo, I64:$hi);
  let results = (outs Fold_ExtentType:$result);
  let assemblyFormat = "$lo `to` $hi attr-dict";
}

def Fold_SeedOp : Fold_LoweredOp<"seed"> {
  let summary = "Lowered: makes every group of the sinks empty";
  let description = [{
    The sinks have equal lengths.

    ```mlir
    fold.seed %sums : !fold.state<sum, si32>
    ```
  }];
  let arguments = (ins Variadic<Fold_StateType>:$sinks);
  let assemblyFormat = "$sinks attr-dict `:` qualified(type($sinks))";
  let hasVerifier = 1;
}

def Fold_CombineOp : Fold_LoweredOp<"combine", [AttrSizedOperandSegments]> {
  let summary = "Lowered: merges states into sinks, in place";
  let description = [{
    Group `i` goes to group `map[i]`, or to group `i` if there is no map.

    ```mlir
    fold.combine %part into %sums : !fold.state<sum, si32>
    ```
  }];
  let arguments = (ins Variadic<Fold_StateType>:$states,
                       Variadic<Fold_StateType>:$sinks,
                       Optional<Fold_Pointer>:$map);
  let assemblyFormat = [{
    $states `into` $sinks (`through` $map^)? attr-dict
    `:` custom<SameTypes>(type($states), type($sinks))
  }];
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Traversals
//===----------------------------------------------------------------------===//

class Fold_TraversalOp<string mnemonic>
    : Fold_LoweredOp<mnemonic, [SingleBlock, NoTerminator, NoRegionArguments]> {
  let regions = (region SizedRegion<1>:$bodyRegion);
}

def Fold_ScanOp : Fold_TraversalOp<"scan"> {
  let summary = "Lowered: one traversal of an extent, for several terminals";
  let description = [{
    The body holds the terminals and the columns that they compute.

    ```mlir
    fold.scan %rows {
      fold.update %counts where %keep : !fold.state<count>
    }
    ```
  }];
  let arguments = (ins Fold_ExtentType:$over);
  let assemblyFormat = "$over attr-dict-with-keyword $bodyRegion";
}

def Fold_TileOp : Fold_TraversalOp<"tile"> {
  let summary = "Lowered: a traversal of whole 64-row words";
  let description = [{
    There are from 1 to 512 words, and each can be loaded whole. Of the first
    only the rows in `lead` count, and of the last only those in `trail`.

    ```mlir
    fold.tile %first to %end clip %lead, %trail {
      fold.update %counts where %keep : !fold.state<count>
    }
    ```
  }];
  let arguments = (ins I64:$firstWord, I64:$endWord, I64:$lead, I64:$trail);
  let assemblyFormat = [{
    $firstWord `to` $endWord `clip` $lead `,` $trail attr-dict-with-keyword $bodyRegion
  }];
}

def Fold_UpdateOp : Fold_LoweredOp<"update", [AttrSizedOperandSegments,
    ParentOneOf<["ScanOp", "TileOp"]>]> {
  let summary = "Lowered: folds the selected rows into a sink";
  let description = [{
    `by` is an address or, once that is flattened, a lane of group numbers. A
    row whose number lies outside the sink is dropped. `groups` is the sink's
    length, where it is a constant.

    ```mlir
    fold.update %sums (%value : !fold.lane<si32>) by %key : !fold.lane<ui32>
        groups 4 where %keep using registers : !fold.state<sum, si32>
    ```
  }];
  let arguments = (ins Fold_StateType:$sink, Variadic<Fold_FixedColumn>:$values,
                       Optional<AnyTypeOf<[Fold_AddressType, Fold_IntegerLane]>>:$by,
                       Optional<Fold_MaskType>:$where,
                       OptionalAttr<ConfinedAttr<I64Attr, [IntPositive]>>:$groups,
                       OptionalAttr<Fold_Strategy>:$strategy);
  let assemblyFormat = [{
    $sink (` ` `(` $values^ `:` type($values) `)`)? (`by` $by^ `:` type($by))?
    (`groups` $groups^)? (`where` $where^)? (`using` $strategy^)? attr-dict
    `:` qualified(type($sink))
  }];
  let hasVerifier = 1;
}

def Fold_WriteOp : Fold_LoweredOp<"write", [ParentOneOf<["ScanOp", "TileOp"]>,
    TypesMatchWith<"sink is the written input", "input", "sink",
                   "::segfold::fold::OutputType::get($_self.getContext(), $_self)">]> {
  let summary = "Lowered: writes the traversed rows of a column";
  let description = [{
    ```mlir
    fold.write %capped to %out : !fold.lane<si64>
    ```
  }];
  let arguments = (ins Fold_FixedColumn:$input, Fold_OutputType:$sink);
  let assemblyFormat = "$input `to` $sink attr-dict `` custom<MaskOrType>(type($input))";
}

//===----------------------------------------------------------------------===//
// Runtime
//===----------------------------------------------------------------------===//

def Fold_EntryOp : Fold_LoweredOp<"entry", [Symbol, HasParent<"::mlir::ModuleOp">,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Lowered: the function that runs a table plan";
  let description = [{
    It has the runtime fold the fact table's segments, with the two functions
    that seed and merge the records of the first subplan that reads them. The
    runtime finds those of other subplans by their names. Before that it runs the plan's
    `compactions`, which the runtime knows by number.

    ```mlir
    fold.entry @late seed @late.seed merge @late.merge
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, FlatSymbolRefAttr:$seed,
                       FlatSymbolRefAttr:$merge,
                       DefaultValuedAttr<ConfinedAttr<I32Attr, [IntNonNegative, IntMaxValue<20000>]>, "0">:$compactions);
  let assemblyFormat = [{
    $sym_name (`compactions` $compactions^)? `seed` $seed `merge` $merge attr-dict
  }];
}
