// Declares the dialect's enumerations and attributes.

class Fold_Case<string symbol, int value, string keyword>
    : I32EnumAttrCase<symbol, value, keyword>;

class Fold_Enum<string name, string summary, list<I32EnumAttrCase> cases>
    : I32EnumAttr<name, summary, cases> {
  let cppNamespace = "::segfold::fold";
}

def Fold_Kind : Fold_Enum<"Kind", "fold kind", [
  Fold_Case<"Count", 0, "count">,
  Fold_Case<"Sum", 1, "sum">,
  Fold_Case<"SumSym", 2, "sum_sym">,
  Fold_Case<"Min", 3, "min">,
  Fold_Case<"Max", 4, "max">,
  Fold_Case<"Any", 5, "any">,
  Fold_Case<"All", 6, "all">,
  Fold_Case<"ArgMin", 7, "arg_min">,
  Fold_Case<"ArgMax", 8, "arg_max">,
  Fold_Case<"BitXor", 9, "bit_xor">,
  Fold_Case<"BitAnd", 10, "bit_and">,
  Fold_Case<"BitOr", 11, "bit_or">,
  Fold_Case<"PowerSums", 12, "power_sums">,
  Fold_Case<"Moments", 13, "moments">,
  Fold_Case<"Scatter", 14, "scatter">,
  Fold_Case<"Runs", 15, "runs">
]>;

// In the order of `segfold::FloatPart`.
def Fold_Part : Fold_Enum<"Part", "part of a float", [
  Fold_Case<"Band", 0, "band">,
  Fold_Case<"High", 1, "high">,
  Fold_Case<"Low", 2, "low">,
  Fold_Case<"Bucket", 3, "bucket">
]>;

def Fold_Predicate : Fold_Enum<"Predicate", "comparison", [
  Fold_Case<"Eq", 0, "eq">,
  Fold_Case<"Ne", 1, "ne">,
  Fold_Case<"Lt", 2, "lt">,
  Fold_Case<"Le", 3, "le">,
  Fold_Case<"Gt", 4, "gt">,
  Fold_Case<"Ge", 5, "ge">
]>;

def Fold_MatchKind : Fold_Enum<"MatchKind", "test against literals", [
  Fold_Case<"In", 0, "in">,
  Fold_Case<"Like", 1, "like">,
  Fold_Case<"Less", 2, "less">,
  Fold_Case<"Greater", 3, "greater">
]>;

def Fold_CalendarFunction : Fold_Enum<"CalendarFunction", "calendar function", [
  Fold_Case<"Extract", 0, "extract">,
  Fold_Case<"Floor", 1, "floor">,
  Fold_Case<"Add", 2, "add">
]>;

def Fold_CalendarUnit : Fold_Enum<"CalendarUnit", "calendar unit", [
  Fold_Case<"Year", 0, "year">,
  Fold_Case<"Quarter", 1, "quarter">,
  Fold_Case<"Month", 2, "month">,
  Fold_Case<"Week", 3, "week">,
  Fold_Case<"Day", 4, "day">,
  Fold_Case<"Hour", 5, "hour">,
  Fold_Case<"Minute", 6, "minute">,
  Fold_Case<"Second", 7, "second">
]>;

def Fold_TimeUnit : Fold_Enum<"TimeUnit", "time unit", [
  Fold_Case<"Second", 0, "s">,
  Fold_Case<"Milli", 1, "ms">,
  Fold_Case<"Micro", 2, "us">,
  Fold_Case<"Nano", 3, "ns">
]>;

def Fold_Strategy : Fold_Enum<"Strategy", "way to update a sink", [
  Fold_Case<"Sparse", 0, "sparse">,
  Fold_Case<"Dense", 1, "dense">,
  Fold_Case<"Table", 2, "table">,
  Fold_Case<"Registers", 3, "registers">
]>;

class Fold_Attr<string name, string attrMnemonic> : AttrDef<Fold_Dialect, name> {
  let mnemonic = attrMnemonic;
}

def Fold_InputAttr : Fold_Attr<"Input", "input"> {
  let summary = "How the runtime lays out one input of a stage";
  let description = [{
    `values` is the type of the stored values: an integer, a float, or `i1` for
    bits. It is absent if only validity is needed. If `codes` is present the
    rows hold codes of that type, which index the values. `fits` names a
    narrower integer type that was measured to hold every value. It may have any
    width from 8 bits, such as `si63`.

    ```mlir
    #fold.input<values = si64, fits = si32, null_values = true>
    ```
  }];
  let parameters = (ins
    OptionalParameter<"::mlir::Type">:$values,
    OptionalParameter<"::mlir::IntegerType">:$fits,
    OptionalParameter<"::mlir::IntegerType">:$codes,
    DefaultValuedParameter<"bool", "false">:$null_values,
    DefaultValuedParameter<"bool", "false">:$null_codes);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def Fold_ShapeAttr : Fold_Attr<"Shape", "shape"> {
  let summary = "What the data has revealed about one stage of a table plan";
  let description = [{
    Lists the stage's inputs. Those of the scan are followed by its keys, as
    codes; a single one stands for several keys that the runtime hashed
    together. With none, the scan folds into one group, as for a run of equal
    keys. `groups` is a bound on the number of groups, or 0 for none. On a
    plan, `stage` says which stage it is for. `literals` has an integer type that
    holds each of the stage's literals, or `f64`. Without it they may be anything.

    ```mlir
    #fold.shape<stage 0, groups 4 [<values = si32>, <values = ui8>], literals si8>
    ```
  }];
  let parameters = (ins "unsigned":$stage, "unsigned":$groups,
                        OptionalArrayRefParameter<"InputAttr">:$inputs,
                        OptionalArrayRefParameter<"::mlir::Type">:$literals);
  let assemblyFormat = [{
    `<` `stage` $stage `,` `groups` $groups (` ` `[` $inputs^ `]`)?
    (`,` `literals` $literals^)? `>`
  }];
}
