// An op of the fold dialect that is left over is refused.
// RUN: segfold-opt %s --convert-kernels-to-llvm --split-input-file --verify-diagnostics

// expected-error @below {{failed to legalize operation 'fold.plan'}}
fold.plan @p(%rows: !fold.extent) {
  %n = fold.group count over %rows
  fold.return %n : !fold.state<count>
}
