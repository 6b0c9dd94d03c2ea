// An entry must name functions.
// RUN: segfold-opt %s --convert-fold-to-runtime --split-input-file --verify-diagnostics

module @other {}
// expected-error @below {{expected 'seed' and 'merge' to be functions}}
fold.entry @p seed @other merge @other
