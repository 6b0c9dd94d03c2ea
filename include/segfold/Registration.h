// Lets an MLIR tool use the `fold` dialect and its passes. These are in the
// static target `segfold::mlir`, which uses the tool's own copy of MLIR.

#ifndef SEGFOLD_REGISTRATION_H
#define SEGFOLD_REGISTRATION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace segfold {

/// Adds `fold`, and the dialects that its passes produce.
void registerDialects(mlir::DialectRegistry &registry);

/// Registers each pass, and the `fold-to-llvm` pipeline. MLIR's registry is
/// global, so call it once, before other threads use MLIR.
void registerPasses();

} // namespace segfold

#endif // SEGFOLD_REGISTRATION_H
