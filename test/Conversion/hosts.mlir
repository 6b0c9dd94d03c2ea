// The code of strided lanes, Vias, scatters and runs.
// DEFINE: %{lower} = segfold-opt %s --fold-fuse-scans --fold-flatten-addresses --fold-outline --fold-clip-edges \
// DEFINE:   --fold-choose-strategy --convert-fold-to-vector
// RUN: %{lower} | FileCheck %s

// A vector of fields is picked from whole records, and no record is copied.
// CHECK-LABEL: func.func @fields.accumulate
// CHECK-NOT: memcpy
// CHECK: scf.if {{.*}} -> (vector<32xi32>)
// CHECK: vector.shuffle {{.*}} [0, 3, 6, 15] : vector<8xi32>, vector<8xi32>
// CHECK-NOT: memcpy
// CHECK-LABEL: func.func @fields.seed
fold.plan @fields(%v: !fold.lane<si32> stride 12, %rows: !fold.extent) {
  %s = fold.group sum %v over %rows : !fold.lane<si32>
  fold.return %s : !fold.state<sum, si32>
}

// The foreign key is tested with the filter, and a dropped group takes no branch.
// CHECK-LABEL: func.func @via.accumulate
// CHECK: arith.cmpi ule, {{.*}} : vector<64xi32>
// CHECK: %bit = "llvm.intr.cttz"
// CHECK-NOT: scf.if
// CHECK: arith.select {{.*}}, %dropped
// CHECK-LABEL: func.func @via.seed
fold.plan @via(%k: !fold.lane<ui32>, %far: !fold.lane<ui32>, %m: !fold.mask, %rows: !fold.extent) {
  %foreign = fold.lane %far groups 5000 : !fold.lane<ui32>
  %by = fold.via %k, %foreign : !fold.lane<ui32>
  %s = fold.group count by %by where %m over %rows
  fold.return %s : !fold.state<count>
}

// A row sets one bit, and sinks merge a vector of words at a time.
// CHECK-LABEL: func.func @scatter.accumulate
// CHECK: arith.ori {{.*}} : i8
// CHECK-LABEL: func.func @scatter.merge
// CHECK: arith.ori {{.*}} : vector<8xi64>
fold.plan @scatter(%k: !fold.lane<ui32>, %n: i64, %rows: !fold.extent) {
  %by = fold.lane %k groups %n : !fold.lane<ui32>
  %s = fold.group scatter by %by over %rows
  fold.return %s : !fold.state<scatter>
}

// A word of keys is compared with itself, one row on. No row waits in a list.
// CHECK-LABEL: func.func @runs.accumulate
// CHECK: vector.shuffle %k{{.*}} [0, 0, 1, 2,
// CHECK-NOT: %list
// CHECK-LABEL: func.func @runs.seed
fold.plan @runs(%k: !fold.lane<si16>, %m: !fold.mask, %rows: !fold.extent) {
  %s = fold.group runs %k where %m over %rows : !fold.lane<si16>
  fold.return %s : !fold.state<runs, si16>
}
