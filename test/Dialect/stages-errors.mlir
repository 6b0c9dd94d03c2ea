// A malformed stage gets a located error.
// RUN: segfold-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{expected states and then columns, got '!fold.state<count>'}}
fold.stage @s(%m: !fold.mask, %s: !fold.state<count>) {
  fold.yield %m : !fold.mask
}

// -----

fold.stage @s(%m: !fold.mask) {
  // expected-error @below {{is not expected in a stage}}
  %k = fold.key %m : !fold.mask
  fold.yield %m : !fold.mask
}

// -----

fold.stage @s() {
  %s = fold.group count
  // expected-error @below {{expected the state to be an argument of the stage}}
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  fold.yield %n : !fold.lane<si64>
}

// -----

// expected-error @below {{expected a scan to take no states, and yield only those}}
fold.stage @s(%m: !fold.mask) {
  %s = fold.group count
  fold.yield %s, %m : !fold.state<count>, !fold.mask
}

// -----

// expected-error @below {{expected keys and folds only in a scan}}
fold.stage @s(%m: !fold.mask) attributes {keys = 1} {
  fold.yield %m : !fold.mask
}

// -----

// expected-error @below {{expected an output or a check}}
fold.stage @s() {
  fold.yield
}

// -----

fold.stage @s(%m: !fold.mask) {
  fold.yield %m : !fold.mask
}
fold.plan @p(%t: !fold.table) {
  // expected-error @below {{expected @s to be a stage of these types}}
  %m = fold.run @s() over %t : () -> !fold.mask
  fold.result "m" = %m : !fold.mask
}

// -----

// expected-error @+1 {{expected each argument after the columns to be the number of one 'fold.literal'}}
fold.stage @p(%literal0: i64, %x: !fold.lane<si64>) {
  %0 = fold.literal %literal0 : !fold.lane<si64>
  fold.yield %x : !fold.lane<si64>
}
