// Functions, loops, arithmetic and vectors all reach the LLVM dialect in one step.
// RUN: segfold-opt %s --convert-kernels-to-llvm | FileCheck %s

// CHECK-LABEL: llvm.func @sum(
// CHECK: llvm.shufflevector
// CHECK: llvm.cond_br
// CHECK: llvm.fadd {{.*}} : vector<8xf64>
// CHECK: llvm.intr.vector.reduce.fadd{{.*}}reassoc
func.func @sum(%x: f64, %lo: i64, %hi: i64, %step: i64) -> f64 {
  %v = vector.broadcast %x : f64 to vector<8xf64>
  %sums = scf.for %i = %lo to %hi step %step iter_args(%sum = %v) -> vector<8xf64> : i64 {
    %next = arith.addf %sum, %v : vector<8xf64>
    scf.yield %next : vector<8xf64>
  }
  %total = vector.reduction <add>, %sums : vector<8xf64> into f64
  return %total : f64
}
