// Each feature of the target has its effect, whatever the width.
// RUN: segfold-opt %s --fold-to-llvm=target=128 | FileCheck %s --check-prefix=PLAIN \
// RUN:   --implicit-check-not=masked.gather --implicit-check-not=vector.compress --implicit-check-not=prefer-vector-width
// RUN: segfold-opt %s --fold-to-llvm=target=128+gather | FileCheck %s --check-prefix=GATHER
// RUN: segfold-opt %s --fold-to-llvm=target=128+compress | FileCheck %s --check-prefix=COMPRESS
// RUN: segfold-opt %s --fold-to-llvm=target=1024+throttles | FileCheck %s --check-prefix=THROTTLES

// PLAIN: llvm.func @p.accumulate
// GATHER: llvm.intr.masked.gather
// COMPRESS: llvm.experimental.vector.compress
// THROTTLES: ["prefer-vector-width", "512"]
fold.plan @p(%k: !fold.lane<ui32>, %far: !fold.lane<ui32>, %m: !fold.mask, %rows: !fold.extent) {
  %near = fold.lane %k groups 5000 : !fold.lane<ui32>
  %foreign = fold.lane %far groups 5000 : !fold.lane<ui32>
  %via = fold.via %k, %foreign : !fold.lane<ui32>
  %0 = fold.group count by %near where %m over %rows
  %1 = fold.group count by %via over %rows
  fold.return %0, %1 : !fold.state<count>, !fold.state<count>
}
