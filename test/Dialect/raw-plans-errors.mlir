// A malformed raw plan gets a located error.
// RUN: segfold-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{region with 1 blocks}}
fold.plan @p() {}

// -----

// expected-error @below {{expects a non-empty block}}
fold.plan @p(%m: !fold.mask) {}

// -----

fold.plan @p(%m: !fold.mask) {
  // expected-error @below {{block with no terminator}}
  %0 = fold.not %m
}

// -----

// expected-error @below {{expects region #0 to have 0 or 1 blocks}}
fold.plan @p(%s: !fold.state<count>) {
  fold.return %s : !fold.state<count>
^next:
  fold.return %s : !fold.state<count>
}

// -----

// expected-error @below {{expected a name for each of 1 arguments, got 0}}
"fold.plan"() <{sym_name = "p", names = []}> ({
^entry(%s: !fold.state<count>):
  fold.return %s : !fold.state<count>
}) : () -> ()

// -----

// expected-error @below {{requires attribute 'names'}}
"fold.plan"() <{sym_name = "p"}> ({
^entry(%s: !fold.state<count>):
  fold.return %s : !fold.state<count>
}) : () -> ()

// -----

fold.plan @p() {
  // expected-error @below {{expected at least one output}}
  "fold.return"() : () -> ()
}

// -----

fold.plan @p(%m: !fold.mask) {
  // expected-error @below {{operand #0 must be variadic of raw state or written column}}
  fold.return %m : !fold.mask
}

// -----

// expected-error @below {{attribute 'record' failed to satisfy constraint}}
fold.plan @p(%s: !fold.state<count>) attributes {record = "x"} {
  fold.return %s : !fold.state<count>
}

// -----

// expected-error @below {{attribute 'shape' failed to satisfy constraint}}
fold.plan @p(%s: !fold.state<count>) attributes {shape = 3} {
  fold.return %s : !fold.state<count>
}

// -----

// expected-error @below {{expected string}}
fold.plan @p(%k: i64 as k, %s: !fold.state<count>) {
  fold.return %s : !fold.state<count>
}

// -----

// expected-error @below {{expected a lane, mask, state, extent, i64 or f64, got '!fold.address'}}
fold.plan @p(%a: !fold.address, %s: !fold.state<count>) {
  fold.return %s : !fold.state<count>
}

// -----

// expected-error @below {{expected a lane, mask, state, extent, i64 or f64, got 'i32'}}
fold.plan @p(%k: i32, %s: !fold.state<count>) {
  fold.return %s : !fold.state<count>
}

// -----

// expected-error @below {{expected integers or floats in a raw plan, got '!fold.text'}}
fold.plan @p(%a: !fold.lane<!fold.text>, %s: !fold.state<count>) {
  fold.return %s : !fold.state<count>
}

// -----

// expected-error @below {{expected integers or floats in a raw plan, got '!fold.date'}}
fold.plan @p(%a: !fold.state<min, !fold.date>, %s: !fold.state<count>) {
  fold.return %s : !fold.state<count>
}

// -----

// expected-error @below {{expected at most one extent, got 2}}
fold.plan @p(%a: !fold.extent, %b: !fold.extent, %s: !fold.state<count>) {
  fold.return %s : !fold.state<count>
}

// -----

fold.plan @p(%s: !fold.state<count>) {
  // expected-error @below {{expected integers or floats in a raw plan, got '!fold.date'}}
  %0 = fold.constant 1 : si32 as !fold.date
  fold.return %s : !fold.state<count>
}

// -----

fold.plan @p(%s: !fold.state<count>) {
  // expected-error @below {{expected only ops of the fold dialect in a plan}}
  %0 = arith.constant 4 : i64
  fold.return %s : !fold.state<count>
}

// -----

fold.plan @p(%m: !fold.mask, %s: !fold.state<count>) {
  // expected-error @below {{expected a table plan, got a raw plan}}
  %0 = fold.key %m : !fold.mask
  fold.return %s : !fold.state<count>
}

// -----

fold.plan @p(%s: !fold.state<count>) {
  // expected-error @below {{expected operands that are defined before it}}
  %0 = fold.pair %0, %0
  fold.return %s : !fold.state<count>
}

// -----

fold.plan @p(%s: !fold.state<count>) {
  // expected-error @below {{expected operands that are defined before it}}
  %0 = fold.not %1
  %1 = fold.constant true
  fold.return %s : !fold.state<count>
}

// -----

fold.plan @p(%s: !fold.state<count>) {
  // expected-error @below {{expected 'over' an extent in a raw plan}}
  %0 = fold.group count
  fold.return %s : !fold.state<count>
}

// -----

fold.plan @p(%k: !fold.lane<ui8>, %s: !fold.state<count>) {
  // expected-note @below {{it is computed here}}
  %0 = fold.not %k : !fold.lane<ui8>
  // expected-error @below {{expected the source to be an argument of the plan}}
  %1 = fold.gather %0[%k] : !fold.lane<ui8>, !fold.lane<ui8>
  fold.return %s : !fold.state<count>
}

// -----

fold.plan @p(%s: !fold.state<count>) {
  // expected-note @below {{it is computed here}}
  %0 = fold.row_number
  // expected-error @below {{expected the source to be an argument of the plan}}
  %1 = fold.length %0 : !fold.lane<ui64>
  fold.return %s : !fold.state<count>
}

// -----

fold.plan @p(%s: !fold.state<count>) {
  // expected-note @below {{it is computed here}}
  %0 = fold.merge %s, %s : !fold.state<count>
  // expected-error @below {{expected the state to be an argument of the plan}}
  %1 = fold.finalize %0 : !fold.state<count> -> !fold.lane<si64>
  fold.return %s : !fold.state<count>
}

// -----

fold.plan @p(%k: !fold.lane<ui8>, %s: !fold.state<count>) {
  // expected-note @below {{it is computed here}}
  %0 = fold.not %k : !fold.lane<ui8>
  %1 = fold.lane %0 groups 4 : !fold.lane<ui8>
  %2 = fold.lane %k groups 4 : !fold.lane<ui8>
  %3 = fold.pair %2, %1
  // expected-error @below {{expected each foreign lane to be an argument of the plan}}
  %4 = fold.via %k, %3 : !fold.lane<ui8>
  fold.return %s : !fold.state<count>
}

// -----

fold.plan @p(%k: !fold.lane<ui8>, %s: !fold.state<count>) {
  %0 = fold.lane %k groups 65537 : !fold.lane<ui8>
  // expected-error @below {{expected at most 2^32 groups, got 4295098369}}
  %1 = fold.pair %0, %0
  fold.return %s : !fold.state<count>
}

// -----

// The product is 2^64, which must not wrap to 0.
fold.plan @p(%k: !fold.lane<ui8>, %s: !fold.state<count>) {
  %0 = fold.lane %k groups 4294967296 : !fold.lane<ui8>
  // expected-error @below {{expected at most 2^32 groups}}
  %1 = fold.pair %0, %0
  fold.return %s : !fold.state<count>
}

// -----

fold.plan @p(%k: !fold.lane<ui8>, %rows: !fold.extent) {
  %by = fold.lane %k groups 4 : !fold.lane<ui8>
  %0 = fold.group count by %by over %rows
  // expected-error @below {{expected 4 groups, like the state it is merged with, got 1}}
  %1 = fold.group count over %rows
  %2 = fold.merge %0, %1 : !fold.state<count>
  fold.return %2 : !fold.state<count>
}
