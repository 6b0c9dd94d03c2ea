// An address becomes a lane of group numbers, with dropped rows outside the sink.
// RUN: segfold-opt %s --fold-fuse-scans --fold-flatten-addresses \
// RUN:   | FileCheck %s --implicit-check-not=fold.address

// Updates with one address share its lane, and learn a constant K.
// CHECK-LABEL: fold.plan @lane(
// CHECK: %[[GROUP:.*]] = fold.cast %key : !fold.lane<si8> to !fold.lane<ui64>
// CHECK-NEXT: fold.update {{.*}} by %[[GROUP]] : !fold.lane<ui64> groups 4 :
// CHECK-NEXT: fold.update {{.*}} by %[[GROUP]] : !fold.lane<ui64> groups 4 :
// CHECK-NEXT: fold.update %{{[0-9]+}} groups 1 :
fold.plan @lane(%key: !fold.lane<si8>, %rows: !fold.extent) {
  %by = fold.lane %key groups 4 : !fold.lane<si8>
  %n = fold.group count by %by over %rows
  %s = fold.group min %key by %by over %rows : !fold.lane<si8>
  %all = fold.group count over %rows
  fold.return %n, %s, %all : !fold.state<count>, !fold.state<min, si8>, !fold.state<count>
}

// CHECK-LABEL: fold.plan @via(
// CHECK: %[[LENGTH:.*]] = fold.length %foreign
// CHECK: %[[INSIDE:.*]] = fold.compare lt %fk, %[[LENGTH]]
// CHECK: %[[KEY:.*]] = fold.gather %foreign[%fk]
// CHECK: %[[DROPPED:.*]] = fold.constant 18446744073709551615
// CHECK: %[[GROUP:.*]] = fold.select %[[INSIDE]], %[[KEY]], %[[DROPPED]]
// CHECK: fold.update {{.*}} by %[[GROUP]] : !fold.lane<ui64> : !fold.state<count>
fold.plan @via(%fk: !fold.lane<ui64>, %foreign: !fold.lane<ui64>, %k: i64, %rows: !fold.extent) {
  %far = fold.lane %foreign groups %k : !fold.lane<ui64>
  %by = fold.via %fk, %far : !fold.lane<ui64>
  %n = fold.group count by %by over %rows
  fold.return %n : !fold.state<count>
}

// Each side is tested against its own K, or it could spill into another group.
// CHECK-LABEL: fold.plan @pair(
// CHECK: %[[THREE:.*]] = fold.constant 3 :
// CHECK: %[[HI:.*]] = fold.compare lt %a, %[[THREE]]
// CHECK: %[[FIVE:.*]] = fold.constant 5 :
// CHECK: %[[LO:.*]] = fold.compare lt %b, %[[FIVE]]
// CHECK: %[[STRIDE:.*]] = fold.constant 5 :
// CHECK: %[[SCALED:.*]] = fold.mul %a, %[[STRIDE]]
// CHECK: %[[SUM:.*]] = fold.add %[[SCALED]], %b
// CHECK: %[[KEPT:.*]] = fold.and %[[HI]], %[[LO]]
// CHECK: %[[GROUP:.*]] = fold.select %[[KEPT]], %[[SUM]],
// CHECK: fold.update {{.*}} by %[[GROUP]] : !fold.lane<ui64> groups 15
fold.plan @pair(%a: !fold.lane<ui64>, %b: !fold.lane<ui64>, %rows: !fold.extent) {
  %hi = fold.lane %a groups 3 : !fold.lane<ui64>
  %lo = fold.lane %b groups 5 : !fold.lane<ui64>
  %by = fold.pair %hi, %lo
  %n = fold.group count by %by over %rows
  fold.return %n : !fold.state<count>
}

// A key must not wrap into range when it is narrowed to 64 bits.
// CHECK-LABEL: fold.plan @wide(
// CHECK: %[[FITS:.*]] = fold.compare eq %{{.*}}, %key
// CHECK: fold.select %[[FITS]]
fold.plan @wide(%key: !fold.lane<si128>, %rows: !fold.extent) {
  %by = fold.lane %key groups 4 : !fold.lane<si128>
  %n = fold.group count by %by over %rows
  fold.return %n : !fold.state<count>
}
