// Clipping needs a valid tile width, and both ends of the extent.
// RUN: segfold-opt %s --fold-clip-edges --verify-diagnostics
// RUN: not segfold-opt %s --fold-clip-edges=tile-rows=0 2>&1 | FileCheck %s -DROWS=0
// RUN: not segfold-opt %s --fold-clip-edges=tile-rows=100 2>&1 | FileCheck %s -DROWS=100
// RUN: not segfold-opt %s --fold-clip-edges=tile-rows=32832 2>&1 | FileCheck %s -DROWS=32832

// CHECK: error: expected tiles of a multiple of 64 rows, up to 32768, got [[ROWS]]

fold.plan @p(%rows: !fold.extent) {
  %n = fold.sink : !fold.state<count>
  // expected-error @below {{expected a 'fold.range'; run --fold-outline first}}
  fold.scan %rows {
    fold.update %n : !fold.state<count>
  }
  fold.return %n : !fold.state<count>
}
