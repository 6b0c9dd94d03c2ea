// Only a raw plan of scans, combines and returned sinks is outlined.
// RUN: segfold-opt %s --fold-outline --split-input-file --verify-diagnostics

// expected-error @below {{expected a raw plan; run --fold-bind first}}
fold.plan @p(%t: !fold.table) {
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  fold.result "n" = %n : !fold.lane<si64>
}

// -----

fold.plan @p(%key: !fold.lane<ui32>, %rows: !fold.extent) {
  // expected-error @below {{is not expected here; run --fold-flatten-addresses first}}
  %by = fold.lane %key groups 4 : !fold.lane<ui32>
  %n = fold.group count by %by over %rows
  fold.return %n : !fold.state<count>
}

// -----

fold.plan @p(%rows: !fold.extent) {
  // expected-error @below {{expected only scans, combines and returned sinks; run --fold-fuse-scans first}}
  %n = fold.group count over %rows
  fold.return %n : !fold.state<count>
}

// -----

fold.plan @p() {
  %returned = fold.sink : !fold.state<count>
  // expected-error @below {{expected only scans, combines and returned sinks}}
  %stray = fold.sink : !fold.state<count>
  fold.return %returned : !fold.state<count>
}
