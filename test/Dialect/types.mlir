// Every type and attribute prints as it was written, and parses back.
// RUN: segfold-opt %s | segfold-opt | FileCheck %s
// RUN: segfold-opt %s --mlir-print-op-generic | segfold-opt | FileCheck %s

// CHECK: @integers(!fold.lane<si8>, !fold.lane<ui8>, !fold.lane<ui64>, !fold.lane<si256>)
func.func private @integers(!fold.lane<si8>, !fold.lane<ui8>, !fold.lane<ui64>, !fold.lane<si256>)

// CHECK: @floats(!fold.lane<f32>, !fold.lane<f64>)
func.func private @floats(!fold.lane<f32>, !fold.lane<f64>)

// CHECK: @decimals(!fold.decimal<1, 0>, !fold.lane<!fold.decimal<38, 38>>)
func.func private @decimals(!fold.decimal<1, 0>, !fold.lane<!fold.decimal<38, 38>>)

// CHECK: @times(!fold.date, !fold.time<s>, !fold.time<ms>, !fold.lane<!fold.time<us>>)
func.func private @times(!fold.date, !fold.time<s>, !fold.time<ms>, !fold.lane<!fold.time<us>>)

// CHECK: @timestamps(!fold.timestamp<us>, !fold.timestamp<ns, "Europe/Oslo">)
func.func private @timestamps(!fold.timestamp<us>, !fold.timestamp<ns, "Europe/Oslo">)

// CHECK: @bytes(!fold.lane<!fold.text>, !fold.lane<!fold.binary>)
func.func private @bytes(!fold.lane<!fold.text>, !fold.lane<!fold.binary>)

// CHECK: @plain(!fold.mask, !fold.extent, !fold.table, !fold.address)
func.func private @plain(!fold.mask, !fold.extent, !fold.table, !fold.address)

// CHECK: @sums(!fold.state<count>, !fold.state<sum, f32>, !fold.state<sum_sym, !fold.decimal<9, 2>>)
func.func private @sums(!fold.state<count>, !fold.state<sum, f32>, !fold.state<sum_sym, !fold.decimal<9, 2>>)

// CHECK: @extremes(!fold.state<min, !fold.date>, !fold.state<max, ui8>, !fold.state<any, i1>, !fold.state<all, i1>)
func.func private @extremes(!fold.state<min, !fold.date>, !fold.state<max, ui8>, !fold.state<any, i1>, !fold.state<all, i1>)

// CHECK: @payloads(!fold.state<arg_min, i1, f64>, !fold.state<arg_max, f64, si64, ui32>)
func.func private @payloads(!fold.state<arg_min, i1, f64>, !fold.state<arg_max, f64, si64, ui32>)

// CHECK: @outputs(!fold.output<!fold.mask>, !fold.output<!fold.lane<f32>>)
func.func private @outputs(!fold.output<!fold.mask>, !fold.output<!fold.lane<f32>>)

// CHECK-LABEL: @inputs
// CHECK-SAME: a = #fold.input<>
// CHECK-SAME: b = #fold.input<values = i1>
// CHECK-SAME: c = #fold.input<values = si64, fits = si32, null_values = true>
// CHECK-SAME: d = #fold.input<values = f64, codes = ui8, null_codes = true>
func.func private @inputs() attributes {
  a = #fold.input<>,
  b = #fold.input<values = i1, null_values = false>,
  c = #fold.input<values = si64, fits = si32, null_values = true>,
  d = #fold.input<values = f64, codes = ui8, null_codes = true>
}

// CHECK-LABEL: @shapes
// CHECK-SAME: a = #fold.shape<stage 1, groups 0>
// CHECK-SAME: b = #fold.shape<stage 0, groups 4 [<values = si32>, <>, <values = ui8>]>
func.func private @shapes() attributes {
  a = #fold.shape<stage 1, groups 0>,
  b = #fold.shape<stage 0, groups 4 [<values = si32>, <>, <values = ui8>]>
}
