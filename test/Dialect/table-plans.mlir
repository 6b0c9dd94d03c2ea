// Every op of table plans prints as it was written, and parses back.
// RUN: segfold-opt %s | segfold-opt | FileCheck %s
// RUN: segfold-opt %s --mlir-print-op-generic | segfold-opt | FileCheck %s
// RUN: segfold-opt %s --emit-bytecode | segfold-opt | FileCheck %s

// A bare count must not take the next op's result for its operand.
// CHECK-LABEL: fold.plan @rows(%arg0: !fold.table as "trades 2024") {
fold.plan @rows(%arg0: !fold.table as "trades 2024") {
  // CHECK-NEXT: %0 = fold.group count
  %0 = fold.group count
  // CHECK-NEXT: %1 = fold.finalize %0 : !fold.state<count> -> !fold.lane<si64>
  %1 = fold.finalize %0 : !fold.state<count> -> !fold.lane<si64>
  // CHECK-NEXT: fold.result "rows" = %1 : !fold.lane<si64> limit 0
  fold.result "rows" = %1 : !fold.lane<si64> limit 0
}

// CHECK-LABEL: fold.plan @joined(%flights: !fold.table, %airlines: !fold.table) {
fold.plan @joined(%flights: !fold.table, %airlines: !fold.table) {
  // CHECK-NEXT: %0 = fold.column %flights["carrier"] : !fold.lane<!fold.text>
  %0 = fold.column %flights["carrier"] : !fold.lane<!fold.text>
  // CHECK-NEXT: %1 = fold.column %airlines["code"] : !fold.lane<!fold.text>
  %1 = fold.column %airlines["code"] : !fold.lane<!fold.text>
  // CHECK-NEXT: %2 = fold.column %airlines["active"] : !fold.mask
  %2 = fold.column %airlines["active"] : !fold.mask
  // CHECK-NEXT: %3 = fold.link %0 to %1 : !fold.lane<!fold.text>, !fold.lane<!fold.text>
  %3 = fold.link %0 to %1 : !fold.lane<!fold.text>, !fold.lane<!fold.text>
  // CHECK-NEXT: %4 = fold.gather %2[%3] : !fold.mask, !fold.lane<ui32>
  %4 = fold.gather %2[%3] : !fold.mask, !fold.lane<ui32>
  // CHECK-NEXT: %5 = fold.key %0 : !fold.lane<!fold.text>
  %5 = fold.key %0 : !fold.lane<!fold.text>
  // CHECK-NEXT: %6 = fold.key %2 : !fold.mask
  %6 = fold.key %2 : !fold.mask
  // CHECK-NEXT: %7 = fold.via %3, %6 : !fold.lane<ui32>
  %7 = fold.via %3, %6 : !fold.lane<ui32>
  // CHECK-NEXT: %8 = fold.pair %5, %7
  %8 = fold.pair %5, %7
  // CHECK-NEXT: %9 = fold.group count by %8 where %4
  %9 = fold.group count by %8 where %4
  // CHECK-NEXT: %10 = fold.label %5 : !fold.lane<!fold.text>
  %10 = fold.label %5 : !fold.lane<!fold.text>
  // CHECK-NEXT: %11 = fold.label %7 : !fold.mask
  %11 = fold.label %7 : !fold.mask
  // CHECK-NEXT: fold.result "carrier" = %10 : !fold.lane<!fold.text>,
  fold.result "carrier" = %10 : !fold.lane<!fold.text>,
    // CHECK-NEXT: "is active" = %11 : !fold.mask groups %9 : !fold.state<count> having %11 order(%10 : !fold.lane<!fold.text> desc nulls_first, %11 : !fold.mask) limit 3
    "is active" = %11 : !fold.mask groups %9 : !fold.state<count> having %11 order(%10 : !fold.lane<!fold.text> desc nulls_first, %11 : !fold.mask) limit 3
}

// The second link starts from the second table, and is gathered through the first.
// CHECK-LABEL: fold.plan @chain(%a: !fold.table, %b: !fold.table, %c: !fold.table) {
fold.plan @chain(%a: !fold.table, %b: !fold.table, %c: !fold.table) {
  // CHECK-NEXT: %0 = fold.column %a["b"] : !fold.lane<si32>
  %0 = fold.column %a["b"] : !fold.lane<si32>
  // CHECK-NEXT: %1 = fold.column %b["id"] : !fold.lane<ui64>
  %1 = fold.column %b["id"] : !fold.lane<ui64>
  // CHECK-NEXT: %2 = fold.column %c["id"] : !fold.lane<ui64>
  %2 = fold.column %c["id"] : !fold.lane<ui64>
  // CHECK-NEXT: %3 = fold.link %0 to %1 : !fold.lane<si32>, !fold.lane<ui64>
  %3 = fold.link %0 to %1 : !fold.lane<si32>, !fold.lane<ui64>
  // CHECK-NEXT: %4 = fold.link %1 to %2 : !fold.lane<ui64>, !fold.lane<ui64>
  %4 = fold.link %1 to %2 : !fold.lane<ui64>, !fold.lane<ui64>
  // CHECK-NEXT: %5 = fold.gather %4[%3] : !fold.lane<ui32>, !fold.lane<ui32>
  %5 = fold.gather %4[%3] : !fold.lane<ui32>, !fold.lane<ui32>
  // CHECK-NEXT: %6 = fold.gather %2[%5] : !fold.lane<ui64>, !fold.lane<ui32>
  %6 = fold.gather %2[%5] : !fold.lane<ui64>, !fold.lane<ui32>
  // CHECK-NEXT: %7 = fold.group sum %6 : !fold.lane<ui64>
  %7 = fold.group sum %6 : !fold.lane<ui64>
  // CHECK-NEXT: %8 = fold.finalize %7 : !fold.state<sum, ui64> -> !fold.lane<si128>
  %8 = fold.finalize %7 : !fold.state<sum, ui64> -> !fold.lane<si128>
  // CHECK-NEXT: fold.result "total" = %8 : !fold.lane<si128>
  fold.result "total" = %8 : !fold.lane<si128>
}

// CHECK-LABEL: fold.plan @derived(%t: !fold.table) attributes {shape = #fold.shape<stage 0, groups 4 [<values = si32>]>} {
fold.plan @derived(%t: !fold.table) attributes {shape = #fold.shape<stage 0, groups 4 [<values = si32>]>} {
  // CHECK-NEXT: %0 = fold.column %t["name"] : !fold.lane<!fold.text>
  %0 = fold.column %t["name"] : !fold.lane<!fold.text>
  // CHECK-NEXT: %1 = fold.column %t["day"] : !fold.lane<!fold.date>
  %1 = fold.column %t["day"] : !fold.lane<!fold.date>
  // CHECK-NEXT: %2 = fold.column %t["price"] : !fold.lane<!fold.decimal<9, 2>>
  %2 = fold.column %t["price"] : !fold.lane<!fold.decimal<9, 2>>
  // CHECK-NEXT: %3 = fold.match %0 in ["JFK", "LGA"] : !fold.lane<!fold.text>
  %3 = fold.match %0 in ["JFK", "LGA"] : !fold.lane<!fold.text>
  // CHECK-NEXT: %4 = fold.match %0 like ["J%"] : !fold.lane<!fold.text>
  %4 = fold.match %0 like ["J%"] : !fold.lane<!fold.text>
  // CHECK-NEXT: %5 = fold.match %0 less ["K"] : !fold.lane<!fold.text>
  %5 = fold.match %0 less ["K"] : !fold.lane<!fold.text>
  // CHECK-NEXT: %6 = fold.match %0 greater ["K"] : !fold.lane<!fold.text>
  %6 = fold.match %0 greater ["K"] : !fold.lane<!fold.text>
  // CHECK-NEXT: %7 = fold.match %1 in [1 : si32, 2 : si32] : !fold.lane<!fold.date>
  %7 = fold.match %1 in [1 : si32, 2 : si32] : !fold.lane<!fold.date>
  // CHECK-NEXT: %8 = fold.calendar extract 1 year %1 : !fold.lane<!fold.date> -> !fold.lane<si64>
  %8 = fold.calendar extract 1 year %1 : !fold.lane<!fold.date> -> !fold.lane<si64>
  // CHECK-NEXT: %9 = fold.calendar floor 2 week %1 : !fold.lane<!fold.date> -> !fold.lane<!fold.date>
  %9 = fold.calendar floor 2 week %1 : !fold.lane<!fold.date> -> !fold.lane<!fold.date>
  // CHECK-NEXT: %10 = fold.calendar add -3 month %1 : !fold.lane<!fold.date> -> !fold.lane<!fold.date>
  %10 = fold.calendar add -3 month %1 : !fold.lane<!fold.date> -> !fold.lane<!fold.date>
  // CHECK-NEXT: %11 = fold.cast %1 : !fold.lane<!fold.date> to !fold.lane<!fold.timestamp<us>>
  %11 = fold.cast %1 : !fold.lane<!fold.date> to !fold.lane<!fold.timestamp<us>>
  // CHECK-NEXT: %12 = fold.constant -999 : si64 as !fold.decimal<3, 2>
  %12 = fold.constant -999 : si64 as !fold.decimal<3, 2>
  // CHECK-NEXT: %13 = fold.mul %2, %12 : !fold.lane<!fold.decimal<9, 2>>, !fold.lane<!fold.decimal<3, 2>> -> !fold.lane<!fold.decimal<12, 4>>
  %13 = fold.mul %2, %12 : !fold.lane<!fold.decimal<9, 2>>, !fold.lane<!fold.decimal<3, 2>> -> !fold.lane<!fold.decimal<12, 4>>
  // CHECK-NEXT: %14 = fold.group sum_sym %13 : !fold.lane<!fold.decimal<12, 4>>
  %14 = fold.group sum_sym %13 : !fold.lane<!fold.decimal<12, 4>>
  // CHECK-NEXT: %15 = fold.finalize %14 : !fold.state<sum_sym, !fold.decimal<12, 4>> -> !fold.lane<!fold.decimal<38, 4>>
  %15 = fold.finalize %14 : !fold.state<sum_sym, !fold.decimal<12, 4>> -> !fold.lane<!fold.decimal<38, 4>>
  // CHECK-NEXT: fold.result "due" = %15 : !fold.lane<!fold.decimal<38, 4>>
  fold.result "due" = %15 : !fold.lane<!fold.decimal<38, 4>>
}

// A builder may give empty lists of directions, which are not an order.
// CHECK-LABEL: fold.plan @unordered
fold.plan @unordered(%t: !fold.table) {
  %0 = fold.group count
  %1 = fold.finalize %0 : !fold.state<count> -> !fold.lane<si64>
  // CHECK: fold.result "n" = %1 : !fold.lane<si64>{{$}}
  fold.result "n" = %1 : !fold.lane<si64> {descending = array<i1>, nulls_first = array<i1>}
}
