// Scans are fused only in raw plans that have no nulls and no sinks yet.
// RUN: segfold-opt %s --fold-fuse-scans --split-input-file --verify-diagnostics

// expected-error @below {{expected a raw plan; run --fold-bind first}}
fold.plan @p(%t: !fold.table) {
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  fold.result "n" = %n : !fold.lane<si64>
}

// -----

fold.plan @p(%a: !fold.mask, %b: !fold.mask, %rows: !fold.extent) {
  // expected-error @below {{is not expected here; run --fold-expand-nulls first}}
  %m = fold.null_if %a, %b
  %n = fold.group count where %m over %rows
  fold.return %n : !fold.state<count>
}

// -----

fold.plan @p() {
  // expected-error @below {{is already lowered; expected a terminal}}
  %n = fold.sink : !fold.state<count>
  fold.return %n : !fold.state<count>
}
