// One compiled plan compacts a store, and folds the result.
// RUN: rm -rf %t %t.state
// RUN: segfold append %t %S/../../docs/examples/trades.csv
// RUN: segfold append %t %S/../../docs/examples/trades.csv --split-by sym

// What only folds refuses the plan, and changes nothing.
// RUN: not segfold run %s --table trades=%t --save %t.state 2>&1 | FileCheck %s --check-prefix=FOLD
// RUN: not segfold run %s --table trades=%t --refresh %t.state 2>&1 | FileCheck %s --check-prefix=FOLD
// FOLD: InvalidPlan: only 'run' accepts a plan that holds 'fold.merge_segments'
// RUN: segfold inspect %t | FileCheck %s --check-prefix=BEFORE
// BEFORE: pending: 3 segments, 6 rows

// RUN: not segfold run %s --table trades=%S/../../docs/examples/trades.csv 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FILE
// FILE: InvalidArgument: expected the table 'trades' to be a store

// RUN: segfold run %s --table trades=%t | FileCheck %s
// CHECK: sym,volume
// CHECK-NEXT: ASH,700
// CHECK-NEXT: OAK,240
// RUN: segfold inspect %t | FileCheck %s --check-prefix=AFTER
// AFTER: partition: 6 rows, parted by sym
// AFTER-NEXT: pending: 0 segments
// RUN: ls %t/segments | FileCheck %s --allow-empty --check-prefix=DELETED
// DELETED-NOT: 0
fold.plan @volume(%trades: !fold.table) {
  %day = fold.merge_segments %trades parted_by ["sym"]
  %sym = fold.column %day["sym"] : !fold.lane<!fold.text>
  %size = fold.column %day["size"] : !fold.lane<si64>
  %by = fold.key %sym : !fold.lane<!fold.text>
  %s = fold.group sum_sym %size by %by : !fold.lane<si64>
  %name = fold.label %by : !fold.lane<!fold.text>
  %volume = fold.finalize %s : !fold.state<sum_sym, si64> -> !fold.lane<si64>
  fold.result "sym" = %name : !fold.lane<!fold.text>,
              "volume" = %volume : !fold.lane<si64>
              order(%name : !fold.lane<!fold.text>)
}
