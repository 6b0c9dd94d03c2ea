// A compaction prints as it was written, with and without its parted columns.
// RUN: segfold-opt %s | segfold-opt | FileCheck %s
// RUN: segfold-opt %s --mlir-print-op-generic | segfold-opt | FileCheck %s
// RUN: segfold-opt %s --canonicalize --cse | FileCheck %s

// It writes, so it stays even where its result is unused.
// CHECK-LABEL: fold.plan @compact(
fold.plan @compact(%trades: !fold.table) {
  // CHECK: fold.merge_segments %{{[a-z0-9]+}} parted_by ["sym", "ts"]
  %parted = fold.merge_segments %trades parted_by ["sym", "ts"]
  // CHECK: fold.merge_segments %{{[a-z0-9]+}}{{$}}
  %kept = fold.merge_segments %trades
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  fold.result "rows" = %n : !fold.lane<si64>
}
