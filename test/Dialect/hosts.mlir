// What hosts lay out themselves parses, and prints as it was written.
// RUN: segfold-opt %s | segfold-opt | FileCheck %s
// RUN: segfold-opt %s --mlir-print-op-generic | segfold-opt | FileCheck %s

// CHECK: @records(%id: !fold.lane<ui32> stride 24, %arg0: !fold.lane<f32> stride 24 as "unit price", %floor: f64,
fold.plan @records(%id: !fold.lane<ui32> stride 24, %price: !fold.lane<f32> stride 24 as "unit price",
                   %floor: f64, %count: i64, %rows: !fold.extent) {
  // CHECK: fold.splat %floor : !fold.lane<f32>
  // CHECK: fold.splat %count : !fold.lane<f32>
  %low = fold.splat %floor : !fold.lane<f32>
  %high = fold.splat %count : !fold.lane<f32>
  %dear = fold.compare gt %price, %low : !fold.lane<f32>
  %by = fold.lane %id groups %count : !fold.lane<ui32>
  // CHECK: fold.group scatter by %{{.*}} where %{{.*}} over %rows{{$}}
  %hit = fold.group scatter by %by where %dear over %rows
  // CHECK: fold.group runs %id over %rows : !fold.lane<ui32>
  %ids = fold.group runs %id over %rows : !fold.lane<ui32>
  %any = fold.group any %dear over %rows : !fold.mask
  // CHECK: fold.return {{.*}} : !fold.state<scatter>, !fold.state<runs, ui32>, !fold.state<any, i1>
  fold.return %hit, %ids, %any : !fold.state<scatter>, !fold.state<runs, ui32>, !fold.state<any>
}

// A bare count may stand right before the next op's results.
// CHECK-LABEL: func.func @bare
func.func @bare(%s: !fold.state<max, si32>) {
  %n = fold.group count %v, %valid = fold.decode %s : !fold.state<max, si32> -> !fold.lane<si32>
  %m = fold.group count
  %both:2 = fold.decode %s : !fold.state<max, si32> -> !fold.lane<si32>
  return
}
