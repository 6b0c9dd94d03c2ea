// Wide vectors compress the selected rows, and a lane with nulls needs no loop of its own.
// RUN: segfold-opt %s --fold-to-llvm=vector-bits=512 | FileCheck %s
// RUN: segfold-opt %s --fold-to-llvm=vector-bits=256 | FileCheck %s --check-prefix=NARROW

// The key, the value and its validity.
// CHECK-COUNT-3: llvm.call_intrinsic "llvm.experimental.vector.compress"
// NARROW-NOT: vector.compress
// NARROW: llvm.intr.cttz
// NARROW-NOT: vector.compress
fold.plan @nulls(%key: !fold.lane<ui8>, %v: !fold.lane<si32>, %valid: !fold.mask,
                 %chosen: !fold.mask, %rows: !fold.extent) {
  %missing = fold.not %valid
  %x = fold.null_if %v, %missing : !fold.lane<si32>
  %by = fold.lane %key groups 100 : !fold.lane<ui8>
  %0 = fold.group count by %by where %chosen over %rows
  %1 = fold.group sum_sym %x by %by where %chosen over %rows : !fold.lane<si32>
  fold.return %0, %1 : !fold.state<count>, !fold.state<sum_sym, si32>
}

// Fields of records are loaded for the selected rows alone.
// CHECK-NOT: vector.compress
// CHECK: llvm.func @fields.seed
fold.plan @fields(%key: !fold.lane<ui8> stride 8, %chosen: !fold.mask, %rows: !fold.extent) {
  %by = fold.lane %key groups 100 : !fold.lane<ui8>
  %0 = fold.group count by %by where %chosen over %rows
  fold.return %0 : !fold.state<count>
}
