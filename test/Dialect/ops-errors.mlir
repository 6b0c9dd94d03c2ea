// An op that is malformed by itself gets a located error.
// RUN: segfold-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{expected true, false, a string, or a number with a type such as si64 or f64, got 'i64'}}
%0 = fold.constant 15

// -----

// expected-error @below {{expected a string, got 1 : si64}}
%0 = fold.constant 1 : si64 as !fold.text

// -----

// expected-error @below {{expected a number of type 'si32', got 1 : si64}}
%0 = fold.constant 1 : si64 as !fold.date

// -----

// expected-error @below {{expected a number of type 'si32', got "x"}}
%0 = fold.constant "x" : si32

// -----

// expected-error @below {{expected at most 3 digits, got -1000}}
%0 = fold.constant -1000 : si64 as !fold.decimal<3, 2>

// -----

func.func @f(%a: !fold.lane<si32>) {
  // expected-error @below {{expected one type, or three decimals, got 'si32', 'si32' and 'si64'}}
  %0 = fold.mul %a, %a : !fold.lane<si32>, !fold.lane<si32> -> !fold.lane<si64>
  return
}

// -----

func.func @f(%a: !fold.lane<!fold.decimal<9, 2>>) {
  // expected-error @below {{expected a result of scale 4, got 2}}
  %0 = fold.mul %a, %a : !fold.lane<!fold.decimal<9, 2>>
  return
}

// -----

func.func @f(%a: !fold.lane<!fold.decimal<9, 2>>) {
  // expected-error @below {{expected integers or floats; cast decimals to f64}}
  %0 = fold.div %a, %a : !fold.lane<!fold.decimal<9, 2>>
  return
}

// -----

func.func @f(%a: !fold.lane<!fold.date>) {
  // expected-error @below {{cannot convert '!fold.date' to 'f64'}}
  %0 = fold.cast %a : !fold.lane<!fold.date> to !fold.lane<f64>
  return
}

// -----

func.func @f(%a: !fold.lane<!fold.date>) {
  // expected-error @below {{cannot convert '!fold.date' to '!fold.time<s>'}}
  %0 = fold.cast %a : !fold.lane<!fold.date> to !fold.lane<!fold.time<s>>
  return
}

// -----

func.func @f(%a: !fold.lane<!fold.date>) {
  // expected-error @below {{operand #0 must be lane of numbers}}
  %0 = fold.add %a, %a : !fold.lane<!fold.date>
  return
}

// -----

func.func @f(%a: !fold.extent) {
  // expected-error @below {{operand #0 must be lane of integers or mask}}
  %0 = fold.not %a : !fold.extent
  return
}

// -----

func.func @f(%a: !fold.lane<!fold.text>) {
  // expected-error @below {{operand #0 must be lane of numbers or times}}
  %0 = fold.compare eq %a, %a : !fold.lane<!fold.text>
  return
}

// -----

func.func @f(%a: !fold.lane<f32>) {
  // expected-error @below {{operand #0 must be lane of integers}}
  %0 = fold.lane %a groups 4 : !fold.lane<f32>
  return
}

// -----

func.func @f(%a: !fold.lane<si32>) {
  // expected-error @below {{expected from 1 to 2^32 groups, got 0}}
  %0 = fold.lane %a groups 0 : !fold.lane<si32>
  return
}

// -----

func.func @f(%a: !fold.lane<si32>) {
  // expected-error @below {{expected from 1 to 2^32 groups, got 4294967297}}
  %0 = fold.lane %a groups 4294967297 : !fold.lane<si32>
  return
}

// -----

func.func @f(%a: !fold.address) {
  // expected-error @below {{expected from 1 to 2^32 groups, got -1}}
  %0 = fold.pair %a, %a groups -1
  return
}

// -----

func.func @f(%a: !fold.lane<si32>, %k: i64) {
  // expected-error @below {{expected one number of groups, got two}}
  %0 = fold.lane %a groups %k {staticGroups = 4} : !fold.lane<si32>
  return
}

// -----

func.func @f(%a: !fold.lane<si32>) {
  // expected-error @below {{expected a number of groups}}
  %0 = "fold.lane"(%a) : (!fold.lane<si32>) -> !fold.address
  return
}

// -----

func.func @f(%a: !fold.extent) {
  // expected-error @below {{expected to fold lanes or masks, got '!fold.extent'}}
  %0 = fold.group sum %a : !fold.extent
  return
}

// -----

func.func @f(%a: !fold.mask) {
  // expected-error @below {{expected 'sum' to fold a number, got ('i1')}}
  %0 = fold.group sum %a : !fold.mask
  return
}

// -----

func.func @f(%a: !fold.extent) {
  // expected-error @below {{expected 'min' to fold a number or a time, got ()}}
  %0 = fold.group min over %a
  return
}

// -----

func.func @f(%a: !fold.extent) {
  // expected-error @below {{operand count (1) does not match}}
  %0 = "fold.group"(%a) : (!fold.extent) -> !fold.state<count>
  return
}

// -----

func.func @f(%a: !fold.extent) {
  // expected-error @below {{requires attribute 'kind'}}
  %0 = "fold.group"(%a) <{operandSegmentSizes = array<i32: 0, 0, 0, 1>}> : (!fold.extent) -> !fold.state<count>
  return
}

// -----

func.func @f(%a: !fold.extent) {
  // expected-error @below {{operand #0 must be mask}}
  %0 = "fold.keep"(%a, %a) : (!fold.extent, !fold.extent) -> i32
  return
}

// -----

func.func @f(%a: !fold.extent) {
  // expected-error @below {{'input' must be lane of numbers}}
  %0 = fold.map %a over %a : !fold.extent
  return
}

// -----

// Finalized values are lanes, and have no merge.
func.func @f(%s: !fold.state<max, si32>) {
  %0 = fold.finalize %s : !fold.state<max, si32> -> !fold.lane<si32>
  // expected-error @below {{operand #0 must be raw state, but got '!fold.lane<si32>'}}
  %1 = fold.merge %0, %0 : !fold.lane<si32>
  return
}

// -----

func.func @f(%a: !fold.state<sum, si32>, %b: !fold.state<sum_sym, si32>) {
  // expected-error @below {{requires the same type for all operands and results}}
  %0 = "fold.merge"(%a, %b) : (!fold.state<sum, si32>, !fold.state<sum_sym, si32>) -> !fold.state<sum, si32>
  return
}

// -----

func.func @f(%a: !fold.output<!fold.mask>) {
  // expected-error @below {{operand #0 must be raw state}}
  %0 = fold.merge %a, %a : !fold.output<!fold.mask>
  return
}

// -----

func.func @f(%a: !fold.state<sum, si32>) {
  // expected-error @below {{expected a result of type '!fold.lane<si64>', got '!fold.lane<si32>'}}
  %0 = fold.finalize %a : !fold.state<sum, si32> -> !fold.lane<si32>
  return
}

// -----

func.func @f(%a: !fold.state<min, si32>) {
  // expected-error @below {{expected a result of type '!fold.lane<si32>', got '!fold.lane<si64>'}}
  %0 = fold.finalize %a : !fold.state<min, si32> -> !fold.lane<si64>
  return
}

// -----

func.func @f(%a: !fold.lane<si32>, %b: !fold.lane<!fold.text>) {
  // expected-error @below {{expected keys of one type, got 'si32' and '!fold.text'}}
  %0 = fold.link %a to %b : !fold.lane<si32>, !fold.lane<!fold.text>
  return
}

// -----

func.func @f(%a: !fold.lane<si32>) {
  // expected-error @below {{expected text and one string for 'like'}}
  %0 = fold.match %a like ["x"] : !fold.lane<si32>
  return
}

// -----

func.func @f(%a: !fold.lane<!fold.text>) {
  // expected-error @below {{expected text and one string for 'less'}}
  %0 = fold.match %a less [] : !fold.lane<!fold.text>
  return
}

// -----

func.func @f(%a: !fold.lane<!fold.text>) {
  // expected-error @below {{expected a string, got 1}}
  %0 = fold.match %a in ["x", 1] : !fold.lane<!fold.text>
  return
}

// -----

func.func @f(%a: !fold.lane<si32>) {
  // expected-error @below {{expected a number of type 'si32', got "x"}}
  %0 = fold.match %a in ["x"] : !fold.lane<si32>
  return
}

// -----

func.func @f(%a: !fold.lane<si32>) {
  // expected-error @below {{expected dates or timestamps, got 'si32'}}
  %0 = fold.calendar extract 1 year %a : !fold.lane<si32> -> !fold.lane<si64>
  return
}

// -----

func.func @f(%a: !fold.lane<!fold.date>) {
  // expected-error @below {{cannot extract 1 week}}
  %0 = fold.calendar extract 1 week %a : !fold.lane<!fold.date> -> !fold.lane<si64>
  return
}

// -----

func.func @f(%a: !fold.lane<!fold.date>) {
  // expected-error @below {{cannot floor 0 day}}
  %0 = fold.calendar floor 0 day %a : !fold.lane<!fold.date> -> !fold.lane<!fold.date>
  return
}

// -----

func.func @f(%a: !fold.lane<!fold.date>) {
  // expected-error @below {{cannot add 1 day}}
  %0 = fold.calendar add 1 day %a : !fold.lane<!fold.date> -> !fold.lane<!fold.date>
  return
}

// -----

func.func @f(%a: !fold.lane<!fold.date>) {
  // expected-error @below {{expected a result of 'si64', got 'si32'}}
  %0 = fold.calendar extract 1 day %a : !fold.lane<!fold.date> -> !fold.lane<si32>
  return
}
