// Each update gets a strategy from its K, its columns and the vector width.
// RUN: segfold-opt %s --fold-choose-strategy=vector-bits=512 | FileCheck %s --check-prefixes=CHECK,AUTO,WIDE
// RUN: segfold-opt %s --fold-choose-strategy=vector-bits=128 | FileCheck %s --check-prefixes=CHECK,AUTO,NARROW
// RUN: segfold-opt %s --fold-choose-strategy=strategy=registers | FileCheck %s --check-prefixes=CHECK,FORCED

// CHECK-LABEL: func.func @choices(
func.func @choices(%rows: !fold.extent, %key: !fold.lane<ui32>, %v: !fold.lane<si16>, %m: !fold.mask,
                   %s: !fold.state<sum_sym, si16>, %n: !fold.state<count>) {
  fold.scan %rows {
    // CHECK: groups 1 using registers
    fold.update %s (%v : !fold.lane<si16>) groups 1 : !fold.state<sum_sym, si16>
    // WIDE: groups 4 using registers
    // NARROW: groups 4 using table
    // FORCED: groups 4 using registers
    fold.update %s (%v : !fold.lane<si16>) by %key : !fold.lane<ui32> groups 4 : !fold.state<sum_sym, si16>
    // AUTO: groups 256 using table
    // FORCED: groups 256 using dense
    fold.update %s (%v : !fold.lane<si16>) by %key : !fold.lane<ui32> groups 256 : !fold.state<sum_sym, si16>
    // A table of counts would be no smaller than the sink.
    // CHECK: groups 257 using dense
    fold.update %n by %key : !fold.lane<ui32> groups 257 : !fold.state<count>
    // CHECK: groups 65536 using dense
    fold.update %s (%v : !fold.lane<si16>) by %key : !fold.lane<ui32> groups 65536 : !fold.state<sum_sym, si16>
    // Partial results need a constant K.
    // CHECK: !fold.lane<ui32> using dense
    fold.update %s (%v : !fold.lane<si16>) by %key : !fold.lane<ui32> : !fold.state<sum_sym, si16>
    // A division is too costly to do for rows that are not selected.
    // AUTO: using table
    // FORCED: using registers
    %ratio = fold.div %v, %v : !fold.lane<si16>
    fold.update %s (%ratio : !fold.lane<si16>) groups 1 where %m : !fold.state<sum_sym, si16>
    // An earlier choice stands.
    // CHECK: groups 1 using sparse
    fold.update %n groups 1 using sparse : !fold.state<count>
  }
  return
}
