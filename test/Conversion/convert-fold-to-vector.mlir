// Seeds, merges and tiles become loops, over vectors where the layout allows.
// RUN: segfold-opt %s --convert-fold-to-vector | FileCheck %s --implicit-check-not=fold.

// CHECK-LABEL: func.func @seed(
// CHECK: arith.constant dense<9223372036854775807> : vector<8xi64>
// CHECK: llvm.store {{.*}} : vector<8xi64>
// CHECK: arith.constant 9223372036854775807 : i64
// CHECK: llvm.store {{.*}} : i64
func.func @seed(%p: !llvm.ptr, %k: i64) {
  %s = fold.buffer %p, %k : !fold.state<min, si32>
  fold.seed %s : !fold.state<min, si32>
  return
}

// CHECK-LABEL: func.func @seed_records(
// CHECK-NOT: vector<
// CHECK: arith.muli %{{.*}}, %c24_i64
// CHECK-NOT: vector<
func.func @seed_records(%p: !llvm.ptr, %k: i64) {
  %s = fold.buffer %p, %k stride 24 : !fold.state<count>
  fold.seed %s : !fold.state<count>
  return
}

// With no map the merge takes vectors, and then the rest; with one, single slots.
// CHECK-LABEL: func.func @merge(
// CHECK: scf.if
// CHECK: arith.minsi {{.*}} : vector<8xi64>
// CHECK: arith.minsi {{.*}} : i64
// CHECK: else
// CHECK: llvm.load {{.*}} -> i32
// CHECK: arith.minsi {{.*}} : i64
func.func @merge(%p: !llvm.ptr, %q: !llvm.ptr, %map: !llvm.ptr, %k: i64) {
  %a = fold.buffer %p, %k : !fold.state<min, si32>
  %b = fold.buffer %q, %k : !fold.state<min, si32>
  fold.combine %a into %b through %map : !fold.state<min, si32>
  return
}

// An empty side is never added.
// CHECK-LABEL: func.func @merge_sum_sym(
// CHECK: %[[LHS:.*]] = llvm.load {{.*}} -> vector<8xi64>
// CHECK: %[[RHS:.*]] = llvm.load {{.*}} -> vector<8xi64>
// CHECK: %[[HAS_LHS:.*]] = arith.cmpi ne, %[[LHS]]
// CHECK: %[[BASE:.*]] = arith.select %[[HAS_LHS]], %[[LHS]]
// CHECK: %[[SUM:.*]] = arith.addi %[[BASE]], %[[RHS]]
// CHECK: %[[HAS_RHS:.*]] = arith.cmpi ne, %[[RHS]]
// CHECK: arith.select %[[HAS_RHS]], %[[SUM]], %[[LHS]]
func.func @merge_sum_sym(%p: !llvm.ptr, %q: !llvm.ptr, %k: i64) {
  %a = fold.buffer %p, %k : !fold.state<sum_sym, si32>
  %b = fold.buffer %q, %k : !fold.state<sum_sym, si32>
  fold.combine %a into %b : !fold.state<sum_sym, si32>
  return
}

// An unkeyed count takes a word of the filter at once, and visits no row.
// CHECK-LABEL: func.func @count(
// CHECK: arith.cmpi slt, {{.*}} : vector<64xi32>
// CHECK: llvm.intr.ctpop
// CHECK-NOT: llvm.intr.cttz
func.func @count(%p: !llvm.ptr, %i: i64) {
  %v = fold.buffer %p, %i : !fold.lane<si32>
  %n = fold.buffer %p, %i : !fold.state<count>
  fold.tile %i to %i clip %i, %i {
    %zero = fold.constant 0 : si32
    %negative = fold.compare lt %v, %zero : !fold.lane<si32>
    fold.update %n groups 1 where %negative using dense : !fold.state<count>
  }
  return
}

// Only the word that an extent cuts is written atomically.
// CHECK-LABEL: func.func @keep(
// CHECK: scf.for
// CHECK: scf.for
// CHECK: scf.if
// CHECK-NEXT: llvm.store
// CHECK-NEXT: else
// CHECK: llvm.atomicrmw _and
// CHECK: llvm.atomicrmw _or
func.func @keep(%p: !llvm.ptr, %i: i64) {
  %m = fold.buffer %p, %i : !fold.mask
  %out = fold.buffer %p, %i : !fold.output<!fold.mask>
  fold.tile %i to %i clip %i, %i {
    fold.write %m to %out
  }
  return
}

// CHECK-LABEL: func.func @registers(
// CHECK-COUNT-3: arith.maxsi {{.*}} : vector<8xi64>
// CHECK-COUNT-3: vector.reduction <maxsi>
func.func @registers(%p: !llvm.ptr, %i: i64) {
  %v = fold.buffer %p, %i : !fold.lane<si32>
  %s = fold.buffer %p, %i : !fold.state<max, si32>
  fold.tile %i to %i clip %i, %i {
    fold.update %s (%v : !fold.lane<si32>) by %v : !fold.lane<si32> groups 3 using registers : !fold.state<max, si32>
  }
  return
}

// A lone partial result takes four registers, which do not wait for each other.
// CHECK-LABEL: func.func @lone_register(
// CHECK: arith.addi {{.*}} : vector<32xi64>
// CHECK: vector.reduction <add>, {{.*}} : vector<32xi64>
func.func @lone_register(%p: !llvm.ptr, %i: i64) {
  %v = fold.buffer %p, %i : !fold.lane<si32>
  %s = fold.buffer %p, %i : !fold.state<sum, si32>
  fold.tile %i to %i clip %i, %i {
    fold.update %s (%v : !fold.lane<si32>) groups 1 using registers : !fold.state<sum, si32>
  }
  return
}

// CHECK-LABEL: func.func @table(
// The table has a count and a maximum for each group, and for the keys outside.
// CHECK: llvm.alloca %c202_i64
// CHECK: arith.minui {{.*}} : vector<16xi64>
// CHECK: arith.maxsi {{.*}} : i64
func.func @table(%p: !llvm.ptr, %i: i64) {
  %v = fold.buffer %p, %i : !fold.lane<si32>
  %s = fold.buffer %p, %i : !fold.state<max, si32>
  fold.tile %i to %i clip %i, %i {
    fold.update %s (%v : !fold.lane<si32>) by %v : !fold.lane<si32> groups 100 using table : !fold.state<max, si32>
  }
  return
}

// CHECK-LABEL: func.func @dense(
// CHECK-NOT: llvm.alloca %c202_i64
// CHECK: llvm.intr.prefetch
// CHECK: arith.maxsi {{.*}} : i64
func.func @dense(%p: !llvm.ptr, %i: i64) {
  %v = fold.buffer %p, %i : !fold.lane<si32>
  %s = fold.buffer %p, %i : !fold.state<max, si32>
  fold.tile %i to %i clip %i, %i {
    fold.update %s (%v : !fold.lane<si32>) by %v : !fold.lane<si32> groups 100 using dense : !fold.state<max, si32>
  }
  return
}

// CHECK-LABEL: func.func @sparse(
// CHECK: llvm.intr.cttz
// CHECK: arith.maxsi {{.*}} : i64
// CHECK-NOT: arith.maxsi
func.func @sparse(%p: !llvm.ptr, %i: i64) {
  %v = fold.buffer %p, %i : !fold.lane<si32>
  %s = fold.buffer %p, %i : !fold.state<max, si32>
  fold.tile %i to %i clip %i, %i {
    fold.update %s (%v : !fold.lane<si32>) by %v : !fold.lane<si32> groups 100 using sparse : !fold.state<max, si32>
  }
  return
}
