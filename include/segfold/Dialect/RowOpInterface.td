// Declares what every op that computes a column row by row must say of itself.

include "mlir/IR/OpBase.td"

def Fold_RowOpInterface : OpInterface<"RowOp"> {
  let cppNamespace = "::segfold::fold";
  let description = [{
    An op that a kernel computes row by row. No method has a default, so a new
    op cannot silently lack an overflow check, or get another's range.
  }];
  let methods = [
    InterfaceMethod<[{
        For an op whose result is stored as integers: returns a range that holds
        each exact result, before it wraps or overflows. An operand that is not
        stored so has the range of 0.
      }], "::segfold::fold::Interval", "inferRange",
      (ins "::llvm::ArrayRef<::segfold::fold::Interval>":$operands)>,
    InterfaceMethod<"Whether a result in a table plan may not fit its type.",
      "bool", "canOverflow">,
    InterfaceMethod<[{
        Whether computing all rows of a vector costs less than finding those
        that matter.
      }], "bool", "isCheapInVectors">,
    InterfaceMethod<"Returns what it needs of its operands, to give `result`.",
      "::segfold::Need", "getOperandNeed", (ins "::segfold::Need":$result)>
  ];
}
