// A shape that does not suit its plan is refused.
// RUN: segfold-opt %s --fold-bind --split-input-file --verify-diagnostics

// expected-error @below {{has nothing to compile for stage 9}}
fold.plan @p(%t: !fold.table) attributes {shape = #fold.shape<stage 9, groups 0>} {
  %a = fold.column %t["a"] : !fold.lane<si32>
  %by = fold.key %a : !fold.lane<si32>
  %s = fold.group max %a by %by : !fold.lane<si32>
  %most = fold.finalize %s : !fold.state<max, si32> -> !fold.lane<si32>
  fold.result "most" = %most : !fold.lane<si32>
}

// -----

// expected-error @below {{expected a shape of 2 inputs, got 3}}
fold.plan @p(%t: !fold.table) attributes {shape = #fold.shape<stage 0, groups 0 [<values = si32>, <values = ui8>, <values = ui8>]>} {
  %a = fold.column %t["a"] : !fold.lane<si32>
  %by = fold.key %a : !fold.lane<si32>
  %s = fold.group max %a by %by : !fold.lane<si32>
  %most = fold.finalize %s : !fold.state<max, si32> -> !fold.lane<si32>
  fold.result "most" = %most : !fold.lane<si32>
}

// -----

// expected-error @below {{cannot read input 0 as #fold.input<values = f64>}}
fold.plan @p(%t: !fold.table) attributes {shape = #fold.shape<stage 0, groups 0 [<values = f64>, <values = ui8>]>} {
  %a = fold.column %t["a"] : !fold.lane<si32>
  %by = fold.key %a : !fold.lane<si32>
  %s = fold.group max %a by %by : !fold.lane<si32>
  %most = fold.finalize %s : !fold.state<max, si32> -> !fold.lane<si32>
  fold.result "most" = %most : !fold.lane<si32>
}

// -----

// expected-error @below {{cannot read input 0 as #fold.input<null_values = true>}}
fold.plan @p(%t: !fold.table) attributes {shape = #fold.shape<stage 0, groups 0 [<null_values = true>, <values = ui8>]>} {
  %a = fold.column %t["a"] : !fold.lane<si32>
  %by = fold.key %a : !fold.lane<si32>
  %s = fold.group max %a by %by : !fold.lane<si32>
  %most = fold.finalize %s : !fold.state<max, si32> -> !fold.lane<si32>
  fold.result "most" = %most : !fold.lane<si32>
}

// -----

// expected-error @below {{cannot read input 1 as #fold.input<values = f32>}}
fold.plan @p(%t: !fold.table) attributes {shape = #fold.shape<stage 0, groups 0 [<values = si32>, <values = f32>]>} {
  %a = fold.column %t["a"] : !fold.lane<si32>
  %by = fold.key %a : !fold.lane<si32>
  %s = fold.group max %a by %by : !fold.lane<si32>
  %most = fold.finalize %s : !fold.state<max, si32> -> !fold.lane<si32>
  fold.result "most" = %most : !fold.lane<si32>
}

// -----

// expected-error @+1 {{expected a type that can hold each of its 1 literals, got 'f64'}}
fold.stage @p(%literal0: i64) attributes {shape = #fold.shape<stage 0, groups 0, literals f64>} {
  %0 = fold.literal %literal0 : !fold.lane<si64>
  fold.yield %0 : !fold.lane<si64>
}
