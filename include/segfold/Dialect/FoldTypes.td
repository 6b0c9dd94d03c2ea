// Declares the dialect's types, and the constraints that ops put on them.

class Fold_Type<string name, string typeMnemonic> : TypeDef<Fold_Dialect, name> {
  let mnemonic = typeMnemonic;
}

//===----------------------------------------------------------------------===//
// Elements
//===----------------------------------------------------------------------===//

def Fold_DecimalType : Fold_Type<"Decimal", "decimal"> {
  let summary = "decimal number";
  let description = [{
    An integer of up to `precision` digits, `scale` of them after the point.
    The precision is at most 38. Example: `!fold.decimal<15, 2>`.
  }];
  let parameters = (ins "unsigned":$precision, "unsigned":$scale);
  let assemblyFormat = "`<` $precision `,` $scale `>`";
  let genVerifyDecl = 1;
}

def Fold_DateType : Fold_Type<"Date", "date"> {
  let summary = "date";
  let description = "Days since 1970-01-01, in 32 bits.";
}

def Fold_TimeType : Fold_Type<"Time", "time"> {
  let summary = "time of day";
  let description = "Units since midnight. Example: `!fold.time<us>`.";
  let parameters = (ins EnumParameter<Fold_TimeUnit>:$unit);
  let assemblyFormat = "`<` $unit `>`";
}

def Fold_TimestampType : Fold_Type<"Timestamp", "timestamp"> {
  let summary = "timestamp";
  let description = [{
    Units since 1970-01-01: in UTC if there is a zone, on the wall clock if
    not. Example: `!fold.timestamp<ns, "Europe/Oslo">`.
  }];
  let parameters = (ins EnumParameter<Fold_TimeUnit>:$unit,
                        OptionalParameter<"::mlir::StringAttr">:$zone);
  let assemblyFormat = "`<` $unit (`,` $zone^)? `>`";
}

def Fold_DurationType : Fold_Type<"Duration", "duration"> {
  let summary = "duration";
  let description = "A signed length of time. Example: `!fold.duration<us>`.";
  let parameters = (ins EnumParameter<Fold_TimeUnit>:$unit);
  let assemblyFormat = "`<` $unit `>`";
}

def Fold_TextType : Fold_Type<"Text", "text"> {
  let summary = "text";
  let description = "UTF-8 text, ordered by its bytes.";
}

def Fold_BinaryType : Fold_Type<"Binary", "binary"> {
  let summary = "bytes";
  let description = "Any bytes. They can be used wherever text can.";
}

//===----------------------------------------------------------------------===//
// Columns, and what plans make of them
//===----------------------------------------------------------------------===//

def Fold_LaneType : Fold_Type<"Lane", "lane"> {
  let summary = "lane";
  let description = [{
    A value per row. In raw plans the element is `f32`, `f64`, or a signed or
    unsigned integer. Table plans add decimals, dates, times, timestamps,
    durations, text and bytes. Example: `!fold.lane<si32>`.
  }];
  let parameters = (ins "::mlir::Type":$element);
  let builders = [TypeBuilderWithInferredContext<(ins "::mlir::Type":$element),
                  "return $_get(element.getContext(), element);">];
  let assemblyFormat = "`<` $element `>`";
  let genVerifyDecl = 1;
}

def Fold_MaskType : Fold_Type<"Mask", "mask"> {
  let summary = "mask";
  let description = "A bit per row, in 64-bit words, least significant first.";
}

def Fold_ExtentType : Fold_Type<"Extent", "extent"> {
  let summary = "extent";
  let description = "A half-open range of absolute rows. It may be empty.";
}

def Fold_TableType : Fold_Type<"Table", "table"> {
  let summary = "table";
  let description = "Named columns of equal length, which the runtime reads.";
}

def Fold_AddressType : Fold_Type<"Address", "address"> {
  let summary = "address";
  let description = "Names each row's group among K, or drops the row.";
}

def Fold_StateType : Fold_Type<"State", "state"> {
  let summary = "raw state";
  let description = [{
    A raw, mergeable slot per group, for one kind of fold over the listed
    element types. Example: `!fold.state<sum_sym, si32>`. The element of a mask
    is `i1`, which `!fold.state<any>` and `!fold.state<all>` may leave out.
  }];
  let parameters = (ins EnumParameter<Fold_Kind>:$kind,
                        OptionalArrayRefParameter<"::mlir::Type">:$elements);
  let assemblyFormat = "`<` $kind `` custom<FoldedElements>(ref($kind), $elements) `>`";
  let genVerifyDecl = 1;
}

def Fold_OutputType : Fold_Type<"Output", "output"> {
  let summary = "written column";
  let description = [{
    A lane or mask that a plan writes to the host's memory. It has no merge.
    Example: `!fold.output<!fold.mask>`.
  }];
  let parameters = (ins "::mlir::Type":$column);
  let assemblyFormat = "`<` $column `>`";
  let genVerifyDecl = 1;
}

//===----------------------------------------------------------------------===//
// Constraints
//===----------------------------------------------------------------------===//

class Fold_LaneOf<string predicate, string summary>
    : Type<And<[Fold_LaneType.predicate, CPred<"::segfold::fold::" # predicate #
                "(::segfold::fold::getElementType($_self))">]>,
           summary, "::segfold::fold::LaneType">;

def Fold_IntegerLane : Fold_LaneOf<"isInteger", "lane of integers">;
def Fold_NumberLane : Fold_LaneOf<"isNumber", "lane of numbers">;
def Fold_FixedLane : Fold_LaneOf<"isFixedWidth", "lane of numbers or times">;

def Fold_Column : AnyTypeOf<[Fold_LaneType, Fold_MaskType]>;
def Fold_FixedColumn : AnyTypeOf<[Fold_FixedLane, Fold_MaskType]>;
def Fold_Bits : AnyTypeOf<[Fold_IntegerLane, Fold_MaskType]>;

class Fold_OneLane<Type element, string name>
    : Type<And<[Fold_LaneType.predicate,
                SubstLeaves<"$_self", "::segfold::fold::getElementType($_self)",
                            element.predicate>]>,
           "lane of " # name, "::segfold::fold::LaneType">,
      BuildableType<"::segfold::fold::LaneType::get(" # element.builderCall # ")">;

def Fold_UI32Lane : Fold_OneLane<UI32, "ui32">;
def Fold_UI64Lane : Fold_OneLane<UI64, "ui64">;
def Fold_SI64Lane : Fold_OneLane<SI64, "si64">;
def Fold_F64Lane : Fold_OneLane<F64, "f64">;

def Fold_Pointer
    : Type<CPred<"::llvm::isa<::mlir::LLVM::LLVMPointerType>($_self)">, "pointer">,
      BuildableType<"::mlir::LLVM::LLVMPointerType::get($_builder.getContext())">;
