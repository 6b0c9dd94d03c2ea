// Each compaction becomes a runtime call, and runs only if all before it succeeded.
// RUN: segfold-opt %s --fold-bind --convert-fold-to-runtime | FileCheck %s

// CHECK: func.func private @segfold_rt_merge_segments(!llvm.ptr, i32) -> i32
// CHECK-LABEL: func.func @compact(%arg0: !llvm.ptr) -> i32
// CHECK: call @segfold_rt_require_version(
// CHECK: scf.if
// CHECK-NEXT: call @segfold_rt_merge_segments(%arg0, %c0_i32
// CHECK: scf.if
// CHECK-NEXT: call @segfold_rt_merge_segments(%arg0, %c1_i32
// CHECK: scf.if
// CHECK-NEXT: call @segfold_rt_fold_segments(
fold.plan @compact(%trades: !fold.table) {
  %parted = fold.merge_segments %trades parted_by ["sym"]
  %kept = fold.merge_segments %trades
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  fold.result "rows" = %n : !fold.lane<si64>
}
