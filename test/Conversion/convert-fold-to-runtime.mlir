// An entry checks the runtime's version, and folds only if that succeeds.
// RUN: segfold-opt %s --convert-fold-to-runtime | FileCheck %s --implicit-check-not=@segfold_rt

// Two entries share each declaration.
// CHECK: func.func private @segfold_rt_fold_segments(
// CHECK: func.func private @segfold_rt_require_version(!llvm.ptr, i32) -> i32
func.func private @seed(!llvm.ptr, i64)
func.func private @merge(!llvm.ptr, !llvm.ptr, !llvm.ptr, i64)

// CHECK: func.func @first(%arg0: !llvm.ptr) -> i32
// CHECK: %[[VERSION:.*]] = call @segfold_rt_require_version(%arg0,
// CHECK-DAG: %[[SEED:.*]] = constant @seed
// CHECK-DAG: %[[MERGE:.*]] = constant @merge
// CHECK: %[[OK:.*]] = arith.cmpi eq, %[[VERSION]], %c0_i32
// CHECK: %[[STATUS:.*]] = scf.if %[[OK]]
// CHECK-NEXT: call @segfold_rt_fold_segments(%arg0, %[[SEED]], %[[MERGE]])
// CHECK: else
// CHECK-NEXT: scf.yield %[[VERSION]]
// CHECK: return %[[STATUS]]
fold.entry @first seed @seed merge @merge

// CHECK: func.func @second(
// CHECK: call @segfold_rt_require_version(
// CHECK: call @segfold_rt_fold_segments(
fold.entry @second seed @seed merge @merge
