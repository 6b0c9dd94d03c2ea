// Statistics need sums of their lanes, and summaries can only end a result.
// RUN: segfold-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: !fold.lane<f64>) {
  // expected-error @below {{expected 'power_sums' to fold one or two lanes, each an integer or a decimal, got ('f64')}}
  %0 = fold.group power_sums %x : !fold.lane<f64>
  return
}

// -----

func.func @f(%x: !fold.lane<f64>) {
  // expected-error @below {{expected 'moments' to fold one or two lanes, each a float}}
  %0 = fold.group moments %x, %x, %x : !fold.lane<f64>, !fold.lane<f64>, !fold.lane<f64>
  return
}

// -----

func.func @f(%s: !fold.state<moments, f64>) {
  // expected-error @below {{expected a state with one value}}
  %0 = fold.finalize %s : !fold.state<moments, f64> -> !fold.lane<f64>
  return
}

// -----

func.func @f(%s: !fold.state<moments, f64>) {
  // expected-error @below {{expected a known statistic, got "stddev"}}
  %0 = fold.statistic "stddev" %s : !fold.state<moments, f64>
  return
}

// -----

func.func @f(%s: !fold.state<power_sums, si8>) {
  // expected-error @below {{expected power sums or moments of two lanes}}
  %0 = fold.statistic "corr" %s : !fold.state<power_sums, si8>
  return
}

// -----

func.func @f(%s: !fold.state<sum, si8>) {
  // expected-error @below {{expected power sums or moments of one lane}}
  %0 = fold.statistic "var_pop" %s : !fold.state<sum, si8>
  return
}

// -----

func.func @f(%x: !fold.lane<si64>) {
  // expected-error @below {{expected a known summary, got "median"}}
  %0 = fold.summary "median"(%x, %x) : (!fold.lane<si64>, !fold.lane<si64>) -> !fold.lane<si64>
  return
}

// -----

func.func @f(%x: !fold.lane<si64>) {
  // expected-error @below {{expected 2 columns, got 1}}
  %0 = fold.summary "mode"(%x) : (!fold.lane<si64>) -> !fold.lane<si64>
  return
}

// -----

func.func @f(%x: !fold.lane<!fold.text>, %n: !fold.lane<si64>) {
  // expected-error @below {{expected a number or a time, got '!fold.text'}}
  %0 = fold.summary "quantile_cont"(%x, %n) at 0.5 : (!fold.lane<!fold.text>, !fold.lane<si64>) -> !fold.lane<!fold.text>
  return
}

// -----

func.func @f(%x: !fold.lane<f64>) {
  // expected-error @below {{expected an integer, got 'f64'}}
  %0 = fold.summary "mode"(%x, %x) : (!fold.lane<f64>, !fold.lane<f64>) -> !fold.lane<f64>
  return
}

// -----

func.func @f(%x: !fold.lane<si64>) {
  // expected-error @below {{expected 'at' a fraction from -1 to 1}}
  %0 = fold.summary "quantile_disc"(%x, %x) at 1.5 : (!fold.lane<si64>, !fold.lane<si64>) -> !fold.lane<si64>
  return
}

// -----

func.func @f(%x: !fold.lane<si64>) {
  // expected-error @below {{expected 'at' a fraction from -1 to 1}}
  %0 = fold.summary "quantile_disc"(%x, %x) : (!fold.lane<si64>, !fold.lane<si64>) -> !fold.lane<si64>
  return
}

// -----

func.func @f(%x: !fold.lane<si64>) {
  // expected-error @below {{and for nothing else}}
  %0 = fold.summary "mode"(%x, %x) at 0.5 : (!fold.lane<si64>, !fold.lane<si64>) -> !fold.lane<si64>
  return
}

// -----

func.func @f(%x: !fold.lane<si64>) {
  // expected-error @below {{expected a result of 'f64', got 'si64'}}
  %0 = fold.summary "quantile_cont"(%x, %x) at 0.5 : (!fold.lane<si64>, !fold.lane<si64>) -> !fold.lane<si64>
  return
}

// -----

fold.plan @p(%t: !fold.table) {
  %x = fold.column %t["x"] : !fold.lane<si64>
  %y = fold.column %t["y"] : !fold.lane<si64>
  // expected-error @below {{expected only 'fold.result' to use it}}
  %0 = fold.summary "mode"(%x, %y) : (!fold.lane<si64>, !fold.lane<si64>) -> !fold.lane<si64>
  %1 = fold.add %0, %0 : !fold.lane<si64>
  fold.result "a" = %1 : !fold.lane<si64>
}

// -----

fold.plan @p(%t: !fold.table) {
  %x = fold.column %t["x"] : !fold.lane<si64>
  %y = fold.column %t["y"] : !fold.lane<si64>
  // expected-error @below {{expected a result with no order and no cut}}
  %0 = fold.summary "mode"(%x, %y) : (!fold.lane<si64>, !fold.lane<si64>) -> !fold.lane<si64>
  fold.result "a" = %0 : !fold.lane<si64> limit 1
}

// -----

fold.plan @p(%t: !fold.table) {
  %x = fold.column %t["x"] : !fold.lane<si64>
  %y = fold.column %t["y"] : !fold.lane<si64>
  // expected-error @below {{expected all summaries of a result to have one first operand}}
  %0 = fold.summary "mode"(%x, %y) : (!fold.lane<si64>, !fold.lane<si64>) -> !fold.lane<si64>
  %1 = fold.summary "mode"(%y, %x) : (!fold.lane<si64>, !fold.lane<si64>) -> !fold.lane<si64>
  fold.result "a" = %0 : !fold.lane<si64>, "b" = %1 : !fold.lane<si64>
}
