// Plans that mean the same get one form.
// RUN: segfold-opt %s --fold-normalize | FileCheck %s --implicit-check-not=fold.match \
// RUN:   --implicit-check-not=fold.calendar --implicit-check-not=fold.via

// CHECK-LABEL: fold.plan @spellings(
// CHECK:         fold.call "like"(%{{.*}}) ["A%"]
// CHECK:         fold.call "add_months"(%{{.*}}) [-3]
// CHECK:         fold.call "floor_time"(%{{.*}}) [2, "week"]
// CHECK:         fold.call "month"(
fold.plan @spellings(%t: !fold.table) {
  %sym = fold.column %t["sym"] : !fold.lane<!fold.text>
  %day = fold.column %t["day"] : !fold.lane<!fold.date>
  %a = fold.match %sym like ["A%"] : !fold.lane<!fold.text>
  %0 = fold.calendar add -3 month %day : !fold.lane<!fold.date> -> !fold.lane<!fold.date>
  %1 = fold.calendar floor 2 week %0 : !fold.lane<!fold.date> -> !fold.lane<!fold.date>
  %2 = fold.calendar extract 1 month %1 : !fold.lane<!fold.date> -> !fold.lane<si64>
  %s = fold.group max %2 where %a : !fold.lane<si64>
  %last = fold.finalize %s : !fold.state<max, si64> -> !fold.lane<si64>
  fold.result "last" = %last : !fold.lane<si64>
}

// A column is read once, a Via is a key of a gather, and the groups are counted.
// CHECK-LABEL: fold.plan @joined(
// CHECK:         fold.column %t["id"]
// CHECK-NOT:     fold.column %t
// CHECK:         %[[NAME:.*]] = fold.gather
// CHECK:         %[[BY:.*]] = fold.key %[[NAME]]
// CHECK:         %[[COUNT:.*]] = fold.group count by %[[BY]]
// CHECK:         groups %[[COUNT]]
fold.plan @joined(%t: !fold.table, %d: !fold.table) {
  %id = fold.column %t["id"] : !fold.lane<si32>
  %again = fold.column %t["id"] : !fold.lane<si32>
  %target = fold.column %d["id"] : !fold.lane<si32>
  %row = fold.link %id to %target : !fold.lane<si32>, !fold.lane<si32>
  %name = fold.column %d["name"] : !fold.lane<!fold.text>
  %key = fold.key %name : !fold.lane<!fold.text>
  %by = fold.via %row, %key : !fold.lane<ui32>
  %s = fold.group max %again by %by : !fold.lane<si32>
  %most = fold.finalize %s : !fold.state<max, si32> -> !fold.lane<si32>
  fold.result "most" = %most : !fold.lane<si32>
}
