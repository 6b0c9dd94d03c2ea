// A malformed graph of subplans gets a located error.
// RUN: segfold-opt %s --split-input-file --verify-diagnostics

fold.plan @p(%t: !fold.table) {
  // expected-error @below {{expected at least one table, and an argument for each}}
  %a = fold.subplan "a"() {
    %c = fold.group count
    %n = fold.finalize %c : !fold.state<count> -> !fold.lane<si64>
    fold.result "n" = %n : !fold.lane<si64>
  }
  fold.yield %a : !fold.table
}

// -----

fold.plan @p(%t: !fold.table) {
  %a = fold.subplan "a"(%r = %t) {
    %c = fold.group count
    %n = fold.finalize %c : !fold.state<count> -> !fold.lane<si64>
    fold.result "n" = %n : !fold.lane<si64>
  }
  // expected-error @below {{expected to be in a subplan, as the plan has some}}
  %0 = fold.constant true
  fold.yield %a : !fold.table
}

// -----

fold.plan @p(%t: !fold.table) {
  %a = fold.subplan "a"(%r = %t) {
    %c = fold.group count
    %n = fold.finalize %c : !fold.state<count> -> !fold.lane<si64>
    fold.result "n" = %n : !fold.lane<si64>
  }
  %b = fold.subplan "b"(%r = %a) {
    %c = fold.group count
    %n = fold.finalize %c : !fold.state<count> -> !fold.lane<si64>
    fold.result "n" = %n : !fold.lane<si64>
  }
  // expected-error @below {{expected to yield the last subplan}}
  fold.yield %a : !fold.table
}

// -----

fold.plan @p(%t: !fold.table) {
  %a = fold.subplan "a"(%r = %t) {
    %c = fold.group count
    %n = fold.finalize %c : !fold.state<count> -> !fold.lane<si64>
    fold.result "n" = %n : !fold.lane<si64>
  }
  // expected-error @below {{expected one of the plan's own tables}}
  %m = fold.merge_segments %a
  fold.yield %a : !fold.table
}

// -----

fold.plan @p(%t: !fold.table) {
  %a = fold.subplan "a"(%r = %t) {
    // expected-error @below {{expected to stand before the subplans}}
    %m = fold.merge_segments %r
    %c = fold.group count
    %n = fold.finalize %c : !fold.state<count> -> !fold.lane<si64>
    fold.result "n" = %n : !fold.lane<si64>
  }
  fold.yield %a : !fold.table
}

// -----

fold.plan @p(%t: !fold.table) {
  // expected-error @below {{cannot join 't', which needs the fact rows}}
  %a = fold.subplan "a"(%r = %t, %s = %t) {
    %c = fold.group count
    %n = fold.finalize %c : !fold.state<count> -> !fold.lane<si64>
    fold.result "n" = %n : !fold.lane<si64>
  }
  fold.yield %a : !fold.table
}

// -----

fold.plan @p(%t: !fold.table) {
  %a = fold.subplan "a"(%r = %t) {
    %c = fold.group count
    %n = fold.finalize %c : !fold.state<count> -> !fold.lane<si64>
    fold.result "n" = %n : !fold.lane<si64>
  }
  // expected-error @below {{cannot join 'a', which needs the fact rows}}
  %b = fold.subplan "b"(%r = %t, %s = %a) {
    %c = fold.group count
    %n = fold.finalize %c : !fold.state<count> -> !fold.lane<si64>
    fold.result "n" = %n : !fold.lane<si64>
  }
  fold.yield %b : !fold.table
}

// -----

fold.plan @p(%t: !fold.table, %u: !fold.table) {
  // expected-error @below {{expected the last subplan to come from the fact table}}
  %a = fold.subplan "a"(%r = %u) {
    %c = fold.group count
    %n = fold.finalize %c : !fold.state<count> -> !fold.lane<si64>
    fold.result "n" = %n : !fold.lane<si64>
  }
  fold.yield %a : !fold.table
}

// -----

fold.plan @p(%t: !fold.table) {
  %a = fold.subplan "a"(%r = %t) {
    %c = fold.group count
    %n = fold.finalize %c : !fold.state<count> -> !fold.lane<si64>
    fold.result "n" = %n : !fold.lane<si64>
  }
  %b = fold.subplan "b"(%r = %a) {
    // expected-error @below {{expected 'a' to have one column "m"}}
    %x = fold.column %r["m"] : !fold.lane<si64>
    fold.result "x" = %x : !fold.lane<si64>
  }
  fold.yield %b : !fold.table
}

// -----

fold.plan @p(%t: !fold.table) {
  %a = fold.subplan "a"(%r = %t) {
    %c = fold.group count
    %n = fold.finalize %c : !fold.state<count> -> !fold.lane<si64>
    fold.result "n" = %n : !fold.lane<si64>
  }
  %b = fold.subplan "b"(%r = %a) {
    // expected-error @below {{expected a result of type '!fold.lane<si64>', got '!fold.lane<si32>'}}
    %x = fold.column %r["n"] : !fold.lane<si32>
    fold.result "x" = %x : !fold.lane<si32>
  }
  fold.yield %b : !fold.table
}

// -----

fold.plan @p(%t: !fold.table) {
  %c = fold.group count
  // expected-error @below {{is not expected among the ops of a grouping}}
  fold.yield %t : !fold.table
}
