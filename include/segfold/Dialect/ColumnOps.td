// Declares the ops that compute a lane or a mask, row by row.

// Each op sets the four fields to C++ expressions. TableGen fails if one is unset.
class Fold_RowOp<string mnemonic, list<Trait> traits = []>
    : Fold_Op<mnemonic, !listconcat(
          [Pure, DeclareOpInterfaceMethods<Fold_RowOpInterface>], traits)> {
  string range;
  string overflows;
  string cheap;
  string needs;
  let extraClassDefinition = [{
    Interval $cppClass::inferRange(::llvm::ArrayRef<Interval> operands) {
      return }] # range # [{;
    }
    bool $cppClass::canOverflow() { return }] # overflows # [{; }
    bool $cppClass::isCheapInVectors() { return }] # cheap # [{; }
    Need $cppClass::getOperandNeed(Need result) { return }] # needs # [{; }
  }];
}

defvar Fold_AnyValue = "Interval::of(getElementType((*this)->getResult(0)))";
defvar Fold_IsFloat = "isFloat(getElementType(getType()))";
defvar Fold_UnlessFloat = !strconcat("!", Fold_IsFloat);

//===----------------------------------------------------------------------===//
// Sources
//===----------------------------------------------------------------------===//

def Fold_ConstantOp : Fold_RowOp<"constant", [ConstantLike]> {
  let summary = "The same value in every row";
  let description = [{
    `true` and `false` are masks. With `as`, the number is the stored form of a
    decimal, date, time, timestamp or duration. Only a table plan has strings.

    ```mlir
    %all = fold.constant true
    %limit = fold.constant 15 : si64
    %price = fold.constant 995 : si64 as !fold.decimal<9, 2>
    %word = fold.constant "late"
    ```
  }];
  let arguments = (ins TypedAttrInterface:$value);
  let results = (outs Fold_Column:$result);
  let assemblyFormat = "attr-dict $value `` custom<ConstantType>(ref($value), type($result))";
  let hasFolder = 1;
  let hasVerifier = 1;
  let range = "getExactRange(getValue())";
  let overflows = "false";
  let cheap = "true";
  let needs = "Need::Range";
}

def Fold_SplatOp : Fold_RowOp<"splat", [RawOnly]> {
  let summary = "A run-time number in every row";
  let description = [{
    An `i64` is converted as `fold.cast` converts an `si64`. An `f64` gives a
    lane of floats. One kernel then serves every threshold.

    ```mlir
    %limit = fold.splat %threshold : !fold.lane<si32>
    ```
  }];
  let arguments = (ins AnyTypeOf<[I64, F64]>:$value);
  let results = (outs Fold_NumberLane:$result);
  let assemblyFormat = [{
    custom<Number>($value, type($value)) attr-dict `:` qualified(type($result))
  }];
  let hasVerifier = 1;
  let range = Fold_AnyValue;
  let overflows = "false";
  let cheap = "true";
  let needs = "Need::Range";
}

def Fold_RowNumberOp : Fold_RowOp<"row_number", [RawOnly]> {
  let summary = "Each row's absolute number";
  let description = [{
    ```mlir
    %row = fold.row_number
    ```
  }];
  let results = (outs Fold_UI64Lane:$result);
  let assemblyFormat = "attr-dict";
  let range = Fold_AnyValue;
  let overflows = "false";
  let cheap = "true";
  let needs = "Need::Range";
}

def Fold_GatherOp : Fold_RowOp<"gather", [AllTypesMatch<["source", "result"]>]> {
  let summary = "Another table's column, read through a foreign key";
  let description = [{
    Row `i` is `source[index[i]]`. In a raw plan the source is an argument, no
    extent slices it, and an index outside it gives 0 or false. In a table plan
    the index comes from `fold.link`, and a row with no match is null.

    ```mlir
    %seats = fold.gather %plane_seats[%plane] : !fold.lane<si32>, !fold.lane<ui32>
    ```
  }];
  let arguments = (ins Fold_Column:$source, Fold_IntegerLane:$index);
  let results = (outs Fold_Column:$result);
  let assemblyFormat = [{
    $source `[` $index `]` attr-dict `:` type($source) `,` qualified(type($index))
  }];
  let range = Fold_AnyValue;
  let overflows = "false";
  let cheap = "false";
  let needs = "Need::Range";
}

//===----------------------------------------------------------------------===//
// Arithmetic and logic
//===----------------------------------------------------------------------===//

class Fold_BinaryOp<string mnemonic, Type operand, list<Trait> traits = []>
    : Fold_RowOp<mnemonic, !listconcat([SameOperandsAndResultType], traits)> {
  let arguments = (ins operand:$lhs, operand:$rhs);
  let results = (outs operand:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` qualified(type($result))";
}

def Fold_AddOp : Fold_BinaryOp<"add", Fold_NumberLane> {
  let summary = "Sum of two lanes";
  let description = [{
    Like all arithmetic, this wraps in a raw plan. In a table plan it is exact,
    or raises `Overflow` if a selected row's value does not fit the type.

    ```mlir
    %total = fold.add %a, %b : !fold.lane<si64>
    ```
  }];
  let hasFolder = 1;
  let range = "operands[0] + operands[1]";
  let overflows = Fold_UnlessFloat;
  let cheap = "true";
  let needs = "Need::Range";
}

def Fold_SubOp : Fold_BinaryOp<"sub", Fold_NumberLane> {
  let summary = "Difference of two lanes";
  let description = [{
    ```mlir
    %gain = fold.sub %a, %b : !fold.lane<si64>
    ```
  }];
  let hasFolder = 1;
  let range = "operands[0] - operands[1]";
  let overflows = Fold_UnlessFloat;
  let cheap = "true";
  let needs = "Need::Range";
}

def Fold_MulOp : Fold_RowOp<"mul"> {
  let summary = "Product of two lanes";
  let description = [{
    The three types are equal, except for decimals, whose scales add up.

    ```mlir
    %area = fold.mul %a, %b : !fold.lane<si64>
    %due = fold.mul %price, %rate : !fold.lane<!fold.decimal<9, 2>>,
        !fold.lane<!fold.decimal<3, 2>> -> !fold.lane<!fold.decimal<12, 4>>
    ```
  }];
  let arguments = (ins Fold_NumberLane:$lhs, Fold_NumberLane:$rhs);
  let results = (outs Fold_NumberLane:$result);
  let builders = [OpBuilder<(ins "::mlir::Value":$lhs, "::mlir::Value":$rhs),
                  "build($_builder, $_state, lhs.getType(), lhs, rhs);">];
  let assemblyFormat = [{
    $lhs `,` $rhs attr-dict `:`
    custom<ProductTypes>(type($lhs), type($rhs), type($result))
  }];
  let hasFolder = 1;
  let hasVerifier = 1;
  let range = "operands[0] * operands[1]";
  let overflows = Fold_UnlessFloat;
  let cheap = "true";
  let needs = "Need::Range";
}

def Fold_DivOp : Fold_BinaryOp<"div", Fold_NumberLane> {
  let summary = "Quotient of two lanes";
  let description = [{
    An integer quotient is rounded towards zero. With a divisor of 0 it is 0 in
    a raw plan, and null in a table plan. Floats follow IEEE 754. Decimals are
    cast to `f64` first.

    In a table plan, a finalized sum of integers or decimals over a finalized
    count, each cast to `f64`, is a mean. It is the exact quotient, rounded
    once, and does not overflow.

    ```mlir
    %hours = fold.div %minutes, %sixty : !fold.lane<si64>
    ```
  }];
  let hasVerifier = 1;
  let range = "operands[0] / operands[1]";
  let overflows = Fold_UnlessFloat;
  let cheap = Fold_IsFloat # " || getFixedDivisor(getRhs())";
  let needs = "Need::Range";
}

def Fold_RemOp : Fold_BinaryOp<"rem", Fold_NumberLane> {
  let summary = "Remainder of two lanes";
  let description = [{
    It has the sign of the dividend. A divisor of 0 acts as in `fold.div`.

    ```mlir
    %minute = fold.rem %minutes, %sixty : !fold.lane<si64>
    ```
  }];
  let range = "operands[0] % operands[1]";
  let overflows = "false";
  let cheap = "getFixedDivisor(getRhs()).has_value()";
  let needs = "Need::Range";
}

def Fold_ShlOp : Fold_BinaryOp<"shl", Fold_IntegerLane, [RawOnly]> {
  let summary = "Left shift";
  let description = [{
    The amount is taken modulo the width.

    ```mlir
    %high = fold.shl %a, %n : !fold.lane<ui32>
    ```
  }];
  let range = Fold_AnyValue;
  let overflows = "false";
  let cheap = "true";
  let needs = "Need::Range";
}

def Fold_ShrOp : Fold_BinaryOp<"shr", Fold_IntegerLane, [RawOnly]> {
  let summary = "Right shift";
  let description = [{
    Signed lanes keep their sign. The amount is taken modulo the width.

    ```mlir
    %low = fold.shr %a, %n : !fold.lane<ui32>
    ```
  }];
  let range = Fold_AnyValue;
  let overflows = "false";
  let cheap = "true";
  let needs = "Need::Range";
}

class Fold_LogicOp<string mnemonic>
    : Fold_BinaryOp<mnemonic, Fold_Bits, [Commutative]> {
  let assemblyFormat = "$lhs `,` $rhs attr-dict `` custom<MaskOrType>(type($result))";
  let hasFolder = 1;
  let range = Fold_AnyValue;
  let overflows = "false";
  let cheap = "true";
  let needs = "Need::Range";
}

def Fold_AndOp : Fold_LogicOp<"and"> {
  let summary = "Conjunction of masks, or bitwise and";
  let description = [{
    False and null is false; true and null is null. Masks need no type.

    ```mlir
    %both = fold.and %late, %matched
    %low = fold.and %a, %b : !fold.lane<ui32>
    ```
  }];
}

def Fold_OrOp : Fold_LogicOp<"or"> {
  let summary = "Disjunction of masks, or bitwise or";
  let description = [{
    True or null is true; false or null is null.

    ```mlir
    %either = fold.or %late, %cancelled
    ```
  }];
}

def Fold_XorOp : Fold_LogicOp<"xor"> {
  let summary = "Inequality of masks, or bitwise exclusive or";
  let description = [{
    ```mlir
    %differs = fold.xor %late, %cancelled
    ```
  }];
}

def Fold_NotOp : Fold_RowOp<"not", [SameOperandsAndResultType, Involution]> {
  let summary = "Negation of a mask, or bitwise complement";
  let description = [{
    ```mlir
    %punctual = fold.not %late
    ```
  }];
  let arguments = (ins Fold_Bits:$input);
  let results = (outs Fold_Bits:$result);
  let assemblyFormat = "$input attr-dict `` custom<MaskOrType>(type($result))";
  let hasFolder = 1;
  let range = Fold_AnyValue;
  let overflows = "false";
  let cheap = "true";
  let needs = "Need::Range";
}

def Fold_CompareOp : Fold_RowOp<"compare", [SameTypeOperands]> {
  let summary = "One of the six comparisons";
  let description = [{
    NaN equals itself and is above every number. The two zeros are equal.

    ```mlir
    %late = fold.compare gt %delay, %limit : !fold.lane<si64>
    ```
  }];
  let arguments = (ins Fold_Predicate:$predicate, Fold_FixedLane:$lhs,
                       Fold_FixedLane:$rhs);
  let results = (outs Fold_MaskType:$result);
  let assemblyFormat = "$predicate $lhs `,` $rhs attr-dict `:` qualified(type($lhs))";
  let hasFolder = 1;
  let range = Fold_AnyValue;
  let overflows = "false";
  let cheap = "true";
  let needs = "Need::Values";
}

def Fold_SelectOp : Fold_RowOp<"select", [
    AllTypesMatch<["trueValue", "falseValue", "result"]>]> {
  let summary = "A per-row choice between two columns";
  let description = [{
    A null condition picks the second. Only the picked value can overflow.

    ```mlir
    %capped = fold.select %late, %limit, %delay : !fold.lane<si64>
    ```
  }];
  let arguments = (ins Fold_MaskType:$condition, Fold_FixedColumn:$trueValue,
                       Fold_FixedColumn:$falseValue);
  let results = (outs Fold_FixedColumn:$result);
  let assemblyFormat = [{
    $condition `,` $trueValue `,` $falseValue attr-dict
    `` custom<MaskOrType>(type($result))
  }];
  let hasFolder = 1;
  let range = "operands[1].join(operands[2])";
  let overflows = "false";
  let cheap = "true";
  let needs = "Need::Range";
}

def Fold_CastOp : Fold_RowOp<"cast"> {
  let summary = "Converts a lane to another element type";
  let description = [{
    Numbers convert to each other. A float rounds to the nearest integer, ties
    to even; a decimal result or input rounds ties away from zero. In a raw
    plan an integer that does not fit wraps, and such a float gives 0. In a
    table plan both raise `Overflow`.

    Dates and timestamps convert to each other, as do times, and durations,
    rounding down and ignoring zones. All convert to and from their stored
    integers.

    ```mlir
    %wide = fold.cast %a : !fold.lane<si32> to !fold.lane<si64>
    ```
  }];
  let arguments = (ins Fold_FixedLane:$input);
  let results = (outs Fold_FixedLane:$result);
  let assemblyFormat = [{
    $input attr-dict `:` qualified(type($input)) `to` qualified(type($result))
  }];
  let hasFolder = 1;
  let hasVerifier = 1;
  let range = !strconcat("isInteger(getElementType(getInput())) && ",
      "isInteger(getElementType(getType())) ? operands[0] : ", Fold_AnyValue);
  let overflows = "true";
  let cheap = "true";
  let needs = "std::max(result, Need::Values)";
}

//===----------------------------------------------------------------------===//
// Nulls
//===----------------------------------------------------------------------===//

def Fold_IsValidOp : Fold_RowOp<"is_valid"> {
  let summary = "True where a column is not null";
  let description = [{
    ```mlir
    %matched = fold.is_valid %row : !fold.lane<ui32>
    ```
  }];
  let arguments = (ins Fold_Column:$input);
  let results = (outs Fold_MaskType:$result);
  let assemblyFormat = "$input attr-dict `` custom<MaskOrType>(type($input))";
  let hasFolder = 1;
  let range = Fold_AnyValue;
  let overflows = "false";
  let cheap = "true";
  let needs = "Need::Validity";
}

class Fold_MarkOp<string mnemonic, Type column, list<Trait> traits = []>
    : Fold_RowOp<mnemonic,
                    !listconcat([AllTypesMatch<["input", "result"]>], traits)> {
  let arguments = (ins column:$input, Fold_MaskType:$condition);
  let results = (outs column:$result);
  let assemblyFormat = [{
    $input `,` $condition attr-dict `` custom<MaskOrType>(type($result))
  }];
  let hasFolder = 1;
  let range = "operands[0]";
  let cheap = "true";
}

def Fold_NullIfOp : Fold_MarkOp<"null_if", Fold_FixedColumn> {
  let summary = "Makes a column null where a condition is true";
  let description = [{
    This is how a raw plan attaches the host's validity bits to a lane.

    ```mlir
    %delay = fold.null_if %values, %missing : !fold.lane<si32>
    ```
  }];
  let overflows = "false";
  let needs = "Need::Range";
}
