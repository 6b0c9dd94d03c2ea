// Each folder fires where it should, and not where a null or an overflow would show.
// RUN: segfold-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @identities(
// CHECK-NEXT: return %arg0 :
func.func @identities(%a: !fold.lane<si32>) -> (!fold.lane<si32>) {
  %zero = fold.constant 0 : si32
  %one = fold.constant 1 : si32
  %ones = fold.constant -1 : si32
  %0 = fold.add %a, %zero : !fold.lane<si32>
  %1 = fold.add %zero, %0 : !fold.lane<si32>
  %2 = fold.sub %1, %zero : !fold.lane<si32>
  %3 = fold.mul %2, %one : !fold.lane<si32>
  %4 = fold.and %3, %ones : !fold.lane<si32>
  %5 = fold.or %zero, %4 : !fold.lane<si32>
  %6 = fold.xor %zero, %5 : !fold.lane<si32>
  return %6 : !fold.lane<si32>
}

// CHECK-LABEL: @negation(
// CHECK: %[[R:.*]] = fold.sub
// CHECK: return %[[R]]
func.func @negation(%a: !fold.lane<si32>) -> (!fold.lane<si32>) {
  %zero = fold.constant 0 : si32
  %0 = fold.sub %zero, %a : !fold.lane<si32>
  return %0 : !fold.lane<si32>
}

// No constant absorbs a null integer.
// CHECK-LABEL: @null_integers(
// CHECK: fold.mul %arg0
// CHECK: fold.and
// CHECK: fold.or
func.func @null_integers(%a: !fold.lane<si32>) -> (!fold.lane<si32>) {
  %zero = fold.constant 0 : si32
  %ones = fold.constant -1 : si32
  %0 = fold.mul %a, %zero : !fold.lane<si32>
  %1 = fold.and %0, %zero : !fold.lane<si32>
  %2 = fold.or %1, %ones : !fold.lane<si32>
  return %2 : !fold.lane<si32>
}

// CHECK-LABEL: @null_with_itself(
// CHECK-NEXT: fold.sub
// CHECK-NEXT: fold.compare
// CHECK-NEXT: fold.xor
func.func @null_with_itself(%a: !fold.lane<si32>, %m: !fold.mask) -> (!fold.lane<si32>, !fold.mask, !fold.mask) {
  %0 = fold.sub %a, %a : !fold.lane<si32>
  %1 = fold.compare eq %a, %a : !fold.lane<si32>
  %2 = fold.xor %m, %m
  return %0, %1, %2 : !fold.lane<si32>, !fold.mask, !fold.mask
}

// -0.0 + 0.0 is not -0.0.
// CHECK-LABEL: @float_zero(
// CHECK: fold.add
func.func @float_zero(%a: !fold.lane<f64>) -> (!fold.lane<f64>) {
  %zero = fold.constant 0.0 : f64
  %0 = fold.add %a, %zero : !fold.lane<f64>
  return %0 : !fold.lane<f64>
}

// A stored 1 is 0.01 here.
// CHECK-LABEL: @decimal_one(
// CHECK: fold.constant 1 : si64 as !fold.decimal<3, 2>
// CHECK: fold.mul
func.func @decimal_one(%a: !fold.lane<!fold.decimal<9, 2>>) -> (!fold.lane<!fold.decimal<12, 4>>) {
  %cent = fold.constant 1 : si64 as !fold.decimal<3, 2>
  %0 = fold.mul %a, %cent : !fold.lane<!fold.decimal<9, 2>>, !fold.lane<!fold.decimal<3, 2>> -> !fold.lane<!fold.decimal<12, 4>>
  return %0 : !fold.lane<!fold.decimal<12, 4>>
}

// CHECK-LABEL: @mask_identities(
// CHECK-NEXT: return %arg0 :
func.func @mask_identities(%m: !fold.mask) -> (!fold.mask) {
  %true = fold.constant true
  %false = fold.constant false
  %0 = fold.and %m, %true
  %1 = fold.and %true, %0
  %2 = fold.and %1, %1
  %3 = fold.or %2, %false
  %4 = fold.or %false, %3
  %5 = fold.or %4, %4
  %6 = fold.xor %5, %false
  %7 = fold.not %6
  %8 = fold.not %7
  return %8 : !fold.mask
}

// CHECK-LABEL: @absorbed_masks(
// CHECK-DAG: %[[TRUE:.*]] = fold.constant true
// CHECK-DAG: %[[FALSE:.*]] = fold.constant false
// CHECK: return %[[FALSE]], %[[FALSE]], %[[TRUE]], %[[TRUE]]
func.func @absorbed_masks(%m: !fold.mask) -> (!fold.mask, !fold.mask, !fold.mask, !fold.mask) {
  %true = fold.constant true
  %false = fold.constant false
  %0 = fold.and %m, %false
  %1 = fold.and %false, %m
  %2 = fold.or %m, %true
  %3 = fold.or %true, %m
  return %0, %1, %2, %3 : !fold.mask, !fold.mask, !fold.mask, !fold.mask
}

// CHECK-LABEL: @not(
// CHECK-DAG: %[[FALSE:.*]] = fold.constant false
// CHECK-DAG: %[[R:.*]] = fold.constant 250 : ui8
// CHECK: return %[[FALSE]], %[[R]]
func.func @not() -> (!fold.mask, !fold.lane<ui8>) {
  %true = fold.constant true
  %five = fold.constant 5 : ui8
  %0 = fold.not %true
  %1 = fold.not %five : !fold.lane<ui8>
  return %0, %1 : !fold.mask, !fold.lane<ui8>
}

// CHECK-LABEL: @compare_less(
// CHECK-DAG: %[[TRUE:.*]] = fold.constant true
// CHECK-DAG: %[[FALSE:.*]] = fold.constant false
// CHECK: return %[[FALSE]], %[[TRUE]], %[[TRUE]], %[[TRUE]], %[[FALSE]], %[[FALSE]]
func.func @compare_less() -> (!fold.mask, !fold.mask, !fold.mask, !fold.mask, !fold.mask, !fold.mask) {
  %a = fold.constant -1 : si8
  %b = fold.constant 1 : si8
  %0 = fold.compare eq %a, %b : !fold.lane<si8>
  %1 = fold.compare ne %a, %b : !fold.lane<si8>
  %2 = fold.compare lt %a, %b : !fold.lane<si8>
  %3 = fold.compare le %a, %b : !fold.lane<si8>
  %4 = fold.compare gt %a, %b : !fold.lane<si8>
  %5 = fold.compare ge %a, %b : !fold.lane<si8>
  return %0, %1, %2, %3, %4, %5 : !fold.mask, !fold.mask, !fold.mask, !fold.mask, !fold.mask, !fold.mask
}

// CHECK-LABEL: @compare_equal(
// CHECK-DAG: %[[TRUE:.*]] = fold.constant true
// CHECK-DAG: %[[FALSE:.*]] = fold.constant false
// CHECK: return %[[TRUE]], %[[FALSE]], %[[FALSE]], %[[TRUE]], %[[FALSE]], %[[TRUE]]
func.func @compare_equal() -> (!fold.mask, !fold.mask, !fold.mask, !fold.mask, !fold.mask, !fold.mask) {
  %a = fold.constant 1 : si8
  %b = fold.constant 1 : si8
  %0 = fold.compare eq %a, %b : !fold.lane<si8>
  %1 = fold.compare ne %a, %b : !fold.lane<si8>
  %2 = fold.compare lt %a, %b : !fold.lane<si8>
  %3 = fold.compare le %a, %b : !fold.lane<si8>
  %4 = fold.compare gt %a, %b : !fold.lane<si8>
  %5 = fold.compare ge %a, %b : !fold.lane<si8>
  return %0, %1, %2, %3, %4, %5 : !fold.mask, !fold.mask, !fold.mask, !fold.mask, !fold.mask, !fold.mask
}

// The same bits as in @compare_less, but unsigned.
// CHECK-LABEL: @compare_greater(
// CHECK-DAG: %[[TRUE:.*]] = fold.constant true
// CHECK-DAG: %[[FALSE:.*]] = fold.constant false
// CHECK: return %[[FALSE]], %[[TRUE]], %[[FALSE]], %[[FALSE]], %[[TRUE]], %[[TRUE]]
func.func @compare_greater() -> (!fold.mask, !fold.mask, !fold.mask, !fold.mask, !fold.mask, !fold.mask) {
  %a = fold.constant 255 : ui8
  %b = fold.constant 1 : ui8
  %0 = fold.compare eq %a, %b : !fold.lane<ui8>
  %1 = fold.compare ne %a, %b : !fold.lane<ui8>
  %2 = fold.compare lt %a, %b : !fold.lane<ui8>
  %3 = fold.compare le %a, %b : !fold.lane<ui8>
  %4 = fold.compare gt %a, %b : !fold.lane<ui8>
  %5 = fold.compare ge %a, %b : !fold.lane<ui8>
  return %0, %1, %2, %3, %4, %5 : !fold.mask, !fold.mask, !fold.mask, !fold.mask, !fold.mask, !fold.mask
}

// CHECK-LABEL: @select(
// CHECK-NEXT: %[[R:.*]] = fold.select %arg2, %arg0, %arg1
// CHECK-NEXT: return %arg0, %arg1, %arg0, %[[R]]
func.func @select(%a: !fold.mask, %b: !fold.mask, %m: !fold.mask) -> (!fold.mask, !fold.mask, !fold.mask, !fold.mask) {
  %true = fold.constant true
  %false = fold.constant false
  %0 = fold.select %true, %a, %b
  %1 = fold.select %false, %a, %b
  %2 = fold.select %m, %a, %a
  %3 = fold.select %m, %a, %b
  return %0, %1, %2, %3 : !fold.mask, !fold.mask, !fold.mask, !fold.mask
}

// CHECK-LABEL: @cast_chains(
// CHECK-NEXT: %[[R:.*]] = fold.cast %arg0 : !fold.lane<si32> to !fold.lane<ui8>
// CHECK-NEXT: return %arg0, %arg0, %[[R]]
func.func @cast_chains(%a: !fold.lane<si32>) -> (!fold.lane<si32>, !fold.lane<si32>, !fold.lane<ui8>) {
  %wide = fold.cast %a : !fold.lane<si32> to !fold.lane<si64>
  %0 = fold.cast %a : !fold.lane<si32> to !fold.lane<si32>
  %1 = fold.cast %wide : !fold.lane<si64> to !fold.lane<si32>
  %2 = fold.cast %wide : !fold.lane<si64> to !fold.lane<ui8>
  return %0, %1, %2 : !fold.lane<si32>, !fold.lane<si32>, !fold.lane<ui8>
}

// Only the step that keeps every value is skipped.
// CHECK-LABEL: @lossy_casts(
// CHECK-NEXT: fold.cast %arg0 : !fold.lane<si32> to !fold.lane<si8>
// CHECK-NEXT: !fold.lane<si8> to !fold.lane<ui64>
// CHECK-NEXT: !fold.lane<ui64> to !fold.lane<si128>
func.func @lossy_casts(%a: !fold.lane<si32>) -> (!fold.lane<si128>) {
  %0 = fold.cast %a : !fold.lane<si32> to !fold.lane<si8>
  %1 = fold.cast %0 : !fold.lane<si8> to !fold.lane<si32>
  %2 = fold.cast %1 : !fold.lane<si32> to !fold.lane<ui64>
  %3 = fold.cast %2 : !fold.lane<ui64> to !fold.lane<si128>
  return %3 : !fold.lane<si128>
}

// A constant that does not fit wraps or raises, depending on the plan.
// CHECK-LABEL: @cast_constants(
// CHECK-DAG: %[[WIDE:.*]] = fold.constant -1 : si64
// CHECK-DAG: %[[WRAPS:.*]] = fold.cast {{.*}} to !fold.lane<ui32>
// CHECK-DAG: %[[SCALED:.*]] = fold.cast {{.*}} to !fold.lane<!fold.decimal<9, 2>>
// CHECK: return %[[WIDE]], %[[WRAPS]], %[[SCALED]]
func.func @cast_constants() -> (!fold.lane<si64>, !fold.lane<ui32>, !fold.lane<!fold.decimal<9, 2>>) {
  %a = fold.constant -1 : si32
  %0 = fold.cast %a : !fold.lane<si32> to !fold.lane<si64>
  %1 = fold.cast %a : !fold.lane<si32> to !fold.lane<ui32>
  %2 = fold.cast %a : !fold.lane<si32> to !fold.lane<!fold.decimal<9, 2>>
  return %0, %1, %2 : !fold.lane<si64>, !fold.lane<ui32>, !fold.lane<!fold.decimal<9, 2>>
}

// CHECK-LABEL: @is_valid(
// CHECK-DAG: %[[TRUE:.*]] = fold.constant true
// CHECK: %[[R:.*]] = fold.is_valid %arg0
// CHECK: return %[[TRUE]], %[[R]]
func.func @is_valid(%a: !fold.lane<si32>) -> (!fold.mask, !fold.mask) {
  %zero = fold.constant 0 : si32
  %0 = fold.is_valid %zero : !fold.lane<si32>
  %1 = fold.is_valid %a : !fold.lane<si32>
  return %0, %1 : !fold.mask, !fold.mask
}

// CHECK-LABEL: @marks(
// CHECK-DAG: %[[TRUE:.*]] = fold.constant true
// CHECK-NEXT: %[[NULL:.*]] = fold.null_if %arg0, %[[TRUE]]
// CHECK-NEXT: fold.overflow_if %[[NULL]], %[[TRUE]]
func.func @marks(%m: !fold.mask) -> (!fold.mask) {
  %true = fold.constant true
  %false = fold.constant false
  %0 = fold.null_if %m, %false
  %1 = fold.overflow_if %0, %false
  %2 = fold.null_if %1, %true
  %3 = fold.overflow_if %2, %true
  return %3 : !fold.mask
}

// Equal constants are shared only if their types are equal too.
// CHECK-LABEL: @constants(
// CHECK-DAG: %[[NUMBER:.*]] = fold.constant 7 : si32{{$}}
// CHECK-DAG: %[[DAY:.*]] = fold.constant 7 : si32 as !fold.date
// CHECK: return %[[NUMBER]], %[[DAY]], %[[NUMBER]]
func.func @constants() -> (!fold.lane<si32>, !fold.lane<!fold.date>, !fold.lane<si32>) {
  %0 = fold.constant 7 : si32
  %1 = fold.constant 7 : si32 as !fold.date
  %2 = fold.constant 7 : si32
  return %0, %1, %2 : !fold.lane<si32>, !fold.lane<!fold.date>, !fold.lane<si32>
}
