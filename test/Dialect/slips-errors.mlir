// The slips that people make in a plan get messages that say what to write.
// RUN: segfold-opt %s --split-input-file --verify-diagnostics

fold.plan @p(%v: !fold.lane<si32>, %m: !fold.mask, %rows: !fold.extent) {
  // expected-error @below {{expected no value for 'count'; to take only some rows, use 'where'}}
  %s = fold.group count %v over %rows : !fold.lane<si32>
  fold.return %s : !fold.state<count>
}

// -----

fold.plan @p(%v: !fold.lane<si32>, %m: !fold.mask, %rows: !fold.extent) {
  // expected-error @below {{expected no value for 'scatter'}}
  %s = fold.group scatter %m : !fold.mask
  fold.return %s : !fold.state<count>
}

// -----

fold.plan @p(%v: !fold.lane<si32>, %m: !fold.mask, %rows: !fold.extent) {
  // expected-error @below {{expected no value for 'count'}}
  %s = fold.group count %v, %v over %rows
  fold.return %s : !fold.state<count>
}

// -----

fold.plan @p(%v: !fold.lane<si32>, %m: !fold.mask, %rows: !fold.extent) {
  %by = fold.lane %v groups 2 : !fold.lane<si32>
  // expected-error @below {{expected the clauses in the order 'by', 'where', 'over', and each once; got 'by' here}}
  %s = fold.group sum %v where %m by %by over %rows : !fold.lane<si32>
  fold.return %s : !fold.state<count>
}

// -----

fold.plan @p(%v: !fold.lane<si32>, %m: !fold.mask, %rows: !fold.extent) {
  // expected-error @below {{got 'where' here}}
  %s = fold.group count over %rows where %m
  fold.return %s : !fold.state<count>
}

// -----

fold.plan @p(%v: !fold.lane<si32>, %m: !fold.mask, %rows: !fold.extent) {
  // expected-error @below {{expected ':' and a type for each of 2 folded values, got 1 types}}
  %s = fold.group arg_min %v, %v over %rows : !fold.lane<si32>
  fold.return %s : !fold.state<count>
}

// -----

fold.plan @p(%v: !fold.lane<si32>, %m: !fold.mask, %rows: !fold.extent) {
  // expected-error @below {{expected no type, since no value is folded}}
  %s = fold.group count over %rows : !fold.state<count>
  fold.return %s : !fold.state<count>
}

// -----

// expected-error @below {{expected !fold.state<all, i1>, with the type of each folded element, got ('!fold.mask')}}
fold.plan @p(%a: !fold.state<all, !fold.mask>, %s: !fold.state<count>) {
  fold.return %s : !fold.state<count>
}

// -----

// expected-error @below {{expected !fold.state<sum, si32>, with the type of each folded element}}
fold.plan @p(%a: !fold.state<sum, !fold.lane<si32>>, %s: !fold.state<count>) {
  fold.return %s : !fold.state<count>
}

// -----

// expected-error @below {{expected a stride from 4 to 2^30 bytes, got 3}}
fold.plan @p(%a: !fold.lane<si32> stride 3, %s: !fold.state<count>) {
  fold.return %s : !fold.state<count>
}

// -----

// expected-error @below {{expected a stride from 1 to 2^30 bytes, got -8}}
fold.plan @p(%a: !fold.lane<si8> stride -8, %s: !fold.state<count>) {
  fold.return %s : !fold.state<count>
}

// -----

// expected-error @below {{expected a stride in bytes, got 0}}
fold.plan @p(%a: !fold.lane<si8> stride 0, %s: !fold.state<count>) {
  fold.return %s : !fold.state<count>
}

// -----

// expected-error @below {{expected a stride only for a lane of numbers, got '!fold.mask'}}
fold.plan @p(%a: !fold.mask stride 8, %s: !fold.state<count>) {
  fold.return %s : !fold.state<count>
}

// -----

// expected-error @below {{expected at most a stride for each argument}}
fold.plan @p(%s: !fold.state<count>) attributes {strides = array<i64: 0, 8>} {
  fold.return %s : !fold.state<count>
}

// -----

fold.plan @p(%x: f64, %s: !fold.state<count>) {
  // expected-error @below {{expected a lane of floats for an f64, got '!fold.lane<si32>'}}
  %0 = fold.splat %x : !fold.lane<si32>
  fold.return %s : !fold.state<count>
}

// -----

fold.plan @p(%v: !fold.lane<f32>, %rows: !fold.extent) {
  // expected-error @below {{expected 'runs' to fold an integer of up to 64 bits, got ('f32')}}
  %s = fold.group runs %v over %rows : !fold.lane<f32>
  fold.return %s : !fold.state<count>
}

// -----

fold.plan @p(%v: !fold.lane<si32>, %before: !fold.state<runs, si32>, %rows: !fold.extent) {
  %s = fold.group runs %v over %rows : !fold.lane<si32>
  // expected-error @below {{expected a kind that merges in any order, got 'runs'}}
  %both = fold.merge %before, %s : !fold.state<runs, si32>
  fold.return %both : !fold.state<runs, si32>
}

// -----

fold.plan @p(%s: !fold.state<runs, si32>, %rows: !fold.extent) {
  // expected-error @below {{got 'runs'; finalize its sink from the host}}
  %n = fold.finalize %s : !fold.state<runs, si32> -> !fold.lane<si64>
  %written = fold.map %n over %rows : !fold.lane<si64>
  fold.return %written : !fold.output<!fold.lane<si64>>
}

// -----

fold.plan @p(%m: !fold.mask, %rows: !fold.extent) {
  // expected-error @below {{expected ':' and a type for each of 1 folded values, got 0 types}}
  %s = fold.group any %m over %rows
  fold.return %s : !fold.state<any>
}

// -----

fold.plan @p(%t: !fold.table) {
  // expected-error @below {{expected a raw plan for 'scatter', got a table plan}}
  %s = fold.group scatter
  %hit = fold.finalize %s : !fold.state<scatter> -> !fold.mask
  fold.result "hit" = %hit : !fold.mask
}

// -----

func.func @f(%data: !llvm.ptr, %n: i64) {
  // expected-error @below {{expected a stride only for a lane or for slots, got '!fold.mask'}}
  %0 = fold.buffer %data, %n stride 8 : !fold.mask
  return
}

// -----

func.func @f(%a: !fold.state<scatter>, %b: !fold.state<count>) {
  // expected-error @below {{expected the sink of a scatter to be alone}}
  fold.seed %a, %b : !fold.state<scatter>, !fold.state<count>
  return
}

// -----

fold.plan @p(%s: !fold.state<count>, %t: !fold.state<count>) {
  // expected-warning @below {{a state is merged into one output twice, so its rows count twice}}
  %twice = fold.merge %s, %s : !fold.state<count>
  // expected-warning @below {{merged into one output twice}}
  %both = fold.merge %s, %t : !fold.state<count>
  %again = fold.merge %both, %t : !fold.state<count>
  %sound = fold.merge %t, %s : !fold.state<count>
  fold.return %twice, %again, %sound : !fold.state<count>, !fold.state<count>, !fold.state<count>
}
