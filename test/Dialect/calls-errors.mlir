// A call must have its function's signature, and sets must be of keys.
// RUN: segfold-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: !fold.lane<!fold.date>) {
  // expected-error @below {{expected a known function, got "yeah"}}
  %0 = fold.call "yeah"(%x) : (!fold.lane<!fold.date>) -> !fold.lane<si64>
  return
}

// -----

func.func @f(%x: !fold.lane<!fold.text>) {
  // expected-error @below {{expected 1 columns and 1 literals, got 1 and 0}}
  %0 = fold.call "like"(%x) : (!fold.lane<!fold.text>) -> !fold.mask
  return
}

// -----

func.func @f(%x: !fold.lane<!fold.text>) {
  // expected-error @below {{expected a date or a timestamp, got '!fold.text'}}
  %0 = fold.call "year"(%x) : (!fold.lane<!fold.text>) -> !fold.lane<si64>
  return
}

// -----

func.func @f(%x: !fold.lane<!fold.text>) {
  // expected-error @below {{expected a string, got 1}}
  %0 = fold.call "like"(%x) [1] : (!fold.lane<!fold.text>) -> !fold.mask
  return
}

// -----

func.func @f(%x: !fold.lane<si64>) {
  // expected-error @below {{expected a number of type 'si64', got "a"}}
  %0 = fold.call "in"(%x) ["a"] : (!fold.lane<si64>) -> !fold.mask
  return
}

// -----

func.func @f(%x: !fold.lane<!fold.date>) {
  // expected-error @below {{expected an integer of 32 bits, got 4294967296}}
  %0 = fold.call "add_months"(%x) [4294967296] : (!fold.lane<!fold.date>) -> !fold.lane<!fold.date>
  return
}

// -----

func.func @f(%x: !fold.lane<!fold.date>) {
  // expected-error @below {{expected a positive integer of 32 bits, got 0}}
  %0 = fold.call "floor_time"(%x) [0, "day"] : (!fold.lane<!fold.date>) -> !fold.lane<!fold.date>
  return
}

// -----

func.func @f(%x: !fold.lane<!fold.date>) {
  // expected-error @below {{expected one of the units year quarter}}
  %0 = fold.call "floor_time"(%x) [1, "eon"] : (!fold.lane<!fold.date>) -> !fold.lane<!fold.date>
  return
}

// -----

func.func @f(%x: !fold.lane<!fold.date>) {
  // expected-error @below {{expected a result of 'si64', got '!fold.date'}}
  %0 = fold.call "year"(%x) : (!fold.lane<!fold.date>) -> !fold.lane<!fold.date>
  return
}

// -----

func.func @f(%x: !fold.lane<si32>) {
  // expected-error @below {{expected integers of at least 64 bits, got 'si32'}}
  %0 = fold.call "abs"(%x) : (!fold.lane<si32>) -> !fold.lane<si32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{expected from 1 to 4096 sets, got 0}}
  %0 = fold.sets []
  return
}

// -----

func.func @f(%x: !fold.lane<si64>) {
  %k = fold.key %x : !fold.lane<si64>
  // expected-error @below {{expected positions below 1, got 1}}
  %0 = fold.sets %k [[0], [1]]
  return
}

// -----

func.func @f(%x: !fold.lane<si64>) {
  %k = fold.key %x : !fold.lane<si64>
  %p = fold.pair %k, %k
  // expected-error @below {{expected keys that 'fold.key' or 'fold.via' gave}}
  %0 = fold.sets %p [[0]]
  return
}

// -----

func.func @f(%x: !fold.lane<si64>) {
  %k = fold.key %x : !fold.lane<si64>
  // expected-error @below {{expected only folds and labels to use it}}
  %0 = fold.sets %k [[0]]
  %1 = fold.pair %0, %k
  return
}
