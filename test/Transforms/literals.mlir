// RUN: segfold-opt %s --split-input-file --fold-stage | FileCheck %s
// RUN: segfold-opt %s --split-input-file --fold-bind | FileCheck %s --check-prefix=BOUND

// Each use of a constant gets an argument. A divisor stays, also where it
// multiplies.
// CHECK-LABEL: fold.stage @late.stage.0(%x: !fold.lane<si64>, %literal0: i64, %literal1: i64)
// CHECK:         %[[FIRST:.*]] = fold.literal %literal0 : !fold.lane<si64>
// CHECK:         fold.compare gt %x, %[[FIRST]]
// CHECK:         %[[TEN:.*]] = fold.constant 10 : si64
// CHECK:         %[[TENS:.*]] = fold.div %x, %[[TEN]]
// CHECK:         fold.mul %[[TENS]], %[[TEN]]
// CHECK:         fold.literal %literal1
// CHECK:       fold.run @late.stage.0({{.*}}literals = [15 : si64, 15 : si64]
fold.plan @late(%t: !fold.table) {
  %x = fold.column %t["x"] : !fold.lane<si64>
  %limit = fold.constant 15 : si64
  %ten = fold.constant 10 : si64
  %late = fold.compare gt %x, %limit : !fold.lane<si64>
  %tens = fold.div %x, %ten : !fold.lane<si64>
  %round = fold.mul %tens, %ten : !fold.lane<si64>
  %excess = fold.sub %round, %limit : !fold.lane<si64>
  %most = fold.group max %excess where %late : !fold.lane<si64>
  %result = fold.finalize %most : !fold.state<max, si64> -> !fold.lane<si64>
  fold.result "most" = %result : !fold.lane<si64>
}

// -----

// The shape says how narrow a literal is, and so how narrow the arithmetic.
// BOUND-LABEL: fold.plan @scaled(%x: !fold.lane<si16>, %literal0: i64, %rows: !fold.extent)
// BOUND:         fold.literal %literal0 : !fold.lane<si8>
// BOUND:         fold.mul {{.*}} : !fold.lane<si32>
fold.stage @scaled(%x: !fold.lane<si64>, %literal0: i64) attributes {
    shape = #fold.shape<stage 0, groups 0 [<values = si16>], literals si8>} {
  %factor = fold.literal %literal0 : !fold.lane<si64>
  %product = fold.mul %x, %factor : !fold.lane<si64>
  fold.yield %product : !fold.lane<si64>
}
