// An unknown strategy is refused.
// RUN: segfold-opt %s --fold-choose-strategy=strategy=fastest --verify-diagnostics

// expected-error @below {{expected the strategy sparse, dense, table or registers, got 'fastest'}}
module {}
