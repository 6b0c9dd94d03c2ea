// Every op of raw plans prints as it was written, and parses back.
// RUN: segfold-opt %s | segfold-opt | FileCheck %s
// RUN: segfold-opt %s --mlir-print-op-generic | segfold-opt | FileCheck %s
// RUN: segfold-opt %s --emit-bytecode | segfold-opt | FileCheck %s

// CHECK-LABEL: fold.plan @sources(%n: i64, %bits: !fold.mask, %fk: !fold.lane<ui32>, %seats: !fold.lane<si32>, %rows: !fold.extent) {
fold.plan @sources(%n: i64, %bits: !fold.mask, %fk: !fold.lane<ui32>, %seats: !fold.lane<si32>, %rows: !fold.extent) {
  // CHECK-NEXT: %0 = fold.constant true
  %0 = fold.constant true
  // CHECK-NEXT: %1 = fold.constant -15 : si64
  %1 = fold.constant -15 : si64
  // CHECK-NEXT: %2 = fold.constant 18446744073709551615 : ui64
  %2 = fold.constant 18446744073709551615 : ui64
  // CHECK-NEXT: %3 = fold.constant 1.500000e+00 : f32
  %3 = fold.constant 1.500000e+00 : f32
  // CHECK-NEXT: %4 = fold.splat %n : !fold.lane<si32>
  %4 = fold.splat %n : !fold.lane<si32>
  // CHECK-NEXT: %5 = fold.row_number
  %5 = fold.row_number
  // CHECK-NEXT: %6 = fold.gather %seats[%fk] : !fold.lane<si32>, !fold.lane<ui32>
  %6 = fold.gather %seats[%fk] : !fold.lane<si32>, !fold.lane<ui32>
  // CHECK-NEXT: %7 = fold.gather %bits[%5] : !fold.mask, !fold.lane<ui64>
  %7 = fold.gather %bits[%5] : !fold.mask, !fold.lane<ui64>
  // CHECK-NEXT: %8 = fold.keep %7 over %rows
  %8 = fold.keep %7 over %rows
  // CHECK-NEXT: %9 = fold.map %6 over %rows : !fold.lane<si32>
  %9 = fold.map %6 over %rows : !fold.lane<si32>
  // CHECK-NEXT: fold.return %8, %9 : !fold.output<!fold.mask>, !fold.output<!fold.lane<si32>>
  fold.return %8, %9 : !fold.output<!fold.mask>, !fold.output<!fold.lane<si32>>
}

// CHECK-LABEL: fold.plan @arithmetic(%a: !fold.lane<si32>, %b: !fold.lane<si32>, %rows: !fold.extent) {
fold.plan @arithmetic(%a: !fold.lane<si32>, %b: !fold.lane<si32>, %rows: !fold.extent) {
  // CHECK-NEXT: %0 = fold.add %a, %b : !fold.lane<si32>
  %0 = fold.add %a, %b : !fold.lane<si32>
  // CHECK-NEXT: %1 = fold.sub %0, %b : !fold.lane<si32>
  %1 = fold.sub %0, %b : !fold.lane<si32>
  // CHECK-NEXT: %2 = fold.mul %1, %b : !fold.lane<si32>
  %2 = fold.mul %1, %b : !fold.lane<si32>
  // CHECK-NEXT: %3 = fold.div %2, %b : !fold.lane<si32>
  %3 = fold.div %2, %b : !fold.lane<si32>
  // CHECK-NEXT: %4 = fold.rem %3, %b : !fold.lane<si32>
  %4 = fold.rem %3, %b : !fold.lane<si32>
  // CHECK-NEXT: %5 = fold.shl %4, %b : !fold.lane<si32>
  %5 = fold.shl %4, %b : !fold.lane<si32>
  // CHECK-NEXT: %6 = fold.shr %5, %b : !fold.lane<si32>
  %6 = fold.shr %5, %b : !fold.lane<si32>
  // CHECK-NEXT: %7 = fold.and %6, %b : !fold.lane<si32>
  %7 = fold.and %6, %b : !fold.lane<si32>
  // CHECK-NEXT: %8 = fold.or %7, %b : !fold.lane<si32>
  %8 = fold.or %7, %b : !fold.lane<si32>
  // CHECK-NEXT: %9 = fold.xor %8, %b : !fold.lane<si32>
  %9 = fold.xor %8, %b : !fold.lane<si32>
  // CHECK-NEXT: %10 = fold.not %9 : !fold.lane<si32>
  %10 = fold.not %9 : !fold.lane<si32>
  // CHECK-NEXT: %11 = fold.cast %10 : !fold.lane<si32> to !fold.lane<f64>
  %11 = fold.cast %10 : !fold.lane<si32> to !fold.lane<f64>
  // CHECK-NEXT: %12 = fold.map %11 over %rows : !fold.lane<f64>
  %12 = fold.map %11 over %rows : !fold.lane<f64>
  // CHECK-NEXT: fold.return %12 : !fold.output<!fold.lane<f64>>
  fold.return %12 : !fold.output<!fold.lane<f64>>
}

// CHECK-LABEL: fold.plan @masks(%a: !fold.lane<f32>, %b: !fold.lane<f32>, %rows: !fold.extent) {
fold.plan @masks(%a: !fold.lane<f32>, %b: !fold.lane<f32>, %rows: !fold.extent) {
  // CHECK-NEXT: %0 = fold.compare eq %a, %b : !fold.lane<f32>
  %0 = fold.compare eq %a, %b : !fold.lane<f32>
  // CHECK-NEXT: %1 = fold.compare ne %a, %b : !fold.lane<f32>
  %1 = fold.compare ne %a, %b : !fold.lane<f32>
  // CHECK-NEXT: %2 = fold.compare lt %a, %b : !fold.lane<f32>
  %2 = fold.compare lt %a, %b : !fold.lane<f32>
  // CHECK-NEXT: %3 = fold.compare le %a, %b : !fold.lane<f32>
  %3 = fold.compare le %a, %b : !fold.lane<f32>
  // CHECK-NEXT: %4 = fold.compare gt %a, %b : !fold.lane<f32>
  %4 = fold.compare gt %a, %b : !fold.lane<f32>
  // CHECK-NEXT: %5 = fold.compare ge %a, %b : !fold.lane<f32>
  %5 = fold.compare ge %a, %b : !fold.lane<f32>
  // CHECK-NEXT: %6 = fold.and %0, %1
  %6 = fold.and %0, %1
  // CHECK-NEXT: %7 = fold.or %2, %3
  %7 = fold.or %2, %3
  // CHECK-NEXT: %8 = fold.xor %4, %5
  %8 = fold.xor %4, %5
  // CHECK-NEXT: %9 = fold.not %6
  %9 = fold.not %6
  // CHECK-NEXT: %10 = fold.select %7, %8, %9
  %10 = fold.select %7, %8, %9
  // CHECK-NEXT: %11 = fold.select %10, %a, %b : !fold.lane<f32>
  %11 = fold.select %10, %a, %b : !fold.lane<f32>
  // CHECK-NEXT: %12 = fold.null_if %11, %0 : !fold.lane<f32>
  %12 = fold.null_if %11, %0 : !fold.lane<f32>
  // CHECK-NEXT: %13 = fold.is_valid %12 : !fold.lane<f32>
  %13 = fold.is_valid %12 : !fold.lane<f32>
  // CHECK-NEXT: %14 = fold.null_if %13, %0
  %14 = fold.null_if %13, %0
  // CHECK-NEXT: %15 = fold.is_valid %14
  %15 = fold.is_valid %14
  // CHECK-NEXT: %16 = fold.keep %15 over %rows
  %16 = fold.keep %15 over %rows
  // CHECK-NEXT: fold.return %16 : !fold.output<!fold.mask>
  fold.return %16 : !fold.output<!fold.mask>
}

// CHECK-LABEL: fold.plan @addresses(%key: !fold.lane<ui32>, %fk: !fold.lane<si64>, %k: i64, %rows: !fold.extent) {
fold.plan @addresses(%key: !fold.lane<ui32>, %fk: !fold.lane<si64>, %k: i64, %rows: !fold.extent) {
  // CHECK-NEXT: %0 = fold.lane %key groups 64 : !fold.lane<ui32>
  %0 = fold.lane %key groups 64 : !fold.lane<ui32>
  // CHECK-NEXT: %1 = fold.lane %key groups 4294967296 : !fold.lane<ui32>
  %1 = fold.lane %key groups 4294967296 : !fold.lane<ui32>
  // CHECK-NEXT: %2 = fold.lane %key groups %k : !fold.lane<ui32>
  %2 = fold.lane %key groups %k : !fold.lane<ui32>
  // CHECK-NEXT: %3 = fold.via %fk, %0 : !fold.lane<si64>
  %3 = fold.via %fk, %0 : !fold.lane<si64>
  // CHECK-NEXT: %4 = fold.via %fk, %3 : !fold.lane<si64>
  %4 = fold.via %fk, %3 : !fold.lane<si64>
  // CHECK-NEXT: %5 = fold.pair %3, %4
  %5 = fold.pair %3, %4
  // CHECK-NEXT: %6 = fold.pair %1, %5 groups 59
  %6 = fold.pair %1, %5 groups 59
  // CHECK-NEXT: %7 = fold.pair %6, %2 groups %k
  %7 = fold.pair %6, %2 groups %k
  // CHECK-NEXT: %8 = fold.via %fk, %7 : !fold.lane<si64>
  %8 = fold.via %fk, %7 : !fold.lane<si64>
  // CHECK-NEXT: %9 = fold.group count by %8 over %rows
  %9 = fold.group count by %8 over %rows
  // CHECK-NEXT: fold.return %9 : !fold.state<count>
  fold.return %9 : !fold.state<count>
}

// CHECK-LABEL: fold.plan @folds(%v: !fold.lane<si32>, %f: !fold.lane<f64>, %m: !fold.mask, %rows: !fold.extent) {
fold.plan @folds(%v: !fold.lane<si32>, %f: !fold.lane<f64>, %m: !fold.mask, %rows: !fold.extent) {
  // CHECK-NEXT: %0 = fold.lane %v groups 4 : !fold.lane<si32>
  %0 = fold.lane %v groups 4 : !fold.lane<si32>
  // CHECK-NEXT: %1 = fold.group count where %m over %rows
  %1 = fold.group count where %m over %rows
  // CHECK-NEXT: %2 = fold.group sum %f over %rows : !fold.lane<f64>
  %2 = fold.group sum %f over %rows : !fold.lane<f64>
  // CHECK-NEXT: %3 = fold.group sum_sym %v by %0 where %m over %rows : !fold.lane<si32>
  %3 = fold.group sum_sym %v by %0 where %m over %rows : !fold.lane<si32>
  // CHECK-NEXT: %4 = fold.group min %v by %0 over %rows : !fold.lane<si32>
  %4 = fold.group min %v by %0 over %rows : !fold.lane<si32>
  // CHECK-NEXT: %5 = fold.group max %f over %rows : !fold.lane<f64>
  %5 = fold.group max %f over %rows : !fold.lane<f64>
  // CHECK-NEXT: %6 = fold.group any %m over %rows : !fold.mask
  %6 = fold.group any %m over %rows : !fold.mask
  // CHECK-NEXT: %7 = fold.group all %m over %rows : !fold.mask
  %7 = fold.group all %m over %rows : !fold.mask
  // CHECK-NEXT: %8 = fold.group arg_min %m, %v over %rows : !fold.mask, !fold.lane<si32>
  %8 = fold.group arg_min %m, %v over %rows : !fold.mask, !fold.lane<si32>
  // CHECK-NEXT: %9 = fold.group arg_max %f, %v, %v over %rows : !fold.lane<f64>, !fold.lane<si32>, !fold.lane<si32>
  %9 = fold.group arg_max %f, %v, %v over %rows : !fold.lane<f64>, !fold.lane<si32>, !fold.lane<si32>
  // CHECK-NEXT: fold.return %3, %8, %9 : !fold.state<sum_sym, si32>, !fold.state<arg_min, i1, si32>, !fold.state<arg_max, f64, si32, si32>
  fold.return %3, %8, %9 : !fold.state<sum_sym, si32>, !fold.state<arg_min, i1, si32>, !fold.state<arg_max, f64, si32, si32>
}

// CHECK-LABEL: fold.plan @states(%a: !fold.state<sum, si32>, %b: !fold.state<any, i1>) attributes {record = 2 : i64} {
fold.plan @states(%a: !fold.state<sum, si32>, %b: !fold.state<any, i1>) attributes {record = 2 : i64} {
  // CHECK-NEXT: %0 = fold.merge %a, %a : !fold.state<sum, si32>
  %0 = fold.merge %a, %a : !fold.state<sum, si32>
  // CHECK-NEXT: %1 = fold.finalize %a : !fold.state<sum, si32> -> !fold.lane<si64>
  %1 = fold.finalize %a : !fold.state<sum, si32> -> !fold.lane<si64>
  // CHECK-NEXT: %2 = fold.finalize %a : !fold.state<sum, si32> -> !fold.lane<si128>
  %2 = fold.finalize %a : !fold.state<sum, si32> -> !fold.lane<si128>
  // CHECK-NEXT: %3 = fold.finalize %b : !fold.state<any, i1> -> !fold.mask
  %3 = fold.finalize %b : !fold.state<any, i1> -> !fold.mask
  // CHECK-NEXT: fold.return %0 : !fold.state<sum, si32>
  fold.return %0 : !fold.state<sum, si32>
}

// A name survives even where the printer cannot use it for the value.
// CHECK-LABEL: fold.plan @"odd names"(%arg0: i64 as "two words", %k: i64, %k_0: i64 as "k", %s: !fold.state<count>) {
fold.plan @"odd names"(%arg0: i64 as "two words", %k: i64, %k_0: i64 as "k", %s: !fold.state<count>) {
  // CHECK-NEXT: fold.return %s : !fold.state<count>
  fold.return %s : !fold.state<count>
}
