// Terminals share a scan, and each output gets a sink of its own.
// RUN: segfold-opt %s --fold-fuse-scans | FileCheck %s --implicit-check-not=fold.scan
// RUN: segfold-opt %s --fold-fuse-scans=max-terminals=1 | FileCheck %s --check-prefix=SPLIT

// CHECK-LABEL: fold.plan @shared(
// CHECK: fold.scan %rows {
// CHECK-NEXT: %[[SQUARE:.*]] = fold.mul %v, %v
// CHECK-NEXT: fold.update %[[SUM:.*]] (%[[SQUARE]] :
// CHECK-NEXT: fold.write %[[SQUARE]] to %[[OUT:.*]] :
// CHECK: fold.return %[[SUM]], %[[OUT]]
// SPLIT-LABEL: fold.plan @shared(
// SPLIT: fold.scan
// SPLIT-NEXT: fold.mul
// SPLIT-NEXT: fold.update
// SPLIT: fold.scan
// SPLIT-NEXT: fold.mul
// SPLIT-NEXT: fold.write
fold.plan @shared(%v: !fold.lane<si32>, %rows: !fold.extent) {
  %square = fold.mul %v, %v : !fold.lane<si32>
  %s = fold.group sum %square over %rows : !fold.lane<si32>
  %m = fold.map %square over %rows : !fold.lane<si32>
  fold.return %s, %m : !fold.state<sum, si32>, !fold.output<!fold.lane<si32>>
}

// CHECK-LABEL: fold.plan @merged(
// CHECK-NEXT: %[[SINK:.*]] = fold.sink
// CHECK-NEXT: fold.scan %rows {
// CHECK-NEXT: fold.update %[[SINK]] where %a
// CHECK-NEXT: fold.update %[[SINK]] where %b
// CHECK: fold.combine %earlier into %[[SINK]]
fold.plan @merged(%a: !fold.mask, %b: !fold.mask, %earlier: !fold.state<count>, %rows: !fold.extent) {
  %x = fold.group count where %a over %rows
  %y = fold.group count where %b over %rows
  %both = fold.merge %x, %y : !fold.state<count>
  %all = fold.merge %both, %earlier : !fold.state<count>
  fold.return %all : !fold.state<count>
}

// CHECK-LABEL: fold.plan @twice(
// CHECK: fold.scan %rows {
// CHECK-NEXT: fold.update %0
// CHECK-NEXT: fold.update %1
// CHECK: fold.return %0, %1
fold.plan @twice(%rows: !fold.extent) {
  %n = fold.group count over %rows
  fold.return %n, %n : !fold.state<count>, !fold.state<count>
}

// CHECK-LABEL: fold.plan @no_rows(
// CHECK-NEXT: %[[SINK:.*]] = fold.sink
// CHECK-NEXT: fold.return %[[SINK]]
fold.plan @no_rows(%rows: !fold.extent) {
  %none = fold.constant false
  %n = fold.group count where %none over %rows
  fold.return %n : !fold.state<count>
}
