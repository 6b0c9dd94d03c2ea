// Nulls are expanded only in raw plans.
// RUN: segfold-opt %s --fold-expand-nulls --split-input-file --verify-diagnostics

// expected-error @below {{expected a raw plan; run --fold-bind first}}
fold.plan @p(%t: !fold.table) {
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  fold.result "n" = %n : !fold.lane<si64>
}
