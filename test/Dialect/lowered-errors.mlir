// A malformed lowered op gets a located error.
// RUN: segfold-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: !fold.state<any, i1>) {
  // expected-error @below {{expected a result of type '!fold.mask', got '!fold.lane<si64>'}}
  %0, %1 = fold.decode %a : !fold.state<any, i1> -> !fold.lane<si64>
  return
}

// -----

// expected-error @below {{expected at least one sink}}
"fold.seed"() : () -> ()

// -----

// expected-error @below {{expected as many sinks as states, of the same types}}
"fold.combine"() <{operandSegmentSizes = array<i32: 0, 0, 0>}> : () -> ()

// -----

func.func @f(%a: !fold.state<count>, %b: !fold.state<any, i1>) {
  // expected-error @below {{expected as many sinks as states, of the same types}}
  "fold.combine"(%a, %b) <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (!fold.state<count>, !fold.state<any, i1>) -> ()
  return
}

// -----

func.func @f(%s: !fold.state<sum, si32>, %a: !fold.lane<f32>, %rows: !fold.extent) {
  fold.scan %rows {
    // expected-error @below {{expected values of ('si32'), got ('f32')}}
    fold.update %s (%a : !fold.lane<f32>) : !fold.state<sum, si32>
  }
  return
}

// -----

func.func @f(%s: !fold.state<count>) {
  // expected-error @below {{expects parent op to be one of 'fold.scan, fold.tile'}}
  fold.update %s : !fold.state<count>
  return
}

// -----

func.func @f(%a: !fold.mask, %out: !fold.output<!fold.lane<f32>>, %rows: !fold.extent) {
  fold.scan %rows {
    // expected-error @below {{failed to verify that sink is the written input}}
    "fold.write"(%a, %out) : (!fold.mask, !fold.output<!fold.lane<f32>>) -> ()
  }
  return
}

// -----

func.func private @seed()
// expected-error @below {{refers to an unknown function @merge}}
fold.entry @late seed @seed merge @merge

// -----

func.func @f(%rows: !fold.extent, %s: !fold.state<max, !fold.date>, %d: !fold.lane<!fold.date>) {
  fold.scan %rows {
    // expected-error @below {{expected integers or floats, got '!fold.date'}}
    fold.update %s (%d : !fold.lane<!fold.date>) : !fold.state<max, !fold.date>
  }
  return
}

// -----

fold.plan @p(%v: !fold.lane<si32>, %rows: !fold.extent) {
  %n = fold.sink : !fold.state<count>
  fold.scan %rows {
    // expected-error @below {{expected a table plan, got a raw plan}}
    %by = fold.key %v : !fold.lane<si32>
    fold.update %n by %by : !fold.address : !fold.state<count>
  }
  fold.return %n : !fold.state<count>
}
