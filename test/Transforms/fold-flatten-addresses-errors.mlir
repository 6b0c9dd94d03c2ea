// Addresses are flattened only in raw plans whose scans are fused.
// RUN: segfold-opt %s --fold-flatten-addresses --split-input-file --verify-diagnostics

// expected-error @below {{expected a raw plan; run --fold-bind first}}
fold.plan @p(%t: !fold.table) {
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  fold.result "n" = %n : !fold.lane<si64>
}

// -----

fold.plan @p(%rows: !fold.extent) {
  // expected-error @below {{is not expected here; run --fold-fuse-scans first}}
  %n = fold.group count over %rows
  fold.return %n : !fold.state<count>
}
