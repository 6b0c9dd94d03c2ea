// Nulls and overflow marks become plain masks, by three-valued logic.
// RUN: segfold-opt %s --fold-expand-nulls | FileCheck %s --implicit-check-not=fold.null_if \
// RUN:   --implicit-check-not=fold.is_valid --implicit-check-not=fold.overflow

// CHECK-LABEL: fold.plan @never_null(
// CHECK-NEXT: fold.group sum %v over %rows
fold.plan @never_null(%v: !fold.lane<si32>, %rows: !fold.extent) {
  %valid = fold.is_valid %v : !fold.lane<si32>
  %s = fold.group sum %v where %valid over %rows : !fold.lane<si32>
  fold.return %s : !fold.state<sum, si32>
}

// A fold skips a null value or key, and a map writes 0 for it.
// CHECK-LABEL: fold.plan @terminals(
// CHECK: %[[VALID:.*]] = fold.not %missing
// CHECK: fold.group sum %v where %[[VALID]] over
// CHECK: fold.group count by %{{.*}} where %[[VALID]] over
// CHECK: %[[ZERO:.*]] = fold.constant 0 : si32
// CHECK: %[[WRITTEN:.*]] = fold.select %[[VALID]], %v, %[[ZERO]]
// CHECK: fold.map %[[WRITTEN]]
fold.plan @terminals(%v: !fold.lane<si32>, %missing: !fold.mask, %rows: !fold.extent) {
  %x = fold.null_if %v, %missing : !fold.lane<si32>
  %by = fold.lane %x groups 4 : !fold.lane<si32>
  %s = fold.group sum %x over %rows : !fold.lane<si32>
  %n = fold.group count by %by over %rows
  %m = fold.map %x over %rows : !fold.lane<si32>
  fold.return %s, %n, %m : !fold.state<sum, si32>, !fold.state<count>, !fold.output<!fold.lane<si32>>
}

// Null or true is true, so validity narrows one side and not the result.
// CHECK-LABEL: fold.plan @disjunction(
// CHECK: %[[VALID:.*]] = fold.not %missing
// CHECK: %[[TRUE:.*]] = fold.and %a, %[[VALID]]
// CHECK: %[[EITHER:.*]] = fold.or %[[TRUE]], %b
// CHECK: fold.keep %[[EITHER]]
fold.plan @disjunction(%a: !fold.mask, %b: !fold.mask, %missing: !fold.mask, %rows: !fold.extent) {
  %x = fold.null_if %a, %missing
  %either = fold.or %x, %b
  %kept = fold.keep %either over %rows
  fold.return %kept : !fold.output<!fold.mask>
}

// CHECK-LABEL: fold.plan @marks(
// CHECK-NEXT: fold.group count where %big over
fold.plan @marks(%v: !fold.lane<si64>, %big: !fold.mask, %rows: !fold.extent) {
  %x = fold.overflow_if %v, %big : !fold.lane<si64>
  %y = fold.add %x, %v : !fold.lane<si64>
  %bad = fold.overflowed %y : !fold.lane<si64>
  %n = fold.group count where %bad over %rows
  fold.return %n : !fold.state<count>
}

// CHECK-LABEL: fold.plan @finalized(
// CHECK: %[[VALUE:.*]], %[[VALID:.*]] = fold.decode %s
// CHECK: fold.group min %[[VALUE]] where %[[VALID]] over
fold.plan @finalized(%s: !fold.state<max, si32>, %rows: !fold.extent) {
  %v = fold.finalize %s : !fold.state<max, si32> -> !fold.lane<si32>
  %least = fold.group min %v over %rows : !fold.lane<si32>
  fold.return %least : !fold.state<min, si32>
}
