// A scan becomes a loop over tiles, whose edge words are clipped by masks.
// RUN: segfold-opt %s --fold-clip-edges --cse | FileCheck %s -DWORDS=512
// RUN: segfold-opt %s --fold-clip-edges=tile-rows=128 --cse | FileCheck %s -DWORDS=2

// CHECK-LABEL: func.func @edges(
// CHECK: %[[CUT:.*]] = arith.andi %arg1, %c63_i64
// CHECK: %[[LEAD:.*]] = arith.shli %c-1_i64, %[[CUT]]
// CHECK: %[[NEGATED:.*]] = arith.muli %arg2, %c-1_i64
// CHECK: %[[SPARE:.*]] = arith.andi %[[NEGATED]], %c63_i64
// CHECK: %[[TRAIL:.*]] = arith.shrui %c-1_i64, %[[SPARE]]
// CHECK: scf.while
// CHECK: arith.addi %{{.*}}, %c[[WORDS]]_i64
// A mask comes in whole words, so it is never copied.
// CHECK-NOT: memcpy
// CHECK: %[[FIRST:.*]] = arith.select %{{.*}}, %[[LEAD]], %c-1_i64
// CHECK: %[[LAST:.*]] = arith.select %{{.*}}, %[[TRAIL]], %c-1_i64
// CHECK: fold.tile {{.*}} clip %[[FIRST]], %[[LAST]] {
// CHECK-NEXT: fold.update
func.func @edges(%p: !llvm.ptr, %lo: i64, %hi: i64) {
  %m = fold.buffer %p, %hi : !fold.mask
  %n = fold.buffer %p, %hi : !fold.state<count>
  %rows = fold.range %lo to %hi
  fold.scan %rows {
    fold.update %n where %m : !fold.state<count>
  }
  return
}

// A lane's last word is copied to the stack, but a gather reads the original.
// CHECK-LABEL: func.func @staged(
// CHECK: %[[LANE:.*]] = fold.buffer %arg0, %arg2 : !fold.lane<si32>
// CHECK: scf.if %[[SHORT:.*]] {
// CHECK: llvm.intr.memcpy
// CHECK: %[[DATA:.*]] = arith.select %[[SHORT]], %{{.*}}, %arg0 : !llvm.ptr
// CHECK: %[[VIEW:.*]] = fold.buffer %[[DATA]]
// CHECK: fold.gather %[[LANE]][%[[VIEW]]]
func.func @staged(%p: !llvm.ptr, %lo: i64, %hi: i64) {
  %v = fold.buffer %p, %hi : !fold.lane<si32>
  %s = fold.buffer %p, %hi : !fold.state<sum, si32>
  %rows = fold.range %lo to %hi
  fold.scan %rows {
    %x = fold.gather %v[%v] : !fold.lane<si32>, !fold.lane<si32>
    fold.update %s (%x : !fold.lane<si32>) : !fold.state<sum, si32>
  }
  return
}
