// Remarks say which strategy each fold gets, and why. Statistics count them.
// RUN: segfold-opt %s --fold-to-llvm="target=512+masks+compress remarks" --verify-diagnostics -o /dev/null
// RUN: segfold-opt %s --fold-to-llvm="strategy=table remarks" -o /dev/null 2>&1 | FileCheck %s --check-prefix=FORCED
// RUN: segfold-opt %s --fold-to-llvm=target=512+masks+compress --mlir-pass-statistics -o /dev/null 2>&1 | FileCheck %s
// RUN: segfold-opt %s --fold-to-llvm -o /dev/null 2>&1 | count 0

// FORCED-DAG: remark: count uses 'table': the option asks for it
// FORCED-DAG: remark: arg_min uses 'dense': 'table' cannot serve it

// CHECK-DAG: 4 fold-choose-strategy {{ *}}- Updates of the sink itself
// CHECK-DAG: 2 fold-choose-strategy {{ *}}- Updates of registers
// CHECK-DAG: 1 fold-flatten-addresses {{ *}}- Foreign lanes
// CHECK-DAG: 1 fold-fuse-scans {{ *}}- Traversals
// CHECK-DAG: 7 fold-fuse-scans {{ *}}- Terminals
fold.plan @p(%k: !fold.lane<ui32>, %v: !fold.lane<si32>, %far: !fold.lane<ui8>, %n: i64, %rows: !fold.extent) {
  %few = fold.lane %k groups 4 : !fold.lane<ui32>
  %some = fold.lane %k groups 100 : !fold.lane<ui32>
  %many = fold.lane %k groups 100000 : !fold.lane<ui32>
  %given = fold.lane %k groups %n : !fold.lane<ui32>
  %foreign = fold.lane %far groups 2 : !fold.lane<ui8>
  %via = fold.via %k, %foreign : !fold.lane<ui32>
  // expected-remark @below {{count uses 'registers': there is no key}}
  %0 = fold.group count over %rows
  // expected-remark @below {{count uses 'registers': K = 4 needs 4 of the 32 that the target spares}}
  %1 = fold.group count by %few over %rows
  // expected-remark @below {{scatter uses 'table': K = 100 needs 100 registers, and the target spares 32; a row costs 1 in a table, and 2 in the sinks}}
  %2 = fold.group scatter by %some over %rows
  // expected-remark @below {{a table would crowd the cache}}
  %3 = fold.group count by %many over %rows
  // expected-remark @below {{count uses 'dense': K is not known until the call}}
  %4 = fold.group count by %given over %rows
  // expected-remark @below {{count uses 'dense': a column is costly to compute for every row}}
  %5 = fold.group count by %via over %rows
  // expected-remark @below {{arg_min uses 'dense': its slots have no partial results}}
  %6 = fold.group arg_min %k, %v over %rows : !fold.lane<ui32>, !fold.lane<si32>
  fold.return %0, %1, %2, %3, %4, %5, %6
      : !fold.state<count>, !fold.state<count>, !fold.state<scatter>, !fold.state<count>,
        !fold.state<count>, !fold.state<count>, !fold.state<arg_min, ui32, si32>
}
