// The example of a downstream pass rewrites ops, which segfold's passes then lower.
// RUN: mlir_tool %s --pass-pipeline="builtin.module(fold.plan(hide-rows))" | FileCheck %s
// RUN: mlir_tool %s --pass-pipeline="builtin.module(fold.plan(hide-rows),fold-to-llvm)" | FileCheck %s --check-prefix=LLVM

// CHECK: @p(%m: !fold.mask, %rows: !fold.extent, %visible: !fold.mask)
// LLVM: llvm.func @p.accumulate
fold.plan @p(%m: !fold.mask, %rows: !fold.extent) {
  // CHECK-NEXT: fold.group count where %visible
  %0 = fold.group count over %rows
  // CHECK-NEXT: %[[BOTH:.*]] = fold.and %m, %visible
  // CHECK-NEXT: fold.group count where %[[BOTH]]
  %1 = fold.group count where %m over %rows
  fold.return %0, %1 : !fold.state<count>, !fold.state<count>
}
