// Every op that passes make prints as it was written, and parses back.
// RUN: segfold-opt %s | segfold-opt | FileCheck %s
// RUN: segfold-opt %s --mlir-print-op-generic | segfold-opt | FileCheck %s
// RUN: segfold-opt %s --emit-bytecode | segfold-opt | FileCheck %s

// CHECK-LABEL: fold.plan @columns(%v: !fold.lane<si64>, %m: !fold.mask, %s: !fold.state<max, si64>) {
fold.plan @columns(%v: !fold.lane<si64>, %m: !fold.mask, %s: !fold.state<max, si64>) {
  // CHECK-NEXT: %0 = fold.overflow_if %v, %m : !fold.lane<si64>
  %0 = fold.overflow_if %v, %m : !fold.lane<si64>
  // CHECK-NEXT: %1 = fold.overflowed %0 : !fold.lane<si64>
  %1 = fold.overflowed %0 : !fold.lane<si64>
  // CHECK-NEXT: %2 = fold.overflowed %1
  %2 = fold.overflowed %1
  // CHECK-NEXT: %3 = fold.length %v : !fold.lane<si64>
  %3 = fold.length %v : !fold.lane<si64>
  // CHECK-NEXT: %result, %valid = fold.decode %s : !fold.state<max, si64> -> !fold.lane<si64>
  %result, %valid = fold.decode %s : !fold.state<max, si64> -> !fold.lane<si64>
  // CHECK-NEXT: %4 = fold.sink : !fold.state<count>
  %4 = fold.sink : !fold.state<count>
  // CHECK-NEXT: fold.return %4 : !fold.state<count>
  fold.return %4 : !fold.state<count>
}

// CHECK-LABEL: func.func @sinks(
func.func @sinks(%arg0: !llvm.ptr, %arg1: i64) {
  // CHECK-NEXT: %0 = fold.buffer %arg0, %arg1 : !fold.state<count>
  %0 = fold.buffer %arg0, %arg1 : !fold.state<count>
  // CHECK-NEXT: %1 = fold.buffer %arg0, %arg1 stride 16 : !fold.state<sum, si32>
  %1 = fold.buffer %arg0, %arg1 stride 16 : !fold.state<sum, si32>
  // CHECK-NEXT: fold.seed %0, %1 : !fold.state<count>, !fold.state<sum, si32>
  fold.seed %0, %1 : !fold.state<count>, !fold.state<sum, si32>
  // CHECK-NEXT: fold.combine %0 into %0 : !fold.state<count>
  fold.combine %0 into %0 : !fold.state<count>
  // CHECK-NEXT: fold.combine %0, %1 into %0, %1 through %arg0 : !fold.state<count>, !fold.state<sum, si32>
  fold.combine %0, %1 into %0, %1 through %arg0 : !fold.state<count>, !fold.state<sum, si32>
  // CHECK-NEXT: return
  return
}

// CHECK-LABEL: func.func @traversals(
func.func @traversals(%arg0: !llvm.ptr, %arg1: i64, %arg2: !fold.state<count>, %arg3: !fold.state<sum, si32>) {
  // CHECK-NEXT: %0 = fold.buffer %arg0, %arg1 : !fold.lane<si32>
  %0 = fold.buffer %arg0, %arg1 : !fold.lane<si32>
  // CHECK-NEXT: %1 = fold.buffer %arg0, %arg1 : !fold.mask
  %1 = fold.buffer %arg0, %arg1 : !fold.mask
  // CHECK-NEXT: %2 = fold.buffer %arg0, %arg1 : !fold.output<!fold.lane<si32>>
  %2 = fold.buffer %arg0, %arg1 : !fold.output<!fold.lane<si32>>
  // CHECK-NEXT: %3 = fold.buffer %arg0, %arg1 : !fold.output<!fold.mask>
  %3 = fold.buffer %arg0, %arg1 : !fold.output<!fold.mask>
  // CHECK-NEXT: %4 = fold.range %arg1 to %arg1
  %4 = fold.range %arg1 to %arg1
  // CHECK-NEXT: fold.scan %4 {
  fold.scan %4 {
    // CHECK-NEXT: %5 = fold.lane %0 groups 4 : !fold.lane<si32>
    %5 = fold.lane %0 groups 4 : !fold.lane<si32>
    // CHECK-NEXT: fold.update %arg2 : !fold.state<count>
    fold.update %arg2 : !fold.state<count>
    // CHECK-NEXT: fold.update %arg2 by %5 : !fold.address where %1 : !fold.state<count>
    fold.update %arg2 by %5 : !fold.address where %1 : !fold.state<count>
    // CHECK-NEXT: fold.write %0 to %2 : !fold.lane<si32>
    fold.write %0 to %2 : !fold.lane<si32>
    // CHECK-NEXT: fold.write %1 to %3
    fold.write %1 to %3
  }
  // CHECK: fold.tile %arg1 to %arg1 clip %arg1, %arg1 {
  fold.tile %arg1 to %arg1 clip %arg1, %arg1 {
    // CHECK-NEXT: fold.update %arg3 (%0 : !fold.lane<si32>) by %0 : !fold.lane<si32> groups 4 where %1 using registers : !fold.state<sum, si32>
    fold.update %arg3 (%0 : !fold.lane<si32>) by %0 : !fold.lane<si32> groups 4 where %1 using registers : !fold.state<sum, si32>
    // CHECK-NEXT: fold.update %arg2 using sparse : !fold.state<count>
    fold.update %arg2 using sparse : !fold.state<count>
    // CHECK-NEXT: fold.update %arg2 using dense : !fold.state<count>
    fold.update %arg2 using dense : !fold.state<count>
    // CHECK-NEXT: fold.update %arg2 using table : !fold.state<count>
    fold.update %arg2 using table : !fold.state<count>
  }
  // CHECK: return
  return
}

// CHECK-LABEL: fold.entry @late seed @sinks merge @traversals
fold.entry @late seed @sinks merge @traversals
