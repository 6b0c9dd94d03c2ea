// All that kernels compute moves into stages, and the runtime's ops stay.
// RUN: segfold-opt %s --fold-stage | FileCheck %s

// The staged form parses again, and binds as the plan does.
// RUN: segfold-opt %s --fold-stage | segfold-opt --fold-stage --fold-bind > %t.staged
// RUN: segfold-opt %s --fold-bind > %t.direct
// RUN: diff %t.staged %t.direct

// A product can overflow in the selected rows, and a sum when it is finalized.
// CHECK-LABEL: fold.stage @due.stage.0(
// CHECK-SAME:    attributes {keys = 1
// CHECK:         %[[DUE:.*]] = fold.mul %size, %size
// CHECK:         fold.check %[[DUE]] where
// CHECK:         fold.group sum %[[DUE]] where
// CHECK-LABEL: fold.stage @due.stage.1(
// CHECK:         %[[TOTAL:.*]] = fold.finalize %state
// CHECK:         fold.check %[[TOTAL]]
// CHECK-LABEL: fold.plan @due(
// CHECK-NOT:     {{fold.mul|fold.group}}
// CHECK:         %[[OAK:.*]] = fold.call "in"
// CHECK:         %[[BY:.*]] = fold.key
// CHECK:         %[[STATES:.*]]:2 = fold.run @due.stage.0({{.*}}) over %t by %[[BY]] where %[[OAK]]
// CHECK:         %[[RESULT:.*]] = fold.run @due.stage.1(%[[STATES]]#0, %[[STATES]]#1) :
// CHECK:         fold.result "total" = %[[RESULT]]
fold.plan @due(%t: !fold.table) {
  %sym = fold.column %t["sym"] : !fold.lane<!fold.text>
  %size = fold.column %t["size"] : !fold.lane<si64>
  %oak = fold.match %sym in ["OAK"] : !fold.lane<!fold.text>
  %due = fold.mul %size, %size : !fold.lane<si64>
  %by = fold.key %sym : !fold.lane<!fold.text>
  %s = fold.group sum %due by %by where %oak : !fold.lane<si64>
  %total = fold.finalize %s : !fold.state<sum, si64> -> !fold.lane<si64>
  fold.result "total" = %total : !fold.lane<si64>
}

// A computed key gets a stage of its own, and a mean is the runtime's.
// CHECK-LABEL: fold.stage @mean.stage.2(
// CHECK:         fold.rem
// CHECK-LABEL: fold.plan @mean(
// CHECK:         %[[KEY:.*]] = fold.run @mean.stage.2({{.*}}) over %t
// CHECK:         fold.key %[[KEY]]
// CHECK:         %[[MEAN:.*]] = fold.mean
// CHECK-NEXT:    fold.result "mean" = %[[MEAN]]
fold.plan @mean(%t: !fold.table) {
  %size = fold.column %t["size"] : !fold.lane<si64>
  %ten = fold.constant 10 : si64
  %digit = fold.rem %size, %ten : !fold.lane<si64>
  %by = fold.key %digit : !fold.lane<si64>
  %s = fold.group sum %size by %by : !fold.lane<si64>
  %c = fold.group count by %by
  %sum = fold.finalize %s : !fold.state<sum, si64> -> !fold.lane<si128>
  %count = fold.finalize %c : !fold.state<count> -> !fold.lane<si64>
  %x = fold.cast %sum : !fold.lane<si128> to !fold.lane<f64>
  %n = fold.cast %count : !fold.lane<si64> to !fold.lane<f64>
  %mean = fold.div %x, %n : !fold.lane<f64>
  fold.result "mean" = %mean : !fold.lane<f64>
}

// The runtime gives a year that overflows as null, and the stage marks it again.
// CHECK-LABEL: fold.stage @year.stage.0(
// CHECK:         fold.is_valid %day
// CHECK:         %[[MARKED:.*]] = fold.overflow_if
// CHECK:         fold.check %[[MARKED]]
fold.plan @year(%t: !fold.table) {
  %day = fold.column %t["day"] : !fold.lane<!fold.date>
  %year = fold.call "year"(%day) : (!fold.lane<!fold.date>) -> !fold.lane<si64>
  %s = fold.group max %year : !fold.lane<si64>
  %last = fold.finalize %s : !fold.state<max, si64> -> !fold.lane<si64>
  fold.result "last" = %last : !fold.lane<si64>
}

// Each subplan has its own stages.
// CHECK-LABEL: fold.plan @graph(
// CHECK:         fold.subplan "days"
// CHECK:           %[[SETS:.*]] = fold.sets %{{.*}} {{\[}}[0], []]
// CHECK:           fold.run @graph.stage.0() over %{{.*}} by %[[SETS]]
// CHECK:         fold.subplan "most"
// CHECK:           fold.run @graph.stage.2(
fold.plan @graph(%t: !fold.table) {
  %days = fold.subplan "days"(%rows = %t) {
    %day = fold.column %rows["day"] : !fold.lane<!fold.date>
    %key = fold.key %day : !fold.lane<!fold.date>
    %by = fold.sets %key [[0], []]
    %c = fold.group count by %by
    %n = fold.finalize %c : !fold.state<count> -> !fold.lane<si64>
    fold.result "n" = %n : !fold.lane<si64>
  }
  %most = fold.subplan "most"(%rows = %days) {
    %n = fold.column %rows["n"] : !fold.lane<si64>
    %s = fold.group max %n : !fold.lane<si64>
    %top = fold.finalize %s : !fold.state<max, si64> -> !fold.lane<si64>
    fold.result "top" = %top : !fold.lane<si64>
  }
  fold.yield %most : !fold.table
}
