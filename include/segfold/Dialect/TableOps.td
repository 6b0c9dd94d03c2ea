// Declares the ops whose columns the runtime provides to a table plan.

class Fold_TableOp<string mnemonic, list<Trait> traits = []>
    : Fold_Op<mnemonic, !listconcat([Pure, TableOnly], traits)>;

def Fold_ColumnOp : Fold_TableOp<"column"> {
  let summary = "A table's column, by name";
  let description = [{
    The stored column is cast to this type if no value changes. A Boolean column
    is a mask.

    ```mlir
    %delay = fold.column %flights["dep_delay"] : !fold.lane<si64>
    ```
  }];
  let arguments = (ins Fold_TableType:$table, StrAttr:$name);
  let results = (outs Fold_Column:$result);
  let assemblyFormat = "$table `[` $name `]` attr-dict `:` type($result)";
}

def Fold_LinkOp : Fold_TableOp<"link"> {
  let summary = "The row of another table that has the same key";
  let description = [{
    The result is null where there is none, and null matches nothing. An inner
    join filters on `fold.is_valid` of it. A key that `target` repeats raises
    `DuplicateKey`, unless the folds' filters have ruled out the extra rows. The
    two types are equal, or both are integers.

    ```mlir
    %airline = fold.link %carrier to %code : !fold.lane<!fold.text>, !fold.lane<!fold.text>
    ```
  }];
  let arguments = (ins Fold_Column:$key, Fold_Column:$target);
  let results = (outs Fold_UI32Lane:$result);
  let assemblyFormat = "$key `to` $target attr-dict `:` type($key) `,` type($target)";
  let hasVerifier = 1;
}

def Fold_CallOp : Fold_TableOp<"call"> {
  let summary = "A scalar function of columns and literals";
  let description = [{
    [Functions](functions.md#in-plans) lists them.

    ```mlir
    %nyc = fold.call "in"(%origin) ["JFK", "LGA"] : (!fold.lane<!fold.text>) -> !fold.mask
    %year = fold.call "year"(%day) : (!fold.lane<!fold.date>) -> !fold.lane<si64>
    ```
  }];
  let arguments = (ins StrAttr:$callee, Variadic<Fold_Column>:$inputs,
                       DefaultValuedAttr<ArrayAttr, "{}">:$literals);
  let results = (outs Fold_Column:$result);
  let assemblyFormat = [{
    $callee `(` $inputs `)` ($literals^)? attr-dict
    `:` functional-type($inputs, $result)
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    const ScalarFunction &getFunction();
  }];
}

def Fold_MatchOp : Fold_TableOp<"match"> {
  let summary = "Another spelling of a call of `in`, `like`, `less` or `greater`";
  let description = [{
    ```mlir
    %nyc = fold.match %origin in ["JFK", "LGA"] : !fold.lane<!fold.text>
    ```
  }];
  let arguments = (ins Fold_LaneType:$input, Fold_MatchKind:$kind,
                       ArrayAttr:$literals);
  let results = (outs Fold_MaskType:$result);
  let assemblyFormat = "$input $kind $literals attr-dict `:` qualified(type($input))";
  let hasVerifier = 1;
}

def Fold_CalendarOp : Fold_TableOp<"calendar"> {
  let summary = "Another spelling of a call of a calendar function";
  let description = [{
    `extract 1` of a unit calls `year`, `month`, `day` or `hour`. `floor` calls
    `floor_time`, and `add` of months calls `add_months`.

    ```mlir
    %year = fold.calendar extract 1 year %day : !fold.lane<!fold.date> -> !fold.lane<si64>
    ```
  }];
  let arguments = (ins Fold_CalendarFunction:$function, SI32Attr:$amount,
                       Fold_CalendarUnit:$unit, Fold_LaneType:$input);
  let results = (outs Fold_LaneType:$result);
  let assemblyFormat = [{
    $function $amount $unit $input attr-dict
    `:` qualified(type($input)) `->` qualified(type($result))
  }];
  let hasVerifier = 1;
}

def Fold_KeyOp : Fold_TableOp<"key"> {
  let summary = "The address that gives each distinct value a group";
  let description = [{
    Null is a label like any other. All NaNs are one label, as are both zeros.

    ```mlir
    %by = fold.key %origin : !fold.lane<!fold.text>
    ```
  }];
  let arguments = (ins Fold_Column:$input);
  let results = (outs Fold_AddressType:$result);
  let assemblyFormat = "$input attr-dict `:` type($input)";
}

def Fold_SetsOp : Fold_TableOp<"sets"> {
  let summary = "The address that gives each row a group in each grouping set";
  let description = [{
    A set lists some of the keys by their positions. An empty set has one group,
    even with no rows. The rows are folded once, by all the keys, and a state
    holds those groups. Finalizing merges their raw slots into each set's.

    ```mlir
    %rollup = fold.sets %origin, %month [[0, 1], [0], []]
    ```
  }];
  let arguments = (ins Variadic<Fold_AddressType>:$keys,
      TypedArrayAttrBase<I64ArrayAttr, "lists of positions">:$sets);
  let results = (outs Fold_AddressType:$result);
  let assemblyFormat = "$keys $sets attr-dict";
  let hasVerifier = 1;
  let builders = [OpBuilder<(ins "::mlir::ValueRange":$keys,
      "::llvm::ArrayRef<std::vector<unsigned>>":$sets)>];
  let extraClassDeclaration = [{
    std::vector<std::vector<unsigned>> getPositions();
  }];
}

def Fold_LabelOp : Fold_TableOp<"label"> {
  let summary = "Each group's value of one key";
  let description = [{
    The operand is the folds' address, or one of the addresses paired in it.
    With `fold.sets`, a key is null in the sets that lack it, and the label of
    the sets themselves is the position of the group's set, as `si64`.

    ```mlir
    %origins = fold.label %by : !fold.lane<!fold.text>
    ```
  }];
  let arguments = (ins Fold_AddressType:$key);
  let results = (outs Fold_Column:$result);
  let assemblyFormat = "$key attr-dict `:` type($result)";
}

def Fold_StatisticOp : Fold_TableOp<"statistic"> {
  let summary = "Each group's variance or correlation, from power sums or moments";
  let description = [{
    Of one lane there are `var_samp`, `var_pop`, `stddev_samp` and `stddev_pop`.
    Of two there are `covar_samp`, `covar_pop`, `corr`, `regr_slope`,
    `regr_intercept` and `regr_r2`. They are as [in SQL](statistics.md).

    ```mlir
    %spread = fold.statistic "stddev_samp" %sums : !fold.state<power_sums, si32>
    ```
  }];
  let arguments = (ins StrAttr:$name, Fold_StateType:$state);
  let results = (outs Fold_F64Lane:$result);
  let assemblyFormat = "$name $state attr-dict `:` qualified(type($state))";
  let hasVerifier = 1;
}

def Fold_SummaryOp : Fold_TableOp<"summary"> {
  let summary = "One value for the rows of a result that agree in its other columns";
  let description = [{
    It can only be a column of `fold.result`, which then has one row for each
    distinct value of its other columns. `having` applies before, and there is
    no order or cut. All summaries of a result have the same first operand. A
    row with a null operand is skipped. [Statistics](statistics.md#in-plans)
    lists the summaries.

    ```mlir
    %p99 = fold.summary "quantile_disc"(%delay, %count) at 0.99
        : (!fold.lane<si32>, !fold.lane<si64>) -> !fold.lane<si32>
    ```
  }];
  let arguments = (ins StrAttr:$name, Variadic<Fold_LaneType>:$inputs,
                       OptionalAttr<F64Attr>:$fraction);
  let results = (outs Fold_LaneType:$result);
  let assemblyFormat = [{
    $name `(` $inputs `)` (`at` $fraction^)? attr-dict
    `:` functional-type($inputs, $result)
  }];
  let hasVerifier = 1;
}

def Fold_MergeSegmentsOp : Fold_Op<"merge_segments", [
    TableOnly, MemoryEffects<[MemWrite]>]> {
  let summary = "Compacts a store, and yields the merged table";
  let description = [{
    The table is an argument that is bound to one or more stores. Without
    `parted_by` each keeps its order. All merges happen before any row is read,
    and change no table's rows. Only `run` accepts a plan that holds one.

    ```mlir
    %day = fold.merge_segments %trades parted_by ["sym"]
    ```
  }];
  let arguments = (ins Fold_TableType:$table, OptionalAttr<StrArrayAttr>:$parted_by);
  let results = (outs Fold_TableType:$result);
  let assemblyFormat = "$table (`parted_by` $parted_by^)? attr-dict";
}
