// A table plan becomes a raw plan for each stage, and an entry.
// RUN: segfold-opt %s --fold-bind | FileCheck %s
// RUN: segfold-opt %s --fold-bind=entry-only | FileCheck %s --check-prefix=ENTRY

// With no shape any column may hold nulls, and K is a run-time number.
// CHECK-LABEL: fold.plan @plain.stage.0(
// CHECK-SAME: %delay: !fold.lane<si32>, %delay_valid: !fold.mask, %key0: !fold.lane<ui32>
// CHECK: fold.null_if %delay
// CHECK: %[[BY:.*]] = fold.lane %{{.*}} groups %groups
// CHECK-DAG: fold.group max %{{.*}} by %[[BY]] over %rows
// CHECK-DAG: fold.group count by %[[BY]] over %rows
// CHECK-LABEL: fold.plan @plain.stage.1(
// CHECK: fold.finalize %state{{[01]}} : !fold.state<max, si32>
// CHECK: fold.map
// CHECK: fold.keep
// CHECK-LABEL: func.func @plain.seed(
// CHECK: fold.buffer {{.*}} stride 16
// CHECK-LABEL: func.func @plain.merge(
// CHECK: fold.entry @plain seed @plain.seed merge @plain.merge
// ENTRY-NOT: fold.plan
// ENTRY: fold.entry @plain
fold.plan @plain(%t: !fold.table) {
  %origin = fold.column %t["origin"] : !fold.lane<!fold.text>
  %delay = fold.column %t["delay"] : !fold.lane<si32>
  %by = fold.key %origin : !fold.lane<!fold.text>
  %s = fold.group max %delay by %by : !fold.lane<si32>
  %worst = fold.finalize %s : !fold.state<max, si32> -> !fold.lane<si32>
  fold.result "worst" = %worst : !fold.lane<si32>
}

// A shape gives its stage alone, with its layouts and its bound on K.
// CHECK-LABEL: fold.plan @shaped.stage.0(
// CHECK-SAME: %delay_codes: !fold.lane<ui16>, %delay: !fold.lane<si16>, %key0: !fold.lane<ui8>
// CHECK: fold.gather %delay[%delay_codes]
// CHECK-NOT: fold.null_if
// CHECK: fold.lane %{{.*}} groups 4
// CHECK-NOT: @shaped
// ENTRY: fold.plan @shaped.stage.0(
fold.plan @shaped(%t: !fold.table) attributes {
    shape = #fold.shape<stage 0, groups 4 [<values = si16, codes = ui16>, <values = ui8>]>} {
  %origin = fold.column %t["origin"] : !fold.lane<!fold.text>
  %delay = fold.column %t["delay"] : !fold.lane<si32>
  %by = fold.key %origin : !fold.lane<!fold.text>
  %s = fold.group max %delay by %by : !fold.lane<si32>
  %worst = fold.finalize %s : !fold.state<max, si32> -> !fold.lane<si32>
  fold.result "worst" = %worst : !fold.lane<si32>
}

// A square that may not fit is marked, and the stage counts the marks.
// CHECK-LABEL: fold.plan @wide.stage.0(
// CHECK: fold.mul {{.*}} : !fold.lane<si128>
// CHECK: fold.overflow_if
// CHECK: %[[BAD:.*]] = fold.overflowed
// CHECK: fold.group count where %[[BAD]]
fold.plan @wide(%t: !fold.table) attributes {shape = #fold.shape<stage 0, groups 0 [<values = si64>]>} {
  %a = fold.column %t["a"] : !fold.lane<si64>
  %square = fold.mul %a, %a : !fold.lane<si64>
  %s = fold.group max %square : !fold.lane<si64>
  %most = fold.finalize %s : !fold.state<max, si64> -> !fold.lane<si64>
  fold.result "most" = %most : !fold.lane<si64>
}

// The same square of values that were measured to be small needs no mark.
// CHECK-LABEL: fold.plan @narrow.stage.0(
// CHECK-NOT: {{si128|fold.overflow_if}}
// CHECK: fold.return
fold.plan @narrow(%t: !fold.table) attributes {
    shape = #fold.shape<stage 0, groups 0 [<values = si64, fits = si16>]>} {
  %a = fold.column %t["a"] : !fold.lane<si64>
  %square = fold.mul %a, %a : !fold.lane<si64>
  %s = fold.group max %square : !fold.lane<si64>
  %most = fold.finalize %s : !fold.state<max, si64> -> !fold.lane<si64>
  fold.result "most" = %most : !fold.lane<si64>
}

// CHECK-LABEL: fold.plan @raw(%rows: !fold.extent) {
// CHECK-NEXT: fold.group count over %rows
fold.plan @raw(%rows: !fold.extent) {
  %n = fold.group count over %rows
  fold.return %n : !fold.state<count>
}
