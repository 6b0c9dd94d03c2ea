// Malformed types and attributes get a located error.
// RUN: segfold-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{expected a precision from 1 to 38 and a scale no greater, got 0 and 0}}
func.func private @f(!fold.decimal<0, 0>)

// -----

// expected-error @below {{got 39 and 0}}
func.func private @f(!fold.decimal<39, 0>)

// -----

// expected-error @below {{got 4 and 5}}
func.func private @f(!fold.decimal<4, 5>)

// -----

// expected-error @below {{expected a lane of integers such as si32 or ui8, f32, f64, decimals, times, text or bytes, got 'i32'}}
func.func private @f(!fold.lane<i32>)

// -----

// expected-error @below {{text or bytes, got 'si4'}}
func.func private @f(!fold.lane<si4>)

// -----

// expected-error @below {{text or bytes, got 'si24'}}
func.func private @f(!fold.lane<si24>)

// -----

// expected-error @below {{text or bytes, got 'ui128'}}
func.func private @f(!fold.lane<ui128>)

// -----

// expected-error @below {{text or bytes, got 'si512'}}
func.func private @f(!fold.lane<si512>)

// -----

// expected-error @below {{text or bytes, got 'f16'}}
func.func private @f(!fold.lane<f16>)

// -----

// expected-error @below {{text or bytes, got '!fold.mask'}}
func.func private @f(!fold.lane<!fold.mask>)

// -----

// expected-error @below {{expected a lane or a mask, got '!fold.extent'}}
func.func private @f(!fold.output<!fold.extent>)

// -----

// expected-error @below {{expected 'count' to fold no value, got ('si32')}}
func.func private @f(!fold.state<count, si32>)

// -----

// expected-error @below {{expected !fold.state<any, i1>, with the type of each folded element, got ('si32')}}
func.func private @f(!fold.state<any, si32>)

// -----

// expected-error @below {{expected 'sum' to fold a number, got ()}}
func.func private @f(!fold.state<sum>)

// -----

// expected-error @below {{expected 'sum_sym' to fold a number, got ('!fold.date')}}
func.func private @f(!fold.state<sum_sym, !fold.date>)

// -----

// expected-error @below {{a number, got ('si256')}}
func.func private @f(!fold.state<sum, si256>)

// -----

// expected-error @below {{expected 'min' to fold a number or a time, got ('i1')}}
func.func private @f(!fold.state<min, i1>)

// -----

// expected-error @below {{expected 'max' to fold a number or a time, got ('!fold.text')}}
func.func private @f(!fold.state<max, !fold.text>)

// -----

// expected-error @below {{expected 'arg_min' to fold a payload and one or two columns to order by, got ('si32')}}
func.func private @f(!fold.state<arg_min, si32>)

// -----

// expected-error @below {{expected 'arg_max' to fold a payload and one or two columns}}
func.func private @f(!fold.state<arg_max, f32, f32, f32, f32>)

// -----

// expected-error @below {{expected integers, floats or bits, got 'i32'}}
func.func private @f() attributes {a = #fold.input<values = i32>}

// -----

// expected-error @below {{expected 'fits' and 'values' to be integer types}}
func.func private @f() attributes {a = #fold.input<values = f32, fits = si8>}

// -----

// expected-error @below {{expected 'fits' and 'values' to be integer types}}
func.func private @f() attributes {a = #fold.input<fits = si8>}

// -----

// expected-error @below {{expected 'codes' to be an integer type}}
func.func private @f() attributes {a = #fold.input<codes = i8>}

// -----

// expected-error @below {{expected 'codes' to be an integer type}}
func.func private @f() attributes {a = #fold.input<null_codes = true>}
