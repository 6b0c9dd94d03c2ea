// A malformed table plan gets a located error.
// RUN: segfold-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{expected only tables, got '!fold.mask'}}
fold.plan @p(%t: !fold.table, %m: !fold.mask) {
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  fold.result "n" = %n : !fold.lane<si64>
}

// -----

fold.plan @p(%t: !fold.table) {
  // expected-error @below {{expected a plan that folds its fact table}}
  %merged = fold.merge_segments %t
  %0 = fold.column %merged["x"] : !fold.mask
  fold.result "x" = %0 : !fold.mask
}

// -----

fold.plan @p(%t: !fold.table) {
  %0 = fold.column %t["x"] : !fold.mask
  // expected-error @below {{expected 'distinct' to follow an order that starts with text or bytes}}
  fold.result "x" = %0 : !fold.mask order(%0 : !fold.mask) distinct
}

// -----

fold.plan @p(%t: !fold.table) {
  %0 = fold.column %t["x"] : !fold.lane<!fold.text>
  %1 = fold.constant "a" as !fold.binary
  // expected-error @below {{expected operands of one type, got '!fold.text' and '!fold.binary'}}
  %2 = fold.call "compare"(%0, %1) : (!fold.lane<!fold.text>, !fold.lane<!fold.binary>) -> !fold.lane<si8>
  fold.result "x" = %2 : !fold.lane<si8>
}

// -----

fold.plan @p(%t: !fold.table) {
  %0 = fold.column %t["x"] : !fold.lane<si32>
  // expected-error @below {{expected the result to be a number, got '!fold.date'}}
  %1 = fold.call "try_cast"(%0) : (!fold.lane<si32>) -> !fold.lane<!fold.date>
  fold.result "x" = %1 : !fold.lane<!fold.date>
}

// -----

fold.plan @p(%t: !fold.table) {
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  // expected-error @below {{expected a raw plan, got a table plan}}
  fold.return %s : !fold.state<count>
}

// -----

fold.plan @p(%t: !fold.table) {
  // expected-error @below {{expected a raw plan, got a table plan}}
  %0 = fold.row_number
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  fold.result "n" = %n : !fold.lane<si64>
}

// -----

fold.plan @p(%t: !fold.table) {
  // expected-error @below {{expected at most 128 bits in a table plan}}
  %0 = fold.column %t["a"] : !fold.lane<si256>
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  fold.result "n" = %n : !fold.lane<si64>
}

// -----

fold.plan @p(%t: !fold.table) {
  %a = fold.column %t["a"] : !fold.lane<si32>
  // expected-error @below {{expected masks in a table plan}}
  %0 = fold.and %a, %a : !fold.lane<si32>
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  fold.result "n" = %n : !fold.lane<si64>
}

// -----

fold.plan @p(%t: !fold.table) {
  %a = fold.column %t["a"] : !fold.lane<si32>
  // expected-error @below {{expected at least 64 bits in a table plan, got 'si32'}}
  %0 = fold.add %a, %a : !fold.lane<si32>
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  fold.result "n" = %n : !fold.lane<si64>
}

// -----

fold.plan @p(%t: !fold.table, %u: !fold.table) {
  %a = fold.column %t["a"] : !fold.lane<si32>
  // expected-note @below {{the column is defined here}}
  %b = fold.column %u["b"] : !fold.lane<si32>
  // expected-error @below {{expected a column over the rows of 't', got one over the rows of 'u'}}
  %0 = fold.compare eq %a, %b : !fold.lane<si32>
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  fold.result "n" = %n : !fold.lane<si64>
}

// -----

fold.plan @p(%t: !fold.table, %u: !fold.table) {
  // expected-note @below {{the column is defined here}}
  %b = fold.column %u["b"] : !fold.lane<si32>
  // expected-error @below {{expected a column over the rows of 't', got one over the rows of 'u'}}
  %0 = fold.group sum %b : !fold.lane<si32>
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  fold.result "n" = %n : !fold.lane<si64>
}

// -----

fold.plan @p(%t: !fold.table) {
  // expected-note @below {{the column is defined here}}
  %a = fold.column %t["a"] : !fold.lane<si32>
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  // expected-error @below {{expected a column over the groups, got one over the rows of 't'}}
  fold.result "a" = %a : !fold.lane<si32>
}

// -----

fold.plan @p(%t: !fold.table, %u: !fold.table) {
  // expected-note @below {{the column is defined here}}
  %a = fold.column %t["a"] : !fold.lane<si32>
  %b = fold.column %u["b"] : !fold.lane<si32>
  %row = fold.link %a to %b : !fold.lane<si32>, !fold.lane<si32>
  // expected-error @below {{expected a column over the rows of 'u', got one over the rows of 't'}}
  %0 = fold.gather %a[%row] : !fold.lane<si32>, !fold.lane<ui32>
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  fold.result "n" = %n : !fold.lane<si64>
}

// -----

fold.plan @p(%t: !fold.table, %u: !fold.table) {
  %a = fold.column %t["a"] : !fold.lane<si32>
  %b = fold.column %u["b"] : !fold.lane<si32>
  // expected-error @below {{expected an index that 'fold.link' gave}}
  %0 = fold.gather %b[%a] : !fold.lane<si32>, !fold.lane<si32>
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  fold.result "n" = %n : !fold.lane<si64>
}

// -----

fold.plan @p(%t: !fold.table, %u: !fold.table) {
  %a = fold.column %t["a"] : !fold.lane<si32>
  %b = fold.column %u["b"] : !fold.lane<si32>
  %row = fold.link %a to %b : !fold.lane<si32>, !fold.lane<si32>
  %0 = fold.key %b : !fold.lane<si32>
  %1 = fold.pair %0, %0
  // expected-error @below {{expected one key; pair two 'fold.via' instead}}
  %2 = fold.via %row, %1 : !fold.lane<ui32>
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  fold.result "n" = %n : !fold.lane<si64>
}

// -----

fold.plan @p(%t: !fold.table, %u: !fold.table) {
  %a = fold.column %t["a"] : !fold.lane<si32>
  %b = fold.column %u["b"] : !fold.lane<si32>
  // expected-error @below {{expected a column of one table, and then one of a table that the plan lists later}}
  %0 = fold.link %b to %a : !fold.lane<si32>, !fold.lane<si32>
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  fold.result "n" = %n : !fold.lane<si64>
}

// -----

fold.plan @p(%t: !fold.table) {
  %a = fold.column %t["a"] : !fold.lane<si32>
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  // expected-error @below {{expected a column of one table, and then one of a table that the plan lists later}}
  %0 = fold.link %a to %n : !fold.lane<si32>, !fold.lane<si64>
  fold.result "n" = %n : !fold.lane<si64>
}

// -----

fold.plan @p(%t: !fold.table) {
  %a = fold.column %t["a"] : !fold.lane<si32>
  %by = fold.key %a : !fold.lane<si32>
  // expected-error @below {{expected no 'groups' in a table plan}}
  %0 = fold.pair %by, %by groups 4
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  fold.result "n" = %n : !fold.lane<si64>
}

// -----

fold.plan @p(%t: !fold.table) {
  %a = fold.column %t["a"] : !fold.lane<si32>
  %by = fold.key %a : !fold.lane<si32>
  // expected-note @below {{this fold has another}}
  %0 = fold.group count by %by
  // expected-error @below {{expected all folds of a table plan or a subplan to share one address}}
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  fold.result "n" = %n : !fold.lane<si64>
}

// -----

fold.plan @p(%t: !fold.table) {
  %a = fold.column %t["a"] : !fold.lane<si32>
  %by = fold.key %a : !fold.lane<si32>
  // expected-error @below {{expected one of the keys that the folds group by}}
  %0 = fold.label %by : !fold.lane<si32>
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  fold.result "n" = %n : !fold.lane<si64>
}

// -----

fold.plan @p(%t: !fold.table) {
  %a = fold.column %t["a"] : !fold.lane<si32>
  %by = fold.key %a : !fold.lane<si32>
  // expected-error @below {{expected a result of type '!fold.lane<si32>', got '!fold.mask'}}
  %0 = fold.label %by : !fold.mask
  %s = fold.group count by %by
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  fold.result "n" = %n : !fold.lane<si64>
}

// -----

fold.plan @p(%t: !fold.table) {
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  // expected-error @below {{expected at least one column and a name for each, got 1 and 0}}
  "fold.result"(%n) <{names = [], operandSegmentSizes = array<i32: 1, 0, 0, 0>}> : (!fold.lane<si64>) -> ()
}

// -----

fold.plan @p(%t: !fold.table) {
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  // expected-error @below {{expected at least one column and a name for each, got 0 and 0}}
  "fold.result"() <{names = [], operandSegmentSizes = array<i32: 0, 0, 0, 0>}> : () -> ()
}

// -----

fold.plan @p(%t: !fold.table) {
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  // expected-error @below {{expected a direction for each column in 'order'}}
  "fold.result"(%n, %n) <{names = ["n"], operandSegmentSizes = array<i32: 1, 0, 0, 1>}> : (!fold.lane<si64>, !fold.lane<si64>) -> ()
}

// -----

fold.plan @p(%t: !fold.table) {
  %a = fold.column %t["a"] : !fold.lane<si32>
  %0 = fold.group max %a : !fold.lane<si32>
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  // expected-error @below {{expected 'groups' to be a count, got '!fold.state<max, si32>'}}
  fold.result "n" = %n : !fold.lane<si64> groups %0 : !fold.state<max, si32>
}

// -----

fold.plan @p(%t: !fold.table) {
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  // expected-error @below {{attribute 'limit' failed to satisfy constraint}}
  fold.result "n" = %n : !fold.lane<si64> limit -1
}

// -----

fold.plan @p(%t: !fold.table) {
  %s = fold.group count
  %n = fold.finalize %s : !fold.state<count> -> !fold.lane<si64>
  // expected-error @below {{expected string}}
  fold.result n = %n : !fold.lane<si64>
}

// -----

fold.plan @p(%t: !fold.table) {
  %a = fold.column %t["a"] : !fold.lane<si32>
  %by = fold.key %a : !fold.lane<si32>
  %unused = fold.group count by %by
  %label = fold.label %by : !fold.lane<si32>
  // expected-error @below {{expected to use a fold, if only as 'groups'}}
  fold.result "a" = %label : !fold.lane<si32>
}
