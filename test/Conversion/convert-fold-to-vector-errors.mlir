// Lowered ops that cannot become loops are refused.
// RUN: segfold-opt %s --convert-fold-to-vector --split-input-file --verify-diagnostics

fold.plan @p() {
  %n = fold.sink : !fold.state<count>
  // expected-error @below {{expected a function; run --fold-outline first}}
  fold.seed %n : !fold.state<count>
  fold.return %n : !fold.state<count>
}

// -----

func.func @f(%n: !fold.state<count>) {
  // expected-error @below {{expected each state to be a buffer}}
  fold.seed %n : !fold.state<count>
  return
}

// -----

func.func @f(%p: !llvm.ptr, %i: i64, %m: !fold.mask) {
  %n = fold.buffer %p, %i : !fold.state<count>
  fold.tile %i to %i clip %i, %i {
    // expected-error @below {{cannot be lowered in a tile}}
    %valid = fold.is_valid %m
  }
  return
}

// -----

func.func @f(%p: !llvm.ptr, %i: i64) {
  %n = fold.buffer %p, %i : !fold.state<count>
  %day = fold.buffer %p, %i : !fold.lane<!fold.date>
  fold.tile %i to %i clip %i, %i {
    // expected-error @below {{expected integers or floats, got '!fold.date'}}
    %same = fold.compare eq %day, %day : !fold.lane<!fold.date>
  }
  return
}

// -----

func.func @f(%p: !llvm.ptr, %i: i64, %m: !fold.mask) {
  %n = fold.buffer %p, %i : !fold.state<count>
  fold.tile %i to %i clip %i, %i {
    // expected-error @below {{expected operand 1 to be a buffer, or a column that the tile computes}}
    fold.update %n where %m using dense : !fold.state<count>
  }
  return
}

// -----

func.func @f(%p: !llvm.ptr, %i: i64) {
  %n = fold.buffer %p, %i : !fold.state<count>
  fold.tile %i to %i clip %i, %i {
    // expected-error @below {{expected a strategy; run --fold-choose-strategy first}}
    fold.update %n : !fold.state<count>
  }
  return
}

// -----

func.func @f(%p: !llvm.ptr, %i: i64) {
  %n = fold.buffer %p, %i : !fold.state<count>
  %key = fold.buffer %p, %i : !fold.lane<ui32>
  fold.tile %i to %i clip %i, %i {
    // expected-error @below {{cannot use the strategy 'registers'}}
    fold.update %n by %key : !fold.lane<ui32> groups 1000 using registers : !fold.state<count>
  }
  return
}
