// A raw plan becomes functions that accumulate, seed and merge.
// RUN: segfold-opt %s --fold-fuse-scans --fold-outline \
// RUN:   | FileCheck %s --implicit-check-not=func.func --implicit-check-not=fold.plan

// An unused argument keeps its slot, and outputs of one type share functions.
// CHECK: func.func @counts.accumulate(%frame: !llvm.ptr)
// CHECK-NOT: !fold.lane<f64>
// CHECK: llvm.getelementptr %frame[%c2_i64]
// CHECK: llvm.getelementptr %frame[%c3_i64]
// CHECK: %rows = fold.range %rows_lo to %rows_hi
// CHECK: fold.scan %rows
// CHECK-NEXT: fold.update %count
// CHECK: func.func @counts.seed.0(
// CHECK: fold.seed
// CHECK: func.func @counts.merge.0(
// CHECK: fold.combine {{.*}} through %map
fold.plan @counts(%unused: !fold.lane<f64>, %rows: !fold.extent) {
  %n = fold.group count over %rows
  fold.return %n, %n : !fold.state<count>, !fold.state<count>
}

// CHECK: func.func @steps.step.0(
// CHECK: fold.scan
// CHECK: func.func @steps.step.1(
// CHECK: fold.combine
// CHECK: func.func @steps.accumulate(
// CHECK-NEXT: call @steps.step.0(%frame)
// CHECK-NEXT: call @steps.step.1(%frame)
// CHECK: func.func @steps.seed.1(
// CHECK: func.func @steps.merge.1(
fold.plan @steps(%m: !fold.mask, %earlier: !fold.state<count>, %rows: !fold.extent) {
  %kept = fold.keep %m over %rows
  fold.return %kept, %earlier : !fold.output<!fold.mask>, !fold.state<count>
}

// A stage's states are fields of one record, which its table plan seeds and merges.
// CHECK: func.func @stage.accumulate(
// CHECK: fold.buffer {{.*}} stride 16 : !fold.state<count>
// CHECK: fold.buffer {{.*}} stride 16 : !fold.state<max, si32>
fold.plan @stage(%v: !fold.lane<si32>, %rows: !fold.extent) attributes {record = 2 : i64} {
  %n = fold.group count over %rows
  %s = fold.group max %v over %rows : !fold.lane<si32>
  fold.return %n, %s : !fold.state<count>, !fold.state<max, si32>
}
