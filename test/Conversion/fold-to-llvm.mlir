// The pipeline leaves only the LLVM dialect, and the IR verifies after each pass.
// DEFINE: %{check} = FileCheck %s --implicit-check-not="{{(fold|arith|scf|func)\.|unrealized}}"
// RUN: segfold-opt %s --verify-each --fold-to-llvm | %{check}
// RUN: segfold-opt %s --verify-each --fold-to-llvm="strategy=sparse" | %{check}
// RUN: segfold-opt %s --verify-each --fold-to-llvm="strategy=dense" | %{check}
// RUN: segfold-opt %s --verify-each --fold-to-llvm="strategy=table" | %{check}
// RUN: segfold-opt %s --verify-each --fold-to-llvm="strategy=registers" | %{check}
// RUN: segfold-opt %s --verify-each --fold-to-llvm="tile-rows=64 vector-bits=512" | %{check}
// RUN: segfold-opt %s --verify-each --fold-to-llvm="vector-bits=128" | %{check}

// The options reach their passes.
// RUN: segfold-opt %s --fold-to-llvm="tile-rows=64 vector-bits=512 strategy=table" \
// RUN:   --dump-pass-pipeline 2>&1 | FileCheck %s --check-prefix=OPTIONS
// OPTIONS: fold-clip-edges{tile-rows=64}
// OPTIONS: fold-choose-strategy{remarks=false strategy=table target=256 vector-bits=512}

// CHECK: llvm.func @raw.accumulate(%frame: !llvm.ptr)
// CHECK: llvm.func @raw.seed.0(
// CHECK: llvm.func @raw.merge.0(
// CHECK: llvm.func @raw.merge.4(
fold.plan @raw(%key: !fold.lane<ui8>, %fk: !fold.lane<ui32>, %foreign: !fold.lane<si16>,
               %v: !fold.lane<si32>, %missing: !fold.mask, %rows: !fold.extent) {
  %x = fold.null_if %v, %missing : !fold.lane<si32>
  %near = fold.lane %key groups 2 : !fold.lane<ui8>
  %far = fold.lane %foreign groups 3 : !fold.lane<si16>
  %via = fold.via %fk, %far : !fold.lane<ui32>
  %pair = fold.pair %near, %via
  %0 = fold.group count by %pair over %rows
  %1 = fold.group sum %x by %near over %rows : !fold.lane<si32>
  %2 = fold.group sum_sym %x by %via over %rows : !fold.lane<si32>
  %3 = fold.group min %x by %pair over %rows : !fold.lane<si32>
  %4 = fold.group max %x over %rows : !fold.lane<si32>
  %5 = fold.keep %missing over %rows
  %6 = fold.map %x over %rows : !fold.lane<si32>
  fold.return %0, %1, %2, %3, %4, %5, %6 : !fold.state<count>, !fold.state<sum, si32>,
      !fold.state<sum_sym, si32>, !fold.state<min, si32>, !fold.state<max, si32>,
      !fold.output<!fold.mask>, !fold.output<!fold.lane<si32>>
}

// CHECK: llvm.func @constants.accumulate(
fold.plan @constants(%unused: !fold.lane<f32>, %k: i64, %rows: !fold.extent) {
  %one = fold.constant 1 : si64
  %yes = fold.constant true
  %by = fold.lane %one groups 2 : !fold.lane<si64>
  %s = fold.group sum_sym %one by %by where %yes over %rows : !fold.lane<si64>
  %kept = fold.keep %yes over %rows
  fold.return %s, %s, %kept, %kept : !fold.state<sum_sym, si64>, !fold.state<sum_sym, si64>,
      !fold.output<!fold.mask>, !fold.output<!fold.mask>
}

// CHECK: llvm.func @no_extent.accumulate(
fold.plan @no_extent(%s: !fold.state<sum, f64>) {
  %doubled = fold.merge %s, %s : !fold.state<sum, f64>
  fold.return %doubled : !fold.state<sum, f64>
}

// CHECK: llvm.func @table.stage.0.accumulate(
// CHECK: llvm.func @table.stage.1.accumulate(
// CHECK: llvm.func @table.seed(
// CHECK: llvm.func @table.merge(
// CHECK: llvm.func @table(%arg0: !llvm.ptr) -> i32
// CHECK: llvm.call @segfold_rt_fold_segments(
fold.plan @table(%flights: !fold.table, %airlines: !fold.table) {
  %carrier = fold.column %flights["carrier"] : !fold.lane<!fold.text>
  %delay = fold.column %flights["delay"] : !fold.lane<si64>
  %code = fold.column %airlines["code"] : !fold.lane<!fold.text>
  %name = fold.column %airlines["name"] : !fold.lane<!fold.text>
  %airline = fold.link %carrier to %code : !fold.lane<!fold.text>, !fold.lane<!fold.text>
  %key = fold.key %name : !fold.lane<!fold.text>
  %by = fold.via %airline, %key : !fold.lane<ui32>
  %s = fold.group sum_sym %delay by %by : !fold.lane<si64>
  %names = fold.label %by : !fold.lane<!fold.text>
  %total = fold.finalize %s : !fold.state<sum_sym, si64> -> !fold.lane<si64>
  fold.result "name" = %names : !fold.lane<!fold.text>, "total" = %total : !fold.lane<si64>
}

// A constant K lets a table plan's scan use every strategy.
// CHECK: llvm.func @shaped.stage.0.accumulate(
fold.plan @shaped(%t: !fold.table) attributes {
    shape = #fold.shape<stage 0, groups 4 [<values = si64, null_values = true>, <values = ui8>]>} {
  %origin = fold.column %t["origin"] : !fold.lane<!fold.text>
  %delay = fold.column %t["delay"] : !fold.lane<si64>
  %by = fold.key %origin : !fold.lane<!fold.text>
  %s = fold.group sum_sym %delay by %by : !fold.lane<si64>
  %total = fold.finalize %s : !fold.state<sum_sym, si64> -> !fold.lane<si128>
  fold.result "total" = %total : !fold.lane<si128>
}
